import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from chuisou.store.statistics import Bucket
from chuisou.web.charts import harvest_chart, histogram
from chuisou.web.language import preferred
from chuisou.web.paging import pager
from chuisou.web.parameters import LAST_PAGE
from chuisou.web.state import AppState, CachedResult
from chuisou.workspace import Workspace
from chuisou.workspace.reports import Bin


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("zh-TW,zh;q=0.9,en;q=0.8", "zh"),
        ("en-US,zh-CN", "en"),
        ("de, en;q=0.2, ZH;q=0.7", "zh"),
        ("zh;q=0", "en"),
        ("zh;q=x,,;", "en"),
        ("", "en"),
    ],
)
def test_the_browsers_best_language_wins(header, language):
    assert preferred(header) == language


def test_paging_stops_at_the_deepest_page_allowed():
    deep = pager(LAST_PAGE, 1_000_000)
    assert (deep.last, deep.numbers[-1], deep.is_cut_short) == (LAST_PAGE, LAST_PAGE, True)
    assert list(pager(1, 21).numbers) == [1, 2, 3]


def test_the_harvest_line_is_the_share_kept_so_far():
    chart = harvest_chart([Bucket(0, 10, 10), Bucket(1, 30, 0)])
    assert chart.line == "0.00,0.00 25.00,0.00 100.00,75.00"
    assert [(bar.left, bar.width, bar.height) for bar in chart.bars] == [(0, 25, 100), (25, 75, 0)]
    assert harvest_chart([]).bars == []


@pytest.mark.parametrize(("threshold", "place"), [(0, 0), (0.02, 50), (0.04, 75)])
def test_r_is_marked_at_the_edge_of_its_bin(threshold, place):
    chart = histogram(
        [Bin(0, 7, 57), Bin(0.01, 0, 50), Bin(0.02, 40, 50), Bin(0.04, 10, 10)], threshold
    )
    assert chart.threshold_at == place
    assert [bar.is_kept for bar in chart.bars] == [bar.left >= place for bar in chart.bars]
    assert max(bar.height for bar in chart.bars) == 100


def run_apart(coroutine):
    with ThreadPoolExecutor(1) as thread:  # Playwright may hold this thread's event loop.
        return thread.submit(asyncio.run, coroutine).result()


def test_no_slow_work_holds_up_a_search(tmp_path):
    state, release = AppState(Workspace(tmp_path, create=True)), threading.Event()

    async def search_behind_slow_work():
        slow = [state.slowly(release.wait) for _ in range(20)] + [state.quickly(release.wait)]
        stuck = asyncio.gather(*slow)
        await asyncio.sleep(0.01)
        try:
            return await asyncio.wait_for(state.quickly(lambda: "found"), 10)
        finally:
            release.set()
            await stuck

    assert run_apart(search_behind_slow_work()) == "found"


def test_many_watchers_share_one_computation():
    counter = iter(range(100))

    async def watch():
        shared = CachedResult(lambda: next(counter))
        return [*await asyncio.gather(*(shared.value() for _ in range(20))), await shared.value()]

    assert run_apart(watch()) == [0] * 21
