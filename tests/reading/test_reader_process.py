import sys
from contextlib import closing

import psutil
import pytest

from chuisou import ChuisouError
from chuisou.extract import NotReadable, Response, worker, worker_client


def response(text):
    return Response("http://a.cn/", 0, 200, {"content-type": ["text/plain"]}, text.encode())


def workers():
    return [each for each in psutil.Process().children(True) if worker.__name__ in each.cmdline()]


CRASHING = """
import os
from chuisou.extract import worker
read = worker.read_response
worker.read_response = lambda it: os._exit(139) if it.body == "第二".encode() else read(it)
worker.serve()
"""


def test_a_page_that_breaks_the_reader_costs_only_itself(monkeypatch):
    monkeypatch.setattr(worker_client, "COMMAND", (sys.executable, "-c", CRASHING, worker.__name__))
    with closing(worker_client.ReaderProcess()) as reader:
        first, second, third = [reader.submit(response(text)) for text in ("第一", "第二", "第三")]
        assert (first.result().text, third.result().text) == ("第一", "第三")
        assert len(workers()) == 1
    assert isinstance(second.result(), NotReadable)
    assert second.result().reason == "unreadable page"
    assert workers() == []


def test_no_page_is_blamed_for_a_reader_that_cannot_start(monkeypatch):
    monkeypatch.setattr(worker_client, "COMMAND", (sys.executable, "-c", "pass"))
    with (
        closing(worker_client.ReaderProcess()) as reader,
        pytest.raises(ChuisouError, match="Cannot start"),
    ):
        reader.submit(response("第一")).result()


def test_no_page_is_blamed_for_a_worker_that_ended_while_idle():
    with closing(worker_client.ReaderProcess()) as reader:
        reader.submit(response("第一")).result()
        workers()[0].kill()
        assert reader.submit(response("第二")).result().text == "第二"
