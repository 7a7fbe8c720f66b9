"""What a site's robots.txt asks, after RFC 9309.

Protego departs from the RFC in ways that cannot be mended from outside: an unknown record splits a
group, a `?` counts as three octets, and GBK paths all look alike.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from w3lib.encoding import read_bom

from chuisou.crawler.fetch.path_rules import PathRules
from chuisou.crawler.fetch.results import Problem, Result, Success
from chuisou.extract.directives import ROBOT_NAME
from chuisou.extract.document import visible
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import Status, Verdict

LARGEST_FILE = 512 * 1024
FORBIDDEN = Problem(Verdict(Status.SKIPPED, Reason.ROBOTS_FORBID), is_final=True)

_LIFETIME = 24 * 3600
_BYTE_ORDER_MARK = re.compile("^[\ufeff\udcef\udcbb\udcbf]+")  # Or a part of one.
_RECORD = re.compile(  # Common misspellings pass, and so does a missing colon.
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>di[as]+l+[ao]w)"
    r"|(?P<delay>crawl[- ]delay)|(?P<sitemap>site-?maps?))(?:\s*:|\s|$)",
    re.IGNORECASE,
)
_PRODUCT_TOKEN = re.compile(r"\*(?!\S)|[a-z_-]*")
_SECONDS = re.compile(r"\d+(?:\.\d*)?|\.\d+")


@dataclass(frozen=True, slots=True)
class Rules:
    """The part of a file that concerns one robot."""

    paths: PathRules = field(default_factory=PathRules)
    crawl_delay: float = 0
    sitemaps: Sequence[str] = ()


def _records(body: bytes) -> Iterator[tuple[str | None, str]]:
    """The kind and value of each line that is understood."""
    encoding = read_bom(body)[0] or "utf-8"
    text = body[:LARGEST_FILE].decode(
        encoding, "surrogateescape" if encoding == "utf-8" else "replace"
    )
    lines = re.split("[\r\n]", _BYTE_ORDER_MARK.sub("", text))
    if len(body) > LARGEST_FILE:
        lines.pop()  # Half a rule would match more than the whole.
    for line in lines:
        if record := _RECORD.match(line):
            yield record.lastgroup, line[record.end() :].partition("#")[0].strip()


def parse(body: bytes, name: str = ROBOT_NAME) -> Rules:
    rules: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)
    delays: dict[str, float] = {}
    sitemaps = []
    name, wanted, previous, has_rules = name.lower(), "*", None, False
    group: set[str] = set()
    # Only a rule ends a run of User-agent lines, but a delay is meant for those just above it.
    just_above: set[str] = set()
    for kind, value in _records(body):
        if kind == "sitemap":
            sitemaps.append(visible(value))
            continue
        if kind == "agent":
            named = {name, "*"} & {*_PRODUCT_TOKEN.findall(value.lower())[:1]}
            wanted = name if name in named else wanted
            group = named if has_rules else group | named
            just_above = just_above | named if previous == "agent" else named
            has_rules = False
        elif kind != "delay":
            has_rules = True
            for agent in group if value else ():
                rules[agent].append((value, kind == "allow"))
        elif _SECONDS.fullmatch(value):
            delays |= dict.fromkeys(just_above, float(value))
        previous = kind
    return Rules(PathRules(rules[wanted]), delays.get(wanted, 0), sitemaps)


@dataclass(frozen=True, slots=True)
class Robots:
    """What is known of one origin's file. With no rules, all is allowed."""

    rules: Rules = field(default_factory=Rules)
    failure: Problem | None = None
    """Why the rules are unknown, in which case nothing is allowed."""
    read_at: float = field(default_factory=lambda: time.time())
    """Not on the monotonic clock, which stands still while a laptop sleeps."""

    @classmethod
    def of(cls, result: Result) -> "Robots":
        if isinstance(result, Success):
            return cls(parse(result.response.body))
        if not isinstance(result, Problem) or not result.may_pass:
            return cls()
        verdict = result.verdict
        if result.response:
            detail = english("robots_txt_answers", why=verdict.reason)
            verdict = replace(verdict, reason=Reason.ROBOTS_UNAVAILABLE, detail=detail)
        return cls(failure=Problem(verdict, may_pass=True))

    @property
    def is_stale(self) -> bool:
        return time.time() - self.read_at > _LIFETIME

    def refusal(self, url: str) -> Problem | None:
        return self.failure if self.rules.paths.allow(url) else FORBIDDEN
