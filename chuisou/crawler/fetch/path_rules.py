"""Matching a URL against Allow and Disallow rules, after sections 2.2.2 and 2.2.3 of RFC 9309."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_ESCAPE_OR_SPECIAL = re.compile(rb"%([0-9a-f]{2})|[$*\x80-\xff]", re.IGNORECASE)
_ESCAPED = frozenset([*b"$%*/?", *range(0x80, 0x100)])


def _spell(found: re.Match[bytes]) -> bytes:
    octet = int(found[1], 16) if found[1] else found[0][0]
    return b"%%%02X" % octet if octet in _ESCAPED else bytes([octet])


def _spelled(text: str) -> bytes:
    """One spelling for each run of octets, be it UTF-8 or GBK. It holds no bare `*` or `$`."""
    return _ESCAPE_OR_SPECIAL.sub(_spell, text.encode(errors="surrogateescape"))


def _spellings(pattern: str) -> list[bytes]:
    """In a query, `/` and `%2F` are the same."""
    anchor = b"$" if pattern.endswith("$") else b""
    spelled = b"*".join(map(_spelled, pattern.removesuffix("$").split("*"))) + anchor
    path, mark, query = spelled.partition(b"?")
    queries = query.replace(b"%2F", b"/"), query, query.replace(b"/", b"%2F")
    return [path + mark + each for each in dict.fromkeys(queries)]


class _Rule(NamedTuple):
    """Of those that match, the greatest wins."""

    octets: int
    allows: bool
    after_wildcards: list[bytes]

    def matches_from(self, target: bytes, at: int) -> bool:
        for part in self.after_wildcards:  # A regular expression could backtrack for hours.
            if (at := target.find(part, at)) < 0:
                return False
            at += len(part)
        return True


class PathRules:
    """One group's rules. The longest match wins, and of two as long, Allow."""

    def __init__(self, rules: Iterable[tuple[str, bool]] = ()) -> None:
        """Each is a pattern, and whether it allows."""
        self._by_start: dict[bytes, list[_Rule]] = {}
        for pattern, allows in rules:
            spellings = _spellings(pattern)
            for start, *rest in (each.split(b"*") for each in spellings):
                self._by_start.setdefault(start, []).append(_Rule(len(spellings[0]), allows, rest))
        self._lengths = set(map(len, self._by_start))

    def allow(self, url: str) -> bool:
        if not self._by_start or (path := url.split("/", 3)[-1]) == "robots.txt":
            return True
        target = b"/%b$" % _spelled(path)  # So a pattern's final `$` matches as any octet does.
        matching = [
            rule
            for length in self._lengths
            for rule in self._by_start.get(target[:length], ())
            if rule.matches_from(target, length)
        ]
        return not matching or max(matching).allows
