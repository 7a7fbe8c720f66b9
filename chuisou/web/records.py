"""Pages, explanations and the report as JSON, in the shapes that `schemas` describes."""

from typing import Any, TypeAlias

from chuisou.store import Page
from chuisou.web.crawl_report import CrawlReport
from chuisou.web.lookups import Stored
from chuisou.workspace.reports import Explanation

Record: TypeAlias = dict[str, Any]


def stored(found: Stored) -> Record:
    return _judged(found.page) | {
        "text": found.page.text,
        "heading": found.page.heading,
        "kind": found.page.body.kind,
        "first_seen": found.page.first_seen,
        "last_checked": found.page.last_checked,
        "last_changed": found.page.last_changed,
        "date": found.page.body.published,
        "copies": [copy.url for copy in found.copies],
        "similar": found.similar,
    }


def explanation(found: Explanation) -> Record:
    return {
        "url": found.url,
        "page": found.page and _judged(found.page),
        "cosine": found.relevance and found.relevance.cosine,
        "threshold": found.threshold,
        "terms": [{"term": term, "share": share} for term, share in found.terms],
        "trail": [
            {"url": link.url, "anchor": link.anchor, "is_redirect": link.redirects > 0}
            for link in found.trail
        ],
        "copies": found.copies,
    }


def crawl(report: CrawlReport) -> Record:
    course = report.course
    return {
        "taken": report.taken,
        "topic": report.topic,
        "engine": report.engine,
        "threshold": course.threshold,
        "fetched": report.overview.fetched,
        "queued": report.overview.queued,
        "counts": report.counts,
        "harvest_rate": report.harvest_rate,
        "harvest": [bucket._asdict() for bucket in course.harvest],
        "histogram": course.histogram,
        "just_below": list(map(_judged, course.just_below)),
        "just_above": list(map(_judged, course.just_above)),
        "best_hosts": [host._asdict() for host in report.best_hosts],
        "hubs": [hub._asdict() for hub in report.hubs],
        "reasons": [reason._asdict() for reason in report.overview.reasons],
    }


def _judged(page: Page) -> Record:
    verdict = page.verdict
    return {
        "url": page.url,
        "title": page.title,
        "status": verdict.status,
        "reason": verdict.reason,
        "detail": verdict.detail,
        "cosine": verdict.cosine,
        "duplicate_of": verdict.duplicate_of,
    }
