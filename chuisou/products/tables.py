"""Entries from tables.

Every table is read as a header above a line for each product. One with a column for each model is
first turned on its side, and a table of labels and values is such a one with a single column.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from chuisou.extract.blocks import Cell, Table
from chuisou.products.attributes import TEXT
from chuisou.products.entries import Entry, is_evidence
from chuisou.products.grids import (
    BLANK,
    Grid,
    Look,
    cells_of,
    grid_of,
    header_depth,
    is_aside,
    is_title,
    look_of,
    parts,
    turned,
)
from chuisou.products.labels import LONGEST_LABEL, Label, Role, read_label
from chuisou.products.names import LONGEST_NAME, looks_like_model, model_in, name_in
from chuisou.products.records import Spec
from chuisou.products.units import NO_UNIT, Unit
from chuisou.products.values import specs_of

_LINES_SAMPLED = 30
_MOST_FIELDS = 500
_LONGEST_GROUP = 6
_CODES = (Role.CODE, Role.MODEL)
_VALUED = (Role.SPEC, *_CODES)
_EITHER_WAY = (Role.CORNER, Role.UNIT, Role.ASIDE)
_DECIMAL_COMMA = re.compile(r"\d+,\d")
_GENERIC = re.compile("[参參][数數]|[规規]格|尺寸|性能|指[标標]|[数數][据據]|其[他它]|基本|[:：]")
_EXTREME = re.compile(
    "(?i)最[大小高低]值?|典型值?|m(?:in|ax)\\.?|typ\\.?|标准|标配|选配|可选|公制|英制"
)


class _Reading(NamedTuple):
    """One way round."""

    header: Grid
    body: Grid
    labels: list[Label]
    score: float
    """The share of its labels that look like labels."""


class TableReader:
    """Reads a document's tables in order, since one may go on under the header of the last."""

    def __init__(self) -> None:
        self._header: Grid = []

    def forget_header(self) -> None:
        self._header = []

    def read(self, table: Table, unit: Unit) -> Iterator[Entry]:
        """`unit` is what the text above says that its lengths are in."""
        has_commas = any(_DECIMAL_COMMA.fullmatch(cell.text) for cell in table.cells[:2000])
        for part in parts(grid_of(table)):
            titles = list(takewhile(is_title, part))
            if len(grid := part[len(titles) :]) and len(grid[0]) > 1:
                caption = next(filter(None, (name_in(row[0].text) for row in titles)), "")
                for entry in list(_entries(self._best_reading(grid), unit, has_commas)):
                    entry.caption = entry.caption or caption
                    yield entry

    def _best_reading(self, grid: Grid) -> _Reading:
        across, down = _read(grid), _read(turned(grid))
        has_labels = across.score >= 0.5 or any(label.is_attribute for label in down.labels)
        if not has_labels and self._goes_on(grid):
            return _read([*self._header, *grid])
        self._header = across.header if across.score > down.score else []
        return across if across.score > down.score else down

    def _goes_on(self, grid: Grid) -> bool:
        return bool(self._header) and len(self._header[0]) == len(grid[0])


def _read(grid: Grid) -> _Reading:
    if len(grid[0]) > _MOST_FIELDS:
        return _Reading([], [], [], 0)
    if len(grid) <= _MOST_FIELDS:
        grid = [line for line in grid if not is_aside(line)] or grid
    depth = header_depth(grid)
    header, body = grid[:depth], grid[depth:]
    below = set(body[0] if body else ())  # A cell that reaches the values is no label.
    fields = [[cell for cell in cells_of(it) if cell not in below] for it in turned(header)]
    labels = _labels(fields, header, body) if depth else []
    named = {
        cells[-1]: (cells, label) for cells, label in zip(fields, labels, strict=False) if cells
    }
    merits = [_merit(cells) for cells, label in named.values() if label.role not in _EITHER_WAY]
    # Values do not start with labels. A header alone may have its rows in the next table.
    firsts = [
        read_label(line[0].text[:LONGEST_LABEL]).is_attribute for line in body[:_LINES_SAMPLED]
    ]
    score = sum(merits) / (len(merits) + 0.5) - sum(firsts) / (2 * len(firsts) + 1)
    return _Reading(header, body, labels, score if body or len(named) > 2 else 0)


def _merit(cells: list[Cell]) -> float:
    kinds = {look_of(cell.text) for cell in cells}
    return 1 if Look.LABEL in kinds else 0.8 * (Look.SYMBOL in kinds)


def _labels(fields: list[list[Cell]], header: Grid, body: Grid) -> list[Label]:
    """A blank label is the one before it. A title, such as 发动机, heads those after it."""
    labels: list[Label] = []
    group: list[str] = []
    for at, cells in enumerate(fields):
        texts = [cell.text for cell in cells]
        if is_title(whole := [line[at] for line in (*header, *body[:_LINES_SAMPLED])]) and body:
            title = whole[0].text
            group = [title] * (len(title) <= _LONGEST_GROUP and not _GENERIC.search(title))
            labels.append(Label("", Role.ASIDE))
        elif any(len(text) > LONGEST_LABEL for text in texts):
            labels.append(Label("", Role.ASIDE))
        elif cells:
            labels.append(read_label(*group, *texts))
        else:
            is_spec = labels and labels[-1].role is Role.SPEC and labels[-1].name
            labels.append(labels[-1] if is_spec else Label("", Role.CORNER))
    return labels


def _model_field(labels: list[Label], body: Grid) -> int | None:
    """The one labelled so, or else an early one of codes with a vaguer label or none."""
    sample = [line for line in body[:_LINES_SAMPLED] if not is_title(line)]
    merits = {}
    for at, label in enumerate(labels):
        is_first = all(each.role is Role.ASIDE for each in labels[:at])
        is_early_corner = label.role is Role.CORNER and at < 3
        if label.role in _CODES or is_early_corner or (is_first and label.role is Role.SPEC):
            texts = [cell.text for cell in cells_of([line[at] for line in sample])]
            merits[at] = _merit_as_models(label.role, texts, len(sample), is_early=at < 2)
    best = max(merits, key=merits.__getitem__, default=None)
    return best if any(merits.values()) else None


def _merit_as_models(role: Role, texts: list[str], lines: int, *, is_early: bool) -> float:
    """0 if they cannot be model numbers. The vaguer their label, the more they must look it."""
    if all(text.isdecimal() and len(text) < 3 for text in texts):  # Serial numbers.
        return 0
    kinds, variety = list(map(look_of, texts)), len(set(texts)) / lines
    codes = sum(
        looks_like_model(text) and (kind is not Look.NUMBER or role is not Role.SPEC)
        for text, kind in zip(texts, kinds, strict=True)
    ) / len(texts)
    if role is Role.MODEL:
        return 3 * (kinds[0] is not Look.LABEL) + codes + variety
    if role is Role.SPEC:
        return (1 + variety) / 2 if codes >= 0.8 and len(set(texts)) > 1 else 0
    if lines == 1:
        return codes if is_early and kinds[0] is Look.TEXT else 0
    are_names = is_early and len(texts) > 1 and Look.LABEL not in kinds  # 标准型 and 加长型.
    return 1 + codes + variety if codes >= 0.5 or are_names else 0


def _entries(reading: _Reading, unit: Unit, has_commas: bool) -> Iterator[Entry]:
    _, body, labels, score = reading
    roles = [label.role for label in labels]
    at_model = _model_field(labels, body)
    at_name = roles.index(Role.NAME) if Role.NAME in roles else None
    if score < 0.25 or 2 * roles.count(Role.FOREIGN) > len(roles):
        return
    has_several = sum(label.is_attribute or label.is_symbol for label in labels) > 1
    is_drawing = Role.MODEL in roles or any(label.is_attribute for label in labels)
    fields = [
        (at, _with_unit(label, unit))
        for at, label in enumerate(labels)
        if label.name and label.role in _VALUED and at != at_model
    ]
    lines = [line for line in body if not is_title(line)]
    is_one = len(lines) == 1 or all(_EXTREME.fullmatch(line[0].text) for line in lines)
    if not (is_one or has_several or at_model is not None or at_name is not None):
        return  # Such as a chart of one product's output against its input.
    entry, caption, previous = None, "", [BLANK] * len(labels)
    for line in body:
        if is_title(line):
            caption = name_in(line[0].text)
            continue
        model = "" if at_model is None or (is_one and len(lines) > 1) else line[at_model].text
        name = "" if at_name is None else line[at_name].text
        if name and read_label(name[:LONGEST_LABEL]).role is Role.CORNER:
            name = ""
        elif not model and name == model_in(name):
            model, name = name, ""
        key = 0 if at_model is None else at_model
        is_same = (
            is_one or line[key] is previous[key] or (at_model is not None and not (model or name))
        )
        is_same = is_same and (at_name is None or line[at_name] in (previous[at_name], BLANK))
        if entry is None or not is_same:
            entry = Entry(_short(model), _short(name), [], not is_one, caption=caption)
            if model and at_model is not None:
                entry.specs += _rating(labels[at_model], model)
            yield entry
        for at, label in fields:
            if (text := line[at].text) and not (is_same and text == previous[at].text):
                specs = specs_of(label, text, has_decimal_commas=has_commas)
                entry.specs += specs
                if specs and specs[0].is_numeric:
                    entry.evidence += is_evidence(label, specs[0]) or (
                        is_drawing and label.is_symbol
                    )
        previous = list(line)


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_NAME and any(map(str.isalnum, text)) else ""


def _rating(label: Label, model: str) -> list[Spec]:
    """A drive may have no other model number than 7.5kW."""
    if not model[0].isdigit() and model[0] not in "DΦφ":
        return []
    specs = specs_of(label, model)
    is_rating = all(spec.is_numeric for spec in specs) and (
        label.units or all(len(spec.unit) > 1 for spec in specs)
    )
    return specs if is_rating else []


def _with_unit(label: Label, unit: Unit) -> Label:
    if label.role is Role.MODEL or label.name.endswith(("号", "码")):
        return label._replace(usual=TEXT)
    is_length = label.usual.dimension == "length" or label.is_symbol
    return (
        label._replace(units=(unit,))
        if is_length and unit != NO_UNIT and not label.units
        else label
    )
