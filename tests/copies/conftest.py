import io
import json

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from chuisou import Workspace
from chuisou.store import Status


class Added:
    """A workspace that keeps any topic, fed with JSON lines or HTML files."""

    def __init__(self, folder, **settings):
        self.folder, self.settings = folder, {"threshold": 0} | settings
        self.workspace = Workspace(folder / "w", create=True)

    def records(self, records):
        path = self.folder / "records.jsonl"
        path.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
        self.workspace.add([path], **self.settings)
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
        self.workspace.add(paths, **self.settings)
        return list(self.verdicts().values())

    def served(self, pages):
        """`pages` has the markup at each URL."""
        path = self.folder / "pages.warc"
        headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
        with path.open("wb") as file:
            writer = WARCWriter(file, gzip=False)
            for url, page in pages.items():
                body = io.BytesIO(page.encode())
                writer.write_record(
                    writer.create_warc_record(
                        url, "response", body, len(page.encode()), http_headers=headers
                    )
                )
        self.workspace.add([path], **self.settings)
        return self.verdicts()

    def verdicts(self):
        return {page.url: page.verdict for page in self.workspace.pages(Status)}


@pytest.fixture
def added(tmp_path):
    found = Added(tmp_path)
    yield found
    found.workspace.close()


@pytest.fixture(params=["whoosh", "tantivy", "opensearch"])
def on_engine(request, added):
    added.settings["engine"] = request.param
    if request.param == "opensearch":
        added.settings["opensearch"] = request.getfixturevalue("opensearch").url
    return added
