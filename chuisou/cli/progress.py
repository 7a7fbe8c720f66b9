"""Showing a run as it goes, and when it ends."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from chuisou.cli.output import say
from chuisou.kernels import Kernel
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.ingest.stats import RunStats
    from chuisou.store import Verdict

_SECONDS_BETWEEN_LOG_LINES = 5
_BAR_WIDTH = 40


def _line(stats: "RunStats", verb: str, seconds: float) -> str:
    from chuisou.store import Status

    counts = stats.statuses
    parts = [f"{verb} {stats.fetched:,}"]
    parts += (
        f"{each.replace('-', ' ')} {counts[each]:,}"
        for each in Status
        if counts[each] or each is not Status.GONE
    )
    if stats.unchanged:
        parts.append(f"unchanged {stats.unchanged:,}")
    return "  ".join([*parts, f"harvest {stats.harvest_rate:.0%}", f"{seconds:,.0f} s"])


def _pictures(stats: "RunStats") -> tuple[str, int, int]:
    """A label, how many are done, and how many are known of so far."""
    done, total = stats.pictures_seen, stats.pictures_seen + stats.pictures_left
    total += stats.pictures_to_fetch
    return f"pictures {done:,} of {total:,}" if total else "", done, total


@contextmanager
def watching(verb: str) -> Iterator["RunStats"]:
    """A terminal gets one line that changes; a log gets a new line now and then."""
    from rich.console import Console, Group, RenderableType
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    from chuisou.ingest.stats import RunStats

    stats, started, stop = RunStats(announce=say), time.monotonic(), threading.Event()

    def line() -> str:
        return _line(stats, verb, time.monotonic() - started)

    def so_far() -> str:
        """Zeros would look stuck while tables are built or kernels are compiled."""
        has_begun = stats.fetched or stats.statuses.total()
        text = line() if has_begun else f"getting ready  {time.monotonic() - started:,.0f} s"
        return f"{text}  (compiling)" if Kernel.being_compiled else text

    def log() -> None:
        while not stop.wait(_SECONDS_BETWEEN_LOG_LINES):
            say(f"{so_far()}  {_pictures(stats)[0]}".rstrip())

    def live_view() -> RenderableType:
        label, done, total = _pictures(stats)
        if not (console.is_terminal and total):
            return Text(so_far() if console.is_terminal else "", end="")
        bar = Table.grid(padding=(0, 2))
        bar.add_row(label, ProgressBar(total, done, width=_BAR_WIDTH))
        return Group(Text(so_far()), bar)

    console = Console(stderr=True)
    if not console.is_terminal:
        threading.Thread(target=log, daemon=True).start()
    try:
        with Live(
            console=console,
            get_renderable=live_view,
            transient=True,
        ):
            yield stats
    except KeyboardInterrupt:
        _sum_up(stats, line())
        raise
    finally:
        stop.set()
    _sum_up(stats, line())


def _sum_up(stats: "RunStats", line: str) -> None:
    from chuisou.store import Status

    say(line)
    _list(stats.failures, stats.failed)
    if stats.skips:
        _list(stats.skips, stats.skipped)
    if stats.off_topic:
        _list(stats.off_topic, stats.statuses[Status.OFF_TOPIC])
        say(
            "Off-topic pages are stored, but not searched. `chuisou reindex --threshold 0` keeps "
            "them all, and `chuisou reindex --keep-site HOST` those of one site."
        )
    if stats.replaced:
        say(f"{stats.replaced:,} replaced. `chuisou history URL` shows a page's earlier texts.")
    for note in stats.notes:
        say(readable(note))


def _list(verdicts: dict[str, "Verdict"], total: int) -> None:
    for place, verdict in verdicts.items():
        say(readable(f"  {verdict.status}: {place}: {verdict.explanation}"))
    if unlisted := total - len(verdicts):
        say(
            f"  and {unlisted:,} more. `chuisou status` counts them; `chuisou export --all` "
            "lists them."
        )
