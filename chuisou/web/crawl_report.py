"""How a crawl is going: all that the live view, its API and the report show."""

import time
from dataclasses import dataclass
from pathlib import Path

from chuisou.store import Status
from chuisou.store.statistics import HostCount, Hub, ReasonCount
from chuisou.web.charts import HarvestChart, Histogram, harvest_chart, histogram
from chuisou.workspace import Workspace
from chuisou.workspace.reports import Course, Overview

_HOSTS_SHOWN = 10
_HUBS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class CrawlReport:
    """The figures as of one moment."""

    taken: float
    topic: str
    engine: str
    overview: Overview
    course: Course
    hubs: list[Hub]

    @property
    def counts(self) -> dict[str, int]:
        return {status.value: self.overview.count(status) for status in Status}

    @property
    def harvest_rate(self) -> float:
        return self.overview.count(Status.KEPT) / max(self.overview.pages, 1)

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
    def harvest_chart(self) -> HarvestChart:
        return harvest_chart(self.course.harvest)

    @property
    def histogram(self) -> Histogram:
        return histogram(self.course.histogram, self.course.threshold)


def crawl_report(workspace: Workspace) -> CrawlReport:
    settings = workspace.settings
    return CrawlReport(
        time.time(),
        Path(settings.topic).name,  # Its folder is no business of a visitor's.
        settings.engine,
        workspace.overview(),
        workspace.course(),
        workspace.hubs(_HUBS_SHOWN),
    )
