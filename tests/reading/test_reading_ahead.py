import json
import sys

import psutil
import pytest

from chuisou.extract import NotReadable, Response, reading_ahead, worker, worker_client
from chuisou.extract.formats import read_response
from chuisou.extract.reading_ahead import Job, read_ahead
from chuisou.extract.sources import read_files


@pytest.fixture(autouse=True)
def long_run(monkeypatch):
    monkeypatch.setattr(reading_ahead, "_SECONDS_ALONE", -1)
    monkeypatch.setattr("os.cpu_count", lambda: 2)


def response(text):
    return Response("http://a.cn/", 0, 200, {"content-type": ["text/plain"]}, text.encode())


def workers():
    return [each for each in psutil.Process().children(True) if worker.__name__ in each.cmdline()]


def test_files_come_in_order_and_as_one_process_reads_them(monkeypatch, tmp_path):
    files = {f"{n}.html": f"<title>第{n}页</title><p>{'数控车床。' * n}" for n in range(1, 30)}
    files["7.jsonl"] = "\n".join(json.dumps({"id": n, "text": "轴承"}) for n in range(3))
    files |= {"8.bin": "\0\1\2", "9.pdf": "%PDF-1.4", "unnamed": "<html><p>减速机"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")

    def essence(entry):
        document = (
            entry.document.args if isinstance(entry.document, NotReadable) else entry.document
        )
        return entry.url, document, entry.response and entry.response.body

    paths = sorted(tmp_path.iterdir())
    found = [essence(entry) for _, entry in read_files(paths)]
    monkeypatch.setattr(reading_ahead._Readers, "start", lambda _, it: read_response(it))
    assert [essence(entry) for _, entry in read_files(paths)] == found
    assert [url.rpartition("/")[2] for url, _, body in found if body is None] == ["8.bin"]
    assert workers() == []


@pytest.mark.parametrize(("limit", "value"), [("_MOST_AHEAD", 5), ("_MOST_BYTES_AHEAD", 20)])
def test_it_stays_only_so_far_ahead(monkeypatch, limit, value):
    monkeypatch.setattr(reading_ahead, limit, value)
    numbers = iter(range(1000, 1040))
    results = read_ahead(Job(number, response(str(number))) for number in numbers)
    number, document = next(results)
    assert (number, document.text, next(numbers)) == (1000, "1000", 1006)
    results.close()
    assert workers() == []


def test_large_pages_that_are_read_here_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(reading_ahead, "_LARGEST_SENT", 5)
    monkeypatch.setattr(reading_ahead, "_MOST_BYTES_AHEAD", 25)
    texts = iter(["sent", *(f"too long {number}" for number in range(9))])
    results = read_ahead(Job(text, response(text)) for text in texts)
    assert (next(results)[0], next(texts)) == ("sent", "too long 3")
    results.close()


def test_records_that_wait_behind_a_page_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(reading_ahead, "_MOST_BYTES_AHEAD", 25)
    texts = iter(["page", *(f"a record {number}" for number in range(9))])
    results = read_ahead(Job(text, response(text), is_unread=text == "page") for text in texts)
    assert (next(results)[0], next(texts)) == ("page", "a record 3")
    assert next(results) == ("a record 0", None)
    results.close()


def test_a_page_that_breaks_one_of_the_readers_costs_only_itself(monkeypatch):
    crashing = (
        "import os; from chuisou.extract import worker; read = worker.read_response;"
        "worker.read_response = lambda it: os._exit(139) if it.body == b'3' else read(it);"
        "worker.serve()"
    )
    monkeypatch.setattr(worker_client, "COMMAND", (sys.executable, "-c", crashing))
    results = dict(read_ahead(Job(number, response(str(number))) for number in range(8)))
    assert results.pop(3).reason == "unreadable page"
    assert [each.text for each in results.values()] == list("0124567")
