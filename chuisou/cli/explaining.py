"""The commands about one page: `explain` and `history`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chuisou.cli.commands import command
from chuisou.cli.language import t
from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import open_workspace, workspace_option
from chuisou.cli.output import show, show_fields
from chuisou.cli.parameters import argument
from chuisou.cli.result_files import Destination, result_options
from chuisou.cli.wording import listed, status_name
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.store import Page
    from chuisou.workspace.reports import Explanation, PageHistory

_Fields = Iterator[tuple[str, str]]
_TIMES = "first_seen", "last_checked", "last_changed"


@command("explain https://www.example.com/6204.html -w parts")
@argument("url", metavar="meta_url")
@result_options("text")
@workspace_option
def explain(url: str, destination: Destination, folder: Path) -> None:
    workspace = open_workspace(folder)
    found, is_stale = workspace.explain(url), workspace.needs_reindex()
    with destination.opened():
        show_fields([*_verdict(found, is_stale), *_relevance(found, is_stale), *_links(found)])
    advise_reindex(workspace)


def _verdict(found: "Explanation", is_stale: bool) -> _Fields:
    yield t.field_url, readable(found.url)
    if (page := found.page) is None:
        yield t.verdict, t.not_fetched_yet
        return
    if page.title:
        yield t.field_title, page.title
    verdict, text = page.verdict, status_name(page.verdict.status)
    if verdict.reason:
        text = t("with_aside", text=text, aside=readable(t.reason(verdict.explanation)))
    yield t.earlier_verdict if is_stale else t.verdict, text
    if verdict.duplicate_of:
        yield t.copy_of, readable(verdict.duplicate_of)
    yield from _times(page)
    if setback := found.setback:
        since = t("since_moment", time=_moment(setback.since))
        yield t.field_failing, t("with_aside", text=since, aside=t.reason(setback.reason))


def _relevance(found: "Explanation", is_stale: bool) -> _Fields:
    from chuisou.workspace.reports import cosine_text

    if relevance := found.relevance:
        key = "cosine_reaches" if relevance.cosine >= found.threshold else "cosine_below"
        cosine = cosine_text(relevance.cosine, found.threshold)
        yield t.cosine_today if is_stale else t.cosine, t(key, cosine=cosine, r=found.threshold)
        others = [(t("other_terms", n=found.other_terms), found.other_share)]
        shares = found.terms + others * bool(found.other_terms)
        yield t.field_terms, listed(f"{term} {share:+.4f}" for term, share in shares) or t.no_terms
        if found.total_share < 0:
            yield "", t("shares_count_as_zero", total=found.total_share)


def _links(found: "Explanation") -> _Fields:
    yield from ((t.field_copied_by, readable(copy)) for copy in found.copies)
    if len(found.trail) == 1:
        yield t.field_linked_from, t.is_a_starting_address
    for step, (link, parent) in enumerate(pairwise(found.trail)):
        text = readable(parent.url)
        if link.redirects or link.anchor:
            key = "linked_by_redirect" if link.redirects else "linked_as"
            text = t(key, url=text, anchor=link.anchor)
        yield f"  {t.field_which_from}" if step else t.field_linked_from, text


def _times(page: "Page") -> _Fields:
    return ((t(f"time_{name}"), _moment(getattr(page, name))) for name in _TIMES)


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).astimezone().isoformat(timespec="seconds")


@command("history https://www.example.com/6204.html -w parts")
@argument("url", metavar="meta_url")
@result_options("text", "json")
@workspace_option
def history(url: str, destination: Destination, folder: Path) -> None:
    found = open_workspace(folder).history(url)
    with destination.opened():
        if destination.style == "json":
            destination.write_json(_as_record(found))
        else:
            _show_history(found)


def _as_record(found: "PageHistory") -> dict[str, Any]:
    page = found.page
    now = {"url": page.url, "status": page.verdict.status, "title": page.title, "text": page.text}
    times = {name: _moment(getattr(page, name)) for name in _TIMES}
    versions = [
        {"since": _moment(since), "until": _moment(until), "title": title, "text": text}
        for _, since, until, title, text in found.versions
    ]
    return now | times | {"versions": versions}


def _show_history(found: "PageHistory") -> None:
    page = found.page
    status = status_name(page.verdict.status)
    show_fields([(t.field_url, readable(page.url)), (t.field_status, status), *_times(page)])
    show(f"\n--- {t.version_now}\n{page.title}\n{page.text}")
    for _, since, until, title, text in reversed(found.versions):
        period = t("version_period", since=_moment(since), until=_moment(until))
        show(f"\n--- {period}\n{title}\n{text}")
