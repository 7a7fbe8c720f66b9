"""The file of fingerprints that the workers of a folder share."""

import json
import random
import shutil
from mmap import mmap

import pytest

from chuisou import Workspace
from chuisou.dedup import lookup
from chuisou.store import Pages, Status

CHARACTERS = [chr(code) for code in range(0x4E00, 0x5200)]


@pytest.fixture(autouse=True)
def few_are_many(monkeypatch):
    monkeypatch.setattr(lookup, "_FEWEST_SORTED", 10)


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "w", create=True) as opened:
        add(opened, "a", range(30))
        yield opened


def add(workspace, name, numbers, ids=None):
    """Each number stands for one text. Gives how many were copies."""
    path = workspace.folder.with_name(f"{name}.jsonl")
    records = (
        {"id": f"{name}{key}", "text": "".join(random.Random(number).choices(CHARACTERS, k=200))}
        for key, number in zip(ids or numbers, numbers, strict=True)
    )
    path.write_text("\n".join(map(json.dumps, records)))
    return workspace.add(path, threshold=0).statuses[Status.DUPLICATE]


def files(workspace):
    return list((workspace.folder / "index").glob("fingerprints-*"))


def started_judge(workspace):
    judge = workspace.rules().judge(workspace.folder)
    with workspace._reading() as transaction:
        judge.recall(transaction.pages)
    return judge


def test_a_run_starts_from_the_file_and_the_changes_since(workspace, monkeypatch):
    (saved,) = files(workspace)
    monkeypatch.delattr(Pages, "fingerprints")
    assert add(workspace, "a", [100, 101], ids=[0, 30]) == 0
    workspace.remove("a1")
    assert add(workspace, "b", [0, 1]) == 0
    assert files(workspace) == [saved]
    assert add(workspace, "c", [2, 100, 101]) == 3


def test_workers_trade_their_own_fingerprints_for_one_file(workspace):
    judges = started_judge(workspace), started_judge(workspace)
    add(workspace, "b", range(30, 60))
    for path in files(workspace):
        path.unlink()
    states = set()
    for judge in judges:
        with workspace._reading() as transaction:
            judge.share(transaction.pages)
        index = judge._kept.originals.index
        assert len(index.table.keys) == 60
        assert all(isinstance(column.obj, mmap) for column in index.table)
        assert not index.frozen().recent.size
        states.update((path.name, path.stat().st_ino) for path in files(workspace))
    assert len(states) == 1


def test_a_damaged_file_only_costs_time(workspace):
    (saved,) = files(workspace)
    saved.write_bytes(saved.read_bytes()[:200] + bytes(saved.stat().st_size - 200))
    assert add(workspace, "b", range(30)) == 30


def test_a_file_of_another_history_is_not_believed(workspace, tmp_path):
    workspace.close()
    with Workspace(shutil.copytree(workspace.folder, tmp_path / "restored")) as restored:
        add(workspace, "b", range(30, 60))
        add(restored, "b", range(60, 90))
        for path in files(restored):
            path.unlink()
        shutil.copy(*files(workspace), restored.folder / "index")
        assert add(restored, "c", range(30, 70)) == 10


def test_a_full_disk_only_costs_memory(workspace, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("chuisou.ingest.saved_fingerprints.write_checked", refuse)
    assert add(workspace, "b", range(30, 60)) == 0
    assert add(workspace, "c", range(25, 65)) == 35
