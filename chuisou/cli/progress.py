"""Showing a run as it goes, and when it ends."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from chuisou.cli.language import t
from chuisou.cli.output import say
from chuisou.cli.wording import labelled, status_name, why
from chuisou.kernels import Kernel
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.ingest.stats import RunStats
    from chuisou.store import Verdict

_SECONDS_BETWEEN_LOG_LINES = 5
_BAR_WIDTH = 40


def _line(stats: "RunStats", verb: str, seconds: float, *, zeros: bool) -> str:
    from chuisou.store import Status

    counts = [(verb, stats.fetched, zeros)]
    counts += ((status_name(it), stats.statuses[it], zeros and it != Status.GONE) for it in Status)
    counts.append((t.progress_unchanged, stats.unchanged, False))
    parts = [f"{name} {count:,}" for name, count, always in counts if count or always]
    return "  ".join([*(parts or [t.progress_getting_ready]), t("progress_seconds", n=seconds)])


def _pictures(stats: "RunStats") -> tuple[str, int, int]:
    """A label, how many are done, and how many are known of so far."""
    done, total = stats.pictures_seen, stats.pictures_seen + stats.pictures_left
    total += stats.pictures_to_fetch
    return t("progress_pictures", done=done, total=total) if total else "", done, total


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

    def line(*, zeros: bool = True) -> str:
        return _line(stats, verb, time.monotonic() - started, zeros=zeros)

    def so_far() -> str:
        """Zeros would look stuck, as while tables are built or kernels are compiled."""
        text = line(zeros=False)
        return f"{text}  {t.progress_compiling}" if Kernel.being_compiled else text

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
        say(t.off_topic_is_stored)
    for note in stats.notes:
        say(readable(t.translate(note)))


def _list(verdicts: dict[str, "Verdict"], total: int) -> None:
    for place, verdict in verdicts.items():
        say(
            "  "
            + labelled(
                status_name(verdict.status), labelled(readable(t.reason(place)), why(verdict))
            )
        )
    if unlisted := total - len(verdicts):
        say("  " + t("more_unlisted", n=unlisted))
