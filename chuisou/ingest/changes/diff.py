"""The lines in which two texts of a page differ. Moving or reflowing a line is no difference."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, product

from chuisou.extract.blocks import Paragraph, Table, unpack
from chuisou.ingest.changes.alignment import between, matches
from chuisou.ingest.changes.edits import Edit, edits_between, shape_of
from chuisou.store import Body

_LABEL = re.compile(r"[^：:。，\t]{1,12}[：:]")
_LEAST_LIKENESS = 0.5
_MOST_COMPARISONS = 2_500
_SHORTEST_REFLOWED, _MOST_REFLOWED = 4, 2_000


@dataclass
class Line:
    """A page's title, a paragraph, or a table's row."""

    text: str
    is_own: bool = True
    """It is part of the page's own text."""
    is_aside: bool = False
    is_link: bool = False
    header: Sequence[str] = ()
    """The first row of its table."""

    @cached_property
    def key(self) -> str:
        return "".join(self.text.split())

    @cached_property
    def shape(self) -> str:
        return shape_of(self.text)

    @cached_property
    def label(self) -> str:
        """With its colon. Empty if it starts with none."""
        return found[0] if (found := _LABEL.match(self.shape)) else ""


@dataclass
class Pair:
    """A line that was edited."""

    old: Line
    new: Line

    @cached_property
    def edits(self) -> list[Edit]:
        return edits_between(self.old.text, self.new.text, self.new.header)

    @property
    def is_reworded(self) -> bool:
        return self.old.shape != self.new.shape


@dataclass
class Hunk:
    """What differs between two lines that are the same."""

    above: Line
    below: Line
    pairs: list[Pair] = field(default_factory=list)
    removed: list[Line] = field(default_factory=list)
    added: list[Line] = field(default_factory=list)
    is_title: bool = False
    place: range = range(0)
    """Among the earlier lines."""

    @property
    def unpaired(self) -> list[Line]:
        return self.removed + self.added

    @property
    def lines(self) -> list[Line]:
        return [*self.unpaired, *(it for p in self.pairs for it in (p.old, p.new))]

    def join(self, later: "Hunk") -> None:
        self.below, self.place = later.below, range(self.place.start, later.place.stop)
        self.pairs += later.pairs
        self.removed += later.removed
        self.added += later.added


def lines_of(body: Body, shown: bytes = b"") -> list[Line]:
    """With the boilerplate, since the reader may set other lines aside the next time.

    `shown` is that of the page's own text.
    """
    lines = [Line(body.title)]
    blocks = unpack(body.blocks) or [Paragraph(line) for line in body.text.split("\n")]
    for at, block in enumerate(blocks):
        is_aside = isinstance(block, Paragraph) and block.is_aside
        is_link = isinstance(block, Paragraph) and block.is_link
        header = block.grid()[0] if isinstance(block, Table) and block.cells else ()
        is_own = bool(shown[at]) if shown else not is_aside
        texts = filter(str.strip, block.text.split("\n"))
        lines += (Line(text, is_own, is_aside, is_link, header) for text in texts)
    return lines


def hunks(old: Sequence[Line], new: Sequence[Line]) -> list[Hunk]:
    """Both start with their title, which is a hunk of its own."""
    before, after, edge = _Text(old[1:]), _Text(new[1:]), Line("")
    found = [Hunk(edge, edge, [Pair(old[0], new[0])], is_title=True)] * (old[0].key != new[0].key)
    same = matches(before.keys, after.keys)
    for gone, come in between(same, len(before.keys), len(after.keys)):
        hunk = Hunk(
            old[gone.start] if gone.start else edge,
            old[gone.stop + 1] if gone.stop < len(before.keys) else edge,
            place=range(gone.start + 1, gone.stop + 1),
        )
        # A line that each text has as often has only moved.
        removed, added = (
            [it for it in lines if before.counts[it.key] != after.counts[it.key]]
            for lines in (old[gone.start + 1 : gone.stop + 1], new[come.start + 1 : come.stop + 1])
        )
        paired = list(_paired(removed, added))
        for pair in (Pair(removed[i], added[j]) for i, j in paired):
            if not (pair.is_reworded and after.says(pair.old) and before.says(pair.new)):
                hunk.pairs.append(pair)
        left, right = {i for i, _ in paired}, {j for _, j in paired}
        hunk.removed = [it for i, it in enumerate(removed) if not (i in left or after.says(it))]
        hunk.added = [it for j, it in enumerate(added) if not (j in right or before.says(it))]
        found += [hunk] * bool(hunk.lines)
    return found


class _Text:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.keys = [line.key for line in lines]
        self.counts = Counter(self.keys)
        self._searches_left = _MOST_REFLOWED

    @cached_property
    def _whole(self) -> str:
        return "".join(self.keys)

    def says(self, line: Line) -> bool:
        """In one line, or in part of one, or across several."""
        if line.key in self.counts or not any(map(str.isalnum, line.key)):
            return True
        self._searches_left -= 1  # Each reads the whole text.
        is_worth_it = self._searches_left >= 0 and len(line.key) >= _SHORTEST_REFLOWED
        return is_worth_it and line.key in self._whole


def _paired(old: Sequence[Line], new: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """Rows by their first cell, and then each line with the one that is most like it."""
    rows = matches(list(map(_row_name, old)), list(map(_row_name, new)))
    yield from rows
    for left, right in between(rows, len(old), len(new)):
        is_small = len(left) * len(right) <= _MOST_COMPARISONS
        candidates = product(left, right) if is_small else zip(left, right, strict=False)
        grams = {i: _bigrams(old[i].key) for i in left}, {j: _bigrams(new[j].key) for j in right}
        ranked = sorted(
            (-_likeness(old[i], new[j], grams[0][i], grams[1][j]), abs(i - j), i, j)
            for i, j in candidates
        )
        free = set(left), set(right)
        chosen = []
        for unlikeness, _, i, j in ranked:
            if -unlikeness >= _LEAST_LIKENESS and i in free[0] and j in free[1]:
                free[0].remove(i)
                free[1].remove(j)
                chosen.append((i, j))
        yield from sorted(chosen)


def _row_name(line: Line) -> object:
    """Any other line gets a name that none shares."""
    name, tab, _ = line.text.partition("\t")
    return name if tab and name else object()


def _bigrams(text: str) -> set[tuple[str, str]]:
    return set(pairwise(f"\n{text}\n"))


def _likeness(
    old: Line, new: Line, left: set[tuple[str, str]], right: set[tuple[str, str]]
) -> float:
    """Dice's coefficient. Lines of one shape, or with one label, or one within the other, pass."""
    dice = 2 * len(left & right) / (len(left) + len(right))
    is_akin = (
        old.shape == new.shape
        or old.label == new.label != ""
        or new.key.startswith(old.key)
        or old.key.startswith(new.key)
    )
    return max(dice, _LEAST_LIKENESS + dice / 2 if is_akin else 0)
