"""How a crawl is going: all that the live view, its API and the report show."""

import math
import time
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from chuisou.store import Status
from chuisou.store.statistics import HostCount, Hub, ReasonCount
from chuisou.web.charts import HarvestChart, Histogram, harvest_chart, histogram
from chuisou.workspace import Workspace
from chuisou.workspace.reports import Bin, Course, Overview

_HOSTS_SHOWN = 10
_HUBS_SHOWN = 10
_CHOICES_EACH_WAY = 4


@dataclass(frozen=True, slots=True)
class CrawlReport:
    """The figures as of one moment."""

    taken: float
    topic: str
    engine: str
    overview: Overview
    course: Course
    hubs: list[Hub]
    is_running: bool
    needs_reindex: bool

    @property
    def counts(self) -> dict[Status, int]:
        return {status: self.overview.count(status) for status in Status}

    @property
    def harvest_rate(self) -> float:
        return self.overview.count(Status.KEPT) / max(self.overview.fetched, 1)

    @property
    def last_fetch(self) -> float | None:
        return max((bucket.ended for bucket in self.course.harvest), default=None)

    @property
    def best_hosts(self) -> list[HostCount]:
        return self.overview.hosts[:_HOSTS_SHOWN]

    @property
    def setbacks(self) -> list[ReasonCount]:
        """Why pages were never judged: failures first."""
        unjudged = (Status.FAILED, Status.SKIPPED)
        return [row for row in self.overview.reasons if row.status in unjudged]

    @property
    def choices_of_r(self) -> list[Bin]:
        """0, today's, and those on each side that would keep ever more or fewer pages."""
        bins = self.course.histogram
        today = next(at for at, it in enumerate(bins) if it.least_cosine == self.course.threshold)
        lower, higher = _spread(bins[today:0:-1]), _spread(bins[today:])
        choices = dict.fromkeys([bins[0], *reversed(lower), *higher])
        return [each for each in choices if each.would_keep or each is bins[today]]

    @property
    def harvest_chart(self) -> HarvestChart:
        return harvest_chart(self.course.harvest)

    @property
    def histogram(self) -> Histogram:
        return histogram(self.course.histogram, self.course.threshold)


def crawl_report(workspace: Workspace) -> CrawlReport:
    settings = workspace.settings
    is_running = workspace.is_crawling()  # First, so that "not running" comes with final figures.
    return CrawlReport(
        time.time(),
        Path(settings.topic).name,  # Its folder is no business of a visitor's.
        settings.engine,
        workspace.overview(),
        workspace.course(),
        workspace.hubs(_HUBS_SHOWN),
        is_running,
        workspace.needs_reindex(),
    )


def _spread(bins: list[Bin]) -> list[Bin]:
    """The first, and a few of the others at even steps, each with a count of its own."""
    distinct = [next(alike) for _, alike in groupby(bins, lambda each: each.would_keep)]
    return distinct[:: max(math.ceil((len(distinct) - 1) / _CHOICES_EACH_WAY), 1)]
