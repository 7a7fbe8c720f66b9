import asyncio

import psutil
import pytest

from chuisou.crawler import reading
from chuisou.crawler.fetch.messages import Response
from chuisou.extract import NotReadable


def answer(text, media_type="text/plain"):
    return Response(200, text.encode(), {"content-type": [media_type]})


def workers():
    return [
        each
        for each in psutil.Process().children(True)
        if reading.worker.__name__ in each.cmdline()
    ]


@pytest.mark.parametrize("fault", ["crash", "stall"])
def test_a_page_that_breaks_the_reader_costs_only_itself(fault, monkeypatch):
    async def scenario():
        reader = reading.Reader()
        serving = asyncio.create_task(reader.serve())
        first = await reader.read("http://a.cn/", answer("第一"))
        monkeypatch.setattr(reading, "LONGEST_READ", 3)
        for process in workers():
            process.kill() if fault == "crash" else process.suspend()
        later = await asyncio.gather(
            *(reader.read("http://a.cn/", answer(t)) for t in ("第二", "第三"))
        )
        serving.cancel()
        await asyncio.wait([serving])
        return first, *later

    first, second, third = asyncio.run(scenario())
    assert (first.text, third.text) == ("第一", "第三")
    assert isinstance(second, NotReadable)
    assert second.reason == "unreadable page"
    assert workers() == []
