import json

import pytest

from chuisou import Workspace
from chuisou.store import Status


class Added:
    """A workspace that keeps any topic, fed with JSON lines or HTML files."""

    def __init__(self, folder):
        self.folder = folder
        self.workspace = Workspace(folder / "w", create=True)

    def records(self, records):
        path = self.folder / "records.jsonl"
        path.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
        self.workspace.add([path], threshold=0)
        return self.verdicts()

    def texts(self, *texts, site=None):
        """Each is a text, or a title and a text. Returns their statuses."""
        pairs = [each if isinstance(each, tuple) else ("", each) for each in texts]
        prefix = f"http://{site}/" if site else ""
        self.records(
            {"id": f"{prefix}{i}", "title": t, "text": x} for i, (t, x) in enumerate(pairs)
        )
        return [verdict.status for verdict in self.verdicts().values()]

    def html(self, *pages):
        paths = [self.folder / f"{i}.html" for i in range(len(pages))]
        for path, page in zip(paths, pages, strict=True):
            path.write_text(page, encoding="utf-8")
        self.workspace.add(paths, threshold=0)
        return list(self.verdicts().values())

    def verdicts(self):
        return {page.url: page.verdict for page in self.workspace.pages(Status)}


@pytest.fixture
def added(tmp_path):
    found = Added(tmp_path)
    yield found
    found.workspace.close()
