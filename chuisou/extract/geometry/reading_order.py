"""Reading order by recursive XY cut: down through sections, and across through their columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import TypeAlias

from chuisou.extract.geometry.alignment import (
    aligned_table,
    heads_columns,
    is_drawn_by_rows,
    is_tabular,
)
from chuisou.extract.geometry.lines import line_of, rows_of
from chuisou.extract.geometry.projection import Span, bands_of, columns_of, overlapped, spans_of
from chuisou.extract.geometry.rulings import Ruling
from chuisou.extract.geometry.words import PlacedTable, Region, Word

_Part: TypeAlias = Word | PlacedTable

_DEEPEST_CUT = 12
_SECTION_GAP = 3.2  # In ems.
_WIDE_COLUMN = 14
_PUNCTUATION = re.compile("[，。；]|[a-z][,.](?: |$)")


def reading_order(
    parts: Sequence[_Part], rulings: list[Ruling], depth: int = 0
) -> Iterator[Region]:
    """Phrases come out as whole lines, or in the tables that they make."""
    if not parts:
        return
    sections = _sections(parts)
    pieces = _drawn_in_turn(sections) or _side_by_side(parts) or sections
    if len(pieces) == 1 or depth == _DEEPEST_CUT:
        yield list(_top_down(parts, rulings))
    else:
        for piece in pieces:
            yield from reading_order(piece, rulings, depth + 1)


def _drawn_in_turn(sections: list[list[_Part]]) -> list[list[_Part]]:
    """Cuts where all that is above was drawn before all that is below, so no column goes on."""
    latest = accumulate((max(part.order for part in it) for it in sections), max)
    earliest = [*accumulate((min(part.order for part in it) for it in sections[:0:-1]), min)][::-1]
    cuts = [at for at, (a, b) in enumerate(zip(latest, earliest, strict=False), 1) if a < b]
    bounds = pairwise([0, *cuts, len(sections)]) if cuts else ()
    return [list(chain(*sections[start:end])) for start, end in bounds]


def _side_by_side(parts: Sequence[_Part]) -> list[list[_Part]]:
    """The two sides of a gutter that parts texts. None if the gutters are a table's."""
    columns = columns_of(parts)
    if not 1 < len(columns) < len(parts):  # One line may have gaps, but no columns.
        return []
    phrases, spans, bands = _phrases(parts), spans_of(parts), bands_of(parts)
    stands_alone = [len(_phrases(it)) < len(it) or _is_prose(_phrases(it)) for it in columns]
    gutters = range(1, len(columns))
    cuts = [at for at in gutters if stands_alone[at - 1] and stands_alone[at]]
    if not cuts and (len(phrases) < len(parts) or not is_drawn_by_rows(phrases)):
        cuts = [at for at in gutters if stands_alone[at - 1] or stands_alone[at]]
        if not cuts and not is_tabular(phrases) and any(len(spans_of(it)) > 1 for it in bands):
            cuts = list(gutters)
    if not cuts:
        return []
    cut = max(cuts, key=lambda at: spans[at][0] - spans[at - 1][1])
    left, right = list(chain(*columns[:cut])), list(chain(*columns[cut:]))
    # A short heading or a narrow table under the columns is no part of the first one.
    foot, last = max(part.bottom for part in right), max(part.order for part in right)
    after = [part for part in left if part.top > foot and part.order > last]
    left = [part for part in left if part.top <= foot or part.order < last]
    return list(filter(None, [left, right, after]))


def _phrases(parts: Sequence[_Part]) -> list[Word]:
    return [part for part in parts if isinstance(part, Word)]


def _is_prose(phrases: list[Word]) -> bool:
    """Whether most lines fill their column, and that is wide or holds sentences."""
    if len(phrases) < 3:
        return False
    left, right = min(it.left for it in phrases), max(it.right for it in phrases)
    full = [it for it in phrases if it.right - it.left > 0.8 * (right - left)]
    is_wide = right - left > _WIDE_COLUMN * phrases[0].size
    stops = sum(bool(_PUNCTUATION.search(it.text)) for it in full)
    return len(full) > 0.55 * len(phrases) and (is_wide or stops > 0.2 * len(full))


def _sections(parts: Sequence[_Part]) -> list[list[_Part]]:
    """Runs of bands that share their gutters."""
    sections: list[list[_Part]] = []
    spans: list[Span] = []
    bottom = 0.0
    for band in bands_of(parts):
        own, shared = spans_of(band), spans_of(band, spans)
        size = max((it.size for it in _phrases(band)), default=10)
        if len(own) > 1:  # A header may span some columns, but a line of text closes them all.
            added = sum(not overlapped(*span, spans) for span in own)
            goes_on = len(shared) > 1 and not (added and len(shared) - added < len(spans))
        else:
            goes_on = len(shared) >= len(spans)
        if sections and goes_on and band[0].top - bottom < _SECTION_GAP * size:
            sections[-1] += band
            spans = shared
        else:
            sections.append(band)
            spans = own
        bottom = max(part.bottom for part in band)
    return sections


def _top_down(parts: Sequence[_Part], rulings: list[Ruling]) -> Iterator[_Part]:
    bands: list[list[Word]] = []
    for band in bands_of(parts):
        if tables := [part for part in band if isinstance(part, PlacedTable)]:
            yield from _lines_and_table(bands, rulings)
            yield from tables
            bands = []
        if phrases := _phrases(band):
            bands.append(phrases)
    yield from _lines_and_table(bands, rulings)


def _lines_and_table(bands: list[list[Word]], rulings: list[Ruling]) -> Iterator[_Part]:
    """Lines above and below that have no gutter are a table's caption and notes."""
    divided = [at for at, band in enumerate(bands) if len(spans_of(band)) > 1]
    start, end = (divided[0], divided[-1] + 1) if divided else (0, 0)
    if start and heads_columns(bands[start - 1], bands[start], rulings):
        start -= 1
    if divided:  # Unless they are inset, as the last cell is when it wraps.
        margin = spans_of(bands[end - 1])[0][1]
        while end < len(bands) and _is_inset(bands[end][0], bands[end - 1][-1], margin):
            end += 1
    table = aligned_table(bands[start:end], rulings)
    yield from _lines(bands[:start])
    yield from [table] if table else _lines(bands[start:end])
    yield from _lines(bands[end:])


def _is_inset(phrase: Word, above: Word, margin: float) -> bool:
    return phrase.left > margin and phrase.top - above.bottom < phrase.size


def _lines(bands: list[list[Word]]) -> Iterator[Word]:
    return map(line_of, rows_of(phrase for band in bands for phrase in band))
