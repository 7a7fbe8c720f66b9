import gzip
import subprocess
import sys
import tracemalloc

import psutil
import pytest
from file_entries import read_file

from chuisou import Workspace
from chuisou.extract import extract, worker, worker_client
from chuisou.extract.formats import feeds
from chuisou.extract.sources import read_texts
from chuisou.store import Status

FAULTY_WORKER = """
import os, runpy
from chuisou.extract.formats import pdf
from chuisou.extract import Document
def read(body, *_):
    if b"crash" in body:
        os._exit(139)
    return Document("", "数控车床的主轴轴承")
pdf.read = read
runpy.run_module("chuisou.extract.worker", run_name="__main__")
"""


def test_a_pdf_that_crashes_its_library_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(worker_client, "COMMAND", (sys.executable, "-c", FAULTY_WORKER))
    files = [tmp_path / "crash.pdf", tmp_path / "sound.pdf"]
    for file in files:
        file.write_text(f"%PDF-{file.stem}")
    before = psutil.Process().children()
    with Workspace(tmp_path / "w", create=True) as workspace:
        workspace.add(files)
        crashed, sound = (page.verdict for page in workspace.pages(Status))
    assert crashed.explanation == "unreadable page: it crashes or stalls the parser"
    assert sound.status is Status.KEPT
    problems = []
    assert [each.text for each in read_texts(files, problems.append)] == ["数控车床的主轴轴承"]
    assert problems == [f"{files[0]}: {crashed.explanation}"]
    assert psutil.Process().children() == before


def test_a_stalled_worker_ends_itself():
    script = (
        "import time; from chuisou.extract import worker; worker.LONGEST_READ = 0.1; "
        "worker.read_response = time.sleep; worker.serve()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=worker.frame(60), capture_output=True, timeout=30
    )
    assert done.stderr.startswith(b"Timeout")


@pytest.mark.parametrize(
    ("start", "unit"), [(b"", b"aaaa"), (b"WARC/1.0\r\n", b"a:b\n")], ids=["line", "lines"]
)
def test_endless_warc_headers_are_not_held_in_memory(tmp_path, start, unit):
    path = tmp_path / "bomb.warc.gz"
    path.write_bytes(gzip.compress(start + unit * (25 << 20), 1))
    tracemalloc.start()
    try:
        (entry,) = read_file(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert entry.document.args == ("broken archive", "a record has over 1 MiB of headers")
    assert peak < 80 << 20


def test_empty_entries_count_towards_the_limit_of_a_sitemap(monkeypatch):
    monkeypatch.setattr(feeds, "MOST_LISTED", 3)
    body = b"<urlset><url><loc>/a</loc></url><url/><url/><url><loc>/b</loc></url></urlset>"
    assert [link.url for link in extract(body, "http://a.cn/").links] == ["http://a.cn/a"]
