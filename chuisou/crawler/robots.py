"""What a site's robots.txt asks, after RFC 9309."""

import re
import time
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from protego import Protego
from w3lib.encoding import read_bom

from chuisou.crawler.answers import Meaning, Problem
from chuisou.crawler.messages import Answer
from chuisou.extract.content import visible
from chuisou.extract.html import ROBOT_NAME
from chuisou.store import Status, Verdict

_FORBIDDEN = Problem(Verdict(Status.SKIPPED, "robots.txt forbids it"), is_final=True)
_LARGEST_FILE = 512 * 1024
_LIFETIME = 24 * 3600
_AGENT_LINE = re.compile(r"\s*user[- ]?agent[\s:]+([a-z_-]+)", re.IGNORECASE)
_SITEMAP_LINE = re.compile(r"\s*site-?map", re.IGNORECASE)
_BYTE_ORDER_MARK = re.compile("^[\ufeff\udcef\udcbb\udcbf]+")  # Or a part of one.
_NOT_ASCII = re.compile(r"[^\s!-~]+")
_HIGH_ESCAPE = re.compile("%[89a-f][0-9a-f]", re.IGNORECASE)


def _by_octet(text: str) -> str:
    """Paths match octet by octet. Protego reads them as UTF-8, where GBK ones all look alike."""
    escaped = _NOT_ASCII.sub(lambda found: quote(found[0], errors="surrogateescape"), text)
    return _HIGH_ESCAPE.sub(lambda found: f"~{found[0][1:].upper()}", escaped)


def parse(body: bytes, name: str = ROBOT_NAME) -> Protego:
    """The rules, with every group that is meant for this robot put under ROBOT_NAME."""

    def renamed(line: str) -> str:
        # Protego would take `chui` for us, and `Chuisou/1.0` for another.
        if agent := _AGENT_LINE.match(line):
            return f"User-agent: {ROBOT_NAME if agent[1].lower() == name.lower() else 'other'}"
        return visible(line) if _SITEMAP_LINE.match(line) else _by_octet(line)

    encoding = read_bom(body)[0] or "utf-8"
    text = body[:_LARGEST_FILE].decode(
        encoding, "surrogateescape" if encoding == "utf-8" else "replace"
    )
    lines = re.split("[\r\n]", _BYTE_ORDER_MARK.sub("", text))
    if len(body) > _LARGEST_FILE:
        lines.pop()  # Half a rule would match more than the whole.
    return Protego.parse("\n".join(map(renamed, lines)))


@dataclass(frozen=True, slots=True)
class Robots:
    """The rules of one origin. With none, all is allowed."""

    rules: Protego | None = None
    failure: Problem | None = None
    """Why the rules are unknown, in which case nothing is allowed."""
    read_at: float = field(default_factory=time.monotonic)

    @classmethod
    def of(cls, meaning: Meaning) -> "Robots":
        if isinstance(meaning, Answer):
            return cls(parse(meaning.body))
        if not isinstance(meaning, Problem) or not meaning.may_pass:
            return cls()
        verdict = meaning.verdict
        if verdict.reason.startswith("HTTP"):
            detail = f"it answers {verdict.reason}, so the host is put off until the next run"
            verdict = replace(verdict, reason="robots.txt unavailable", detail=detail)
        return cls(failure=Problem(verdict, may_pass=True))

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self.read_at > _LIFETIME

    @property
    def crawl_delay(self) -> float:
        return (self.rules and self.rules.crawl_delay(ROBOT_NAME)) or 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.rules.sitemaps) if self.rules else []

    def refusal(self, url: str) -> Problem | None:
        if self.rules is None or self.rules.can_fetch(_by_octet(url), ROBOT_NAME):
            return self.failure
        return _FORBIDDEN
