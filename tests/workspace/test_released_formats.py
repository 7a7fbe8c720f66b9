"""Each archive is the demo's workspace as a release left it, with that release's `export --all`."""

import json
import tarfile
from pathlib import Path

import pytest

from chuisou import Workspace
from chuisou.store import State, Store, schema

ARCHIVES = sorted(Path(__file__).with_name("releases").glob("format-*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name.partition(".")[0])
def released(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"


def test_todays_format_has_an_archive():
    assert ARCHIVES[-1].name == f"format-{schema.FORMAT}.tar.xz"


def test_a_released_workspace_opens_whole(released, chuisou):
    expected = list(map(json.loads, (released / "export.jsonl").read_text("utf-8").splitlines()))
    assert chuisou.json_lines("export", "--all", "-w", released) == expected
    kept = [row for row in expected if row["status"] == "kept"]
    with Workspace(released) as workspace:
        for row in kept:
            assert row["url"] in [
                hit.url for hit in workspace.search(row["text"][:8], 99, exact=True).hits
            ]
        assert workspace.search("62042rs").hits[0].url.endswith("/6204-2rs.html")
        assert len(workspace.explain(kept[-1]["url"]).trail) > 1
    store = Store(released / "store.sqlite")
    with store.reading() as transaction:
        assert transaction.frontier.count(State.DONE) == len(expected)
    store.close()


def test_its_fingerprints_still_find_copies(released, jsonl):
    with Workspace(released) as workspace:
        original = max(workspace.pages(), key=lambda page: len(page.text))
        workspace.add(jsonl({"id": "copy", "title": original.title, "text": original.text}))
        assert workspace.page("copy").verdict.duplicate_of == original.url
