"""Learning which of a host's pages need a browser, from a sample of them.

Crawlee learns this for each type of page. Here a page's type is its gaps: the places that a script
may fill. One rendering tests all the gaps of its page.
"""

import re

from msgspec import Struct, msgpack

from chuisou.extract import Document, Link
from chuisou.extract.blocks import Paragraph
from chuisou.urls import host_of

FREE_SAMPLES = 5
"""How many of a host's samples may gain nothing, before its pages must earn more."""

_SUGGESTS_CONTENT = re.compile(
    r"(?i)^(?:template|placeholder|routes|request |tbody|main|table#)|#(?:app|root|__\w+)$"
    r"|[#.].*(?:list|table|grid|item|data|spec|param|prod|goods|detail|content)"
)
_CREDIT = 5  # A gap that was filled has its pages rendered, until so many in a row gain nothing.
_FIRST_RECHECK, _BACKOFF, _LONGEST_WAIT = 50, 4, 1000  # In pages.
_FREE_SCRIPTS, _PAGES_PER_SCRIPT = 3, 4
_PAGES_PER_MISS = 100
_MOST_GAPS = 300
_LEAST_LETTERS, _LEAST_LINKS = 40, 3  # More than a clock or a visit counter has.
_LEAST_LETTERS_IF_EXPECTED = 6
_MOST_REMEMBERED = 20_000


def is_sampled_at_once(gap: str, scripts: int) -> bool:
    return not _first_wait(gap, scripts)


def _suggests_content(gap: str) -> bool:
    return bool(_SUGGESTS_CONTENT.search(gap))


def has_gained(served: Document, rendered: Document, host: str) -> bool:
    return _is_gain(served, rendered, _added(served, rendered, host))


def _added(served: Document, rendered: Document, host: str) -> set[str | Link]:
    """The lines, and the links within the host, that only the rendered page has."""
    lines = {block.text for block in served.blocks if isinstance(block, Paragraph)}
    urls = {link.url for link in rendered.links} - {link.url for link in served.links}
    return {
        *set(rendered.text.split("\n")).difference(lines, served.text.split("\n")),
        *(Link(url) for url in urls if host_of(url) == host),
    }


def _is_gain(served: Document, rendered: Document, news: set[str | Link]) -> bool:
    """Where a page was expected to get content, a little is enough."""
    lines = [each for each in news if isinstance(each, str)]
    links, letters = len(news) - len(lines), sum(map(str.isalpha, "".join(lines)))
    if {*served.gaps} - {*rendered.gaps} and any(map(_suggests_content, served.gaps)):
        return bool(links) or letters >= _LEAST_LETTERS_IF_EXPECTED or _has_table(lines)
    return links >= _LEAST_LINKS or letters >= _LEAST_LETTERS or _has_table(lines)


def _has_table(lines: list[str]) -> bool:
    return any("\t" in line for line in lines)


class _Gap(Struct, array_like=True):
    wait: int
    """How many of its pages go unrendered before the next sample."""
    passed: int = 0
    misses: int = 0
    """Renderings in a row that gained nothing."""
    credit: int = 0

    @property
    def is_due(self) -> bool:
        return self.passed >= self.wait


class _Record(Struct, array_like=True):
    gaps: dict[str, _Gap] = {}
    pages: int = 0
    misses: int = 0
    """Samples that gained nothing."""


class Sampler:
    """One host's record. Ask `wants` of each page, and then call `skip` or `learn`."""

    def __init__(self, stored: bytes | None = None) -> None:
        self._record = msgpack.decode(stored, type=_Record) if stored else _Record()
        self._seen: set[int] = set()

    def pack(self) -> bytes:
        return msgpack.encode(self._record)

    @property
    def renders_any(self) -> bool:
        return any(gap.credit for gap in self._record.gaps.values())

    def wants(self, page: Document) -> bool:
        record, gaps = self._record, self._gaps(page).values()
        may_sample = record.misses < FREE_SAMPLES + record.pages // _PAGES_PER_MISS
        return any(gap.credit or (may_sample and gap.is_due) for gap in gaps)

    def skip(self, page: Document) -> None:
        self._record.pages += 1
        for gap in self._gaps(page).values():
            gap.passed += 1

    def learn(
        self, served: Document, rendered: Document, host: str, *, has_asked_for_data: bool
    ) -> set[str]:
        """Returns the gaps that seem to have been filled."""
        gaps, news = self._gaps(served), _added(served, rendered, host)
        self._record.pages += 1
        # A menu that a script writes into every page is a gain only once.
        unseen = {each for each in news if hash(each) not in self._seen}
        if len(self._seen) < _MOST_REMEMBERED:
            self._seen.update(map(hash, news))
        if _is_gain(served, rendered, unseen):
            return _credit(gaps, rendered)
        self._record.misses += not any(gap.credit for gap in gaps.values())
        for name, gap in gaps.items():
            # This page may just have had no table, where the next one has.
            soonest = 1 if has_asked_for_data and _suggests_content(name) else _FIRST_RECHECK
            gap.wait = min(max(gap.wait, _BACKOFF * gap.passed, soonest), _LONGEST_WAIT)
            gap.passed, gap.misses, gap.credit = 0, gap.misses + 1, max(gap.credit - 1, 0)
        return set()

    def _gaps(self, page: Document) -> dict[str, _Gap]:
        known = self._record.gaps
        for name in page.gaps:
            if name not in known and len(known) < _MOST_GAPS:
                known[name] = _Gap(_first_wait(name, page.scripts))
        return {name: known[name] for name in page.gaps if name in known}


def _credit(gaps: dict[str, _Gap], rendered: Document) -> set[str]:
    """It goes to the gaps that closed or hold a request, and among them to the best record."""
    likely = [name for name in gaps if name not in rendered.gaps or name.startswith("request")]
    likely = likely or list(filter(_suggests_content, gaps)) or list(gaps)
    fewest = min((gaps[name].misses for name in likely), default=0)
    credited = {name for name in likely if gaps[name].misses == fewest}
    for name, gap in gaps.items():
        gap.passed = 0
        if name in credited:
            gap.wait, gap.misses, gap.credit = 1, 0, _CREDIT
    return credited


def _first_wait(gap: str, scripts: int) -> int:
    """Each script costs the host a turn, so a weak sign waits until many pages have shown it."""
    if _suggests_content(gap):
        return 0
    cost = _PAGES_PER_SCRIPT * max(scripts - _FREE_SCRIPTS, 0)
    return cost if "#" in gap or gap.startswith(("ul", "table")) else cost + _FIRST_RECHECK
