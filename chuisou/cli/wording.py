"""Phrases that several commands use."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chuisou.cli.language import t
from chuisou.reasons import Reason
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.store import Verdict

NAMED_WORKSPACE = "chuisou.named_workspace"
"""In a Click context's `meta`: the workspace, if it is not the default one."""

_ADVISED_COMMAND = re.compile(
    r"(`chuisou (?:add|changes|crawl|explain|export|move|picture|products|refresh|reindex|status)"
    r"[^`]*)`"
)
# The store's own words for these speak of cosines.
_PLAIN_REASONS: dict[str, str] = {
    Reason.BELOW_THRESHOLD: "too_far_from_topic",
    Reason.KEPT_SITE: "on_a_kept_site",
}


def status_name(status: str) -> str:
    return t(f"status_{status}").lower()


def plain_reason(reason: str) -> str:
    return t(_PLAIN_REASONS[reason]) if reason in _PLAIN_REASONS else t.reason(reason)


def why(verdict: "Verdict") -> str:
    if verdict.reason in _PLAIN_REASONS:
        return plain_reason(verdict.reason)
    return readable(t.reason(verdict.explanation))


def labelled(label: str, text: str) -> str:
    return t("labelled", label=label, text=text)


def listed(items: Iterable[str]) -> str:
    return t.list_comma.join(items)


def places_in_file(file: str | None, sheet: str | None, page: int | None) -> list[str]:
    places = file, sheet and t("in_sheet", name=sheet), page and t("in_page", n=page)
    return [place for place in places if place]


def as_argument(path: Path) -> str:
    """Double quotes work in every shell."""
    return f'"{path}"' if " " in str(path) else str(path)


def for_this_workspace(advice: str) -> str:
    """A command that is advised must work on the same workspace when it is copied."""
    context = click.get_current_context(silent=True)
    if not (folder := context and context.meta.get(NAMED_WORKSPACE)):
        return advice
    return _ADVISED_COMMAND.sub(lambda line: f"{line[1]} -w {as_argument(folder)}`", advice)
