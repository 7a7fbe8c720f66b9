"""Telling the user that pages dropped as off topic match."""

import sys
from decimal import ROUND_DOWN, Context
from typing import TYPE_CHECKING

from chuisou.cli.language import t
from chuisou.cli.output import say
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.search.results import Dropped
    from chuisou.workspace import Workspace


def say_dropped(dropped: "Dropped | None", workspace: "Workspace") -> None:
    if not dropped:
        return
    sys.stdout.flush()
    say(t("dropped_at_least" if dropped.may_be_more else "dropped_exactly", n=dropped.total))
    for page in dropped.pages:
        say(f"  {page.title or t.no_title}  {readable(page.url)}")
    lowest = min(page.cosine for page in dropped.pages)
    ways = [f" --threshold {Context(2, ROUND_DOWN).create_decimal(repr(lowest)).normalize():f}"]
    if lowest >= workspace.threshold:  # It has been lowered already, and is yet to be applied.
        ways = [""]
    elif all(page.site for page in dropped.pages):
        sites = dict.fromkeys(page.site for page in dropped.pages)
        ways.insert(0, "".join(f" --keep-site {site}" for site in sites))
    commands = t.list_or.join(f"`chuisou reindex{way}`" for way in ways)
    say(t("to_keep_dropped", n=dropped.total, commands=commands))
