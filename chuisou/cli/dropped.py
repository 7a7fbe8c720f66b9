"""Telling the user that pages dropped as off topic match."""

import sys
from decimal import ROUND_DOWN, Context
from typing import TYPE_CHECKING

from chuisou.cli.output import say
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.search.results import Dropped


def say_dropped(dropped: "Dropped | None") -> None:
    if not dropped:
        return
    sys.stdout.flush()
    count = f"{'At least ' * dropped.may_be_more}{dropped.total:,}"
    pages, verb = ("page", "matches") if dropped.total == 1 else ("pages", "match")
    say(f"{count} {pages} dropped as off topic {verb}:")
    for page in dropped.pages:
        say(f"  {page.title or '(no title)'}  {readable(page.url)}  cosine {page.cosine:.4f}")
    least = Context(2, ROUND_DOWN).create_decimal(repr(min(it.cosine for it in dropped.pages)))
    ways = [f"--threshold {least.normalize():f}"]
    if all(page.site for page in dropped.pages):
        sites = dict.fromkeys(page.site for page in dropped.pages)
        ways.insert(0, " ".join(f"--keep-site {site}" for site in sites))
    commands = " or ".join(f"`chuisou reindex {way}`" for way in ways)
    say(f"To keep {'it' if dropped.total == 1 else 'these'}, run {commands}.")
