"""Where the marks of the two charts go, in percent of the plot from its top left corner.

`charts.html` draws them. In percent, a chart fits any width while its labels keep their size.
"""

import math
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from chuisou.store.statistics import Bucket
from chuisou.workspace.reports import Bin

_TIME_TICKS = 3
_BINS_PER_TICK = 6
_ONE_DAY = 86_400


class Bar(NamedTuple):
    left: float
    width: float
    height: float
    note: str
    is_kept: bool = True


class Tick(NamedTuple):
    at: float
    label: str
    second_label: str = ""


class HarvestChart(NamedTuple):
    bars: list[Bar]
    """The share kept of each bucket."""
    line: str
    """The points of the share kept so far."""
    across: list[Tick]
    up: list[Tick]


class Histogram(NamedTuple):
    bars: list[Bar]
    threshold_at: float
    across: list[Tick]
    up: list[Tick]


def harvest_chart(buckets: Sequence[Bucket]) -> HarvestChart:
    """Spaced by pages and labelled with times, so that a week between two runs takes no room."""
    pages = list(accumulate(each.pages for each in buckets))
    kept = accumulate(each.kept for each in buckets)
    times = [each.ended for each in buckets]
    clock = "%m-%d %H:%M" if times and max(times) - min(times) > _ONE_DAY / 2 else "%H:%M:%S"
    bars, points, ticks = [], [], []
    for bucket, so_far, kept_so_far in zip(buckets, pages, kept, strict=True):
        right, width = 100 * so_far / pages[-1], 100 * bucket.pages / pages[-1]
        when, rate = (
            f"{datetime.fromtimestamp(bucket.ended):{clock}}",
            bucket.kept / bucket.pages,
        )
        note = f"{when} · {bucket.kept:,} / {bucket.pages:,} · {rate:.0%}"
        bars.append(Bar(right - width, width, 100 * rate, note))
        points.append((right, 100 - 100 * kept_so_far / so_far))
        ticks.append(Tick(right, when, f"{so_far:,}"))
    start = [(0.0, height) for _, height in points[:1]]
    line = " ".join(f"{x:.2f},{y:.2f}" for x, y in start + points)
    across = ticks[:: -math.ceil(len(ticks) / _TIME_TICKS) or 1]
    up = [Tick(100 - share, f"{share}%") for share in range(0, 101, 25)]
    return HarvestChart(bars, line, across, up)


def histogram(bins: Sequence[Bin], threshold: float) -> Histogram:
    width, up = 100 / len(bins), _count_ticks(max(each.pages for each in bins))
    edges = [*(each.least_cosine for each in bins), 1.0]
    bars = [
        Bar(
            place * width,
            width,
            100 * each.pages / up[-1],
            f"{edges[place]:.3g} – {edges[place + 1]:.3g} · {each.pages:,}",
            is_kept=each.least_cosine >= threshold,
        )
        for place, each in enumerate(bins)
    ]
    below = sum(not bar.is_kept for bar in bars)
    across = [
        Tick(place * width, f"{edges[place]:.2g}")
        for place in range(below % _BINS_PER_TICK, len(bins), _BINS_PER_TICK)
    ]
    ticks = [Tick(100 - 100 * count / up[-1], f"{count:,}") for count in up]
    return Histogram(bars, below * width, across, ticks)


def _count_ticks(most: int) -> list[int]:
    """Round numbers from 0 to one that reaches `most`, in at most five steps."""
    steps = (digit * 10**power for power in range(20) for digit in (1, 2, 5))
    step = next(step for step in steps if 5 * step >= most)
    return list(range(0, max(most, 1) + step, step))
