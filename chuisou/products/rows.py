"""From the lines under a header to entries: which is the model, and which lines are one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from chuisou.products.attributes import TEXT, built_in
from chuisou.products.entries import Entry, is_evidence
from chuisou.products.grids import (
    BLANK,
    LINES_SAMPLED,
    Grid,
    Line,
    Look,
    cells_of,
    is_title,
    look_of,
)
from chuisou.products.labels import LONGEST_LABEL, Label, Role, read_label
from chuisou.products.lines import specs_in
from chuisou.products.names import LONGEST_NAME, looks_like_model, model_in, name_in
from chuisou.products.records import MOST_ROWS, Spec
from chuisou.products.units import NO_UNIT, Unit
from chuisou.products.values import quantities_of, specs_of

_CODES = (Role.CODE, Role.MODEL)
_OF_ONE_PRODUCT = re.compile(
    r"(?i)最[大小高低]值?|典型值?|m(?:in|ax)\.?|typ\.?|标准|标配|选配|可选|公制|英制"
)
_NOMINAL_SIZE = re.compile(r"DN ?\d+")
_PARTS = re.compile("零?部件|零件[名号]")


class _Rows:
    """Which of one product's rows in a table have each value."""

    def __init__(self) -> None:
        self.bits: dict[str, int] = {}
        self._count = 0

    def add(self, specs: Iterable[Spec]) -> None:
        for key in (spec.key for spec in specs):
            self.bits[key] = self.bits.get(key, 0) | 1 << self._count % MOST_ROWS
        self._count += 1


class Fields:
    """What each place in a table's lines holds."""

    def __init__(
        self, labels: list[Label], body: Grid, units: Sequence[Unit], has_commas: bool
    ) -> None:
        """`units` are those of the lengths, weights and prices which state none."""
        self._labels, self._body, self._has_commas = labels, body, has_commas
        roles = [label.role for label in labels]
        self._model = _model_field(labels, body)
        self._name = roles.index(Role.NAME) if Role.NAME in roles else None
        self._size = next((at for at, it in enumerate(labels[:4]) if _is_nominal_size(it)), None)
        self._values = [
            (at, _with_unit(label, units))
            for at, label in enumerate(labels)
            if label.name and label.role in (Role.SPEC, *_CODES) and at != self._model
        ]
        is_priced = any(label.is_price for label in labels)
        self._descriptions = [
            at
            for at, label in enumerate(labels)
            if is_priced and not label.is_attribute and at not in (self._model, self._name)
        ]
        """A quotation may give all of an item's specifications in one cell."""
        self._is_drawing = any(label.is_attribute or label.role in _CODES for label in labels)

    def entries(self) -> Iterator[Entry]:
        """Each is complete only when the next is given."""
        lines = [line for line in self._body if not is_title(line)]
        is_one = len(lines) == 1 or all(_says_no_model(line[0].text) for line in lines)
        if not self._is_of_products(is_one=is_one):
            return
        entry, caption, previous = None, "", [BLANK] * len(self._labels)
        rows, held = dict[tuple[str, ...], _Rows](), dict[int, list[Spec]]()
        for line in self._body:
            if is_title(line):
                caption = name_in(line[0].text)
                continue
            if entry is None or not (is_one or self._goes_on(line, previous)):
                entry = self._started(line, is_named=not is_one or len(lines) == 1)
                entry.caption, entry.is_one_of_several = caption, not is_one
                entry.variant = "" if is_one else self._variant(line)
                previous, held = [BLANK] * len(line), {}
                own = rows.setdefault((entry.model, entry.name, entry.variant), _Rows())
                entry.rows = own.bits
                yield entry
            held |= self._add_values(entry, line, previous)  # A blank cell repeats the one above.
            own.add(() if is_one else chain.from_iterable(held.values()))
            previous = list(line)

    def _is_of_products(self, *, is_one: bool) -> bool:
        """And not of one product's parts or materials, or a chart of its output."""
        labels = self._labels
        first = next((label for label in labels if label.role is not Role.ASIDE), Label(""))
        is_priced = any(label.is_price for label in labels)
        is_chart = not is_one and first.role is Role.SPEC
        is_of_materials = is_chart and built_in().parse(first.name).key[0] in ("材质", "类型")
        is_of_parts = bool(_PARTS.match(first.name)) or is_of_materials
        if is_of_parts and not (is_priced or any(label.role is Role.MODEL for label in labels)):
            return False
        is_named = (self._model, self._name) != (None, None)
        return is_one or is_named or sum(it.is_attribute or it.is_symbol for it in labels) > 1

    def _goes_on(self, line: Line, previous: Line) -> bool:
        """The cells that tell products apart are blank, or span both lines."""
        keys = [at for at in (self._model, self._name, self._size) if at is not None]
        return (
            all(line[at] in (previous[at], BLANK) for at in keys)
            if keys
            else line[0] is previous[0]
        )

    def _started(self, line: Line, *, is_named: bool) -> Entry:
        model, name = (_text(line, at) * is_named for at in (self._model, self._name))
        if name and read_label(name).role is Role.CORNER:
            name = ""
        elif not model and name == model_in(name):
            model, name = name, ""
        entry = Entry(model, name)
        if _NOMINAL_SIZE.fullmatch(size := _text(line, self._size)) and is_named:
            entry.size = size
        if model and self._model is not None:
            entry.specs += _rating(self._labels[self._model], model)
        return entry

    def _variant(self, line: Line) -> str:
        """The same in each table that describes this product, so that they can be joined."""
        model, size = _text(line, self._model), _text(line, self._size)
        if model or _text(line, self._name):
            return size if self._sizes[model] > 1 else ""
        at = self._size or 0
        if self._firsts[line[at].text] > 1:
            return "\t".join(cell.text for cell in line)
        return f"{built_in().parse(self._labels[at].name).key} {line[at].text}"

    @cached_property
    def _sizes(self) -> Counter[str]:
        pairs = {(_text(line, self._model), _text(line, self._size)) for line in self._body}
        return Counter(model for model, _ in pairs)

    @cached_property
    def _firsts(self) -> Counter[str]:
        return Counter(cell.text for cell in {line[self._size or 0] for line in self._body})

    def _add_values(self, entry: Entry, line: Line, previous: Line) -> dict[int, list[Spec]]:
        """Returns the new ones, by their place."""
        added = {at: specs for at in self._descriptions if (specs := specs_in(line[at].text))}
        entry.specs += chain.from_iterable(added.values())
        for at, label in self._values:
            if (text := line[at].text) and text != previous[at].text and at not in added:
                specs = specs_of(label, text, has_decimal_commas=self._has_commas)
                entry.specs += specs
                added[at] = specs
                if specs and specs[0].is_numeric:
                    is_drawn = self._is_drawing and label.is_symbol
                    entry.evidence += is_drawn or is_evidence(label, specs[0])
        return added


def _text(line: Line, at: int | None) -> str:
    text = "" if at is None else line[at].text
    return text if len(text) <= LONGEST_NAME and any(map(str.isalnum, text)) else ""


def _says_no_model(heading: str) -> bool:
    is_corner = heading and read_label(heading[:LONGEST_LABEL]).role is Role.CORNER
    return bool(is_corner or _OF_ONE_PRODUCT.fullmatch(heading))


def _is_nominal_size(label: Label) -> bool:
    return built_in().parse(label.name).key == ("通径", "")


def _rating(label: Label, model: str) -> list[Spec]:
    """A drive may have no other model number than 7.5kW."""
    if not model[0].isdigit() and model[0] not in "DΦφ":
        return []
    specs = specs_of(label._replace(usual=NO_UNIT), model)
    is_measured = label.units or all(len(spec.unit) > 1 for spec in specs)
    return specs if is_measured and all(spec.is_numeric for spec in specs) else []


def _with_unit(label: Label, units: Sequence[Unit]) -> Label:
    if label.role is Role.MODEL:
        return label._replace(usual=TEXT)
    if label.units or not units:
        return label
    group = built_in().parse(label.name.partition(" ")[0]).usual_unit  # The 重量 of 重量 法兰式.
    own = "length" if label.is_symbol else label.usual.dimension
    dimension = "mass" if group.dimension == "mass" else own or group.dimension
    return label._replace(
        units=tuple(unit for unit in units if unit.dimension.partition(" in ")[0] == dimension)
    )


def _model_field(labels: list[Label], body: Grid) -> int | None:
    """The one labelled so, or else an early one of codes with a vaguer label or none."""
    sample = [line for line in body[:LINES_SAMPLED] if not is_title(line)]
    merits = {}
    for at, label in enumerate(labels):
        is_first = all(each.role is Role.ASIDE for each in labels[:at])
        is_early_corner = label.role is Role.CORNER and at < 3
        if label.role in _CODES or is_early_corner or (is_first and label.role is Role.SPEC):
            texts = [cell.text for cell in cells_of([line[at] for line in sample])]
            is_late = any(each.units for each in labels[:at])
            if is_late and len(set(texts)) < len(sample):  # That of a part, such as the motor.
                continue
            merits[at] = _merit_as_models(label.role, texts, len(sample), is_early=at < 2)
    best = max(merits, key=merits.__getitem__, default=None)
    return best if any(merits.values()) else None


def _is_measure(text: str) -> bool:
    """Other than a size, which may well name a model."""
    found = quantities_of(text)
    return bool(found) and len(found[0].unit.symbol) > 1 and found[0].unit.dimension != "length"


def _merit_as_models(role: Role, texts: list[str], lines: int, *, is_early: bool) -> float:
    """0 if they cannot be model numbers. The vaguer their label, the more they must look it."""
    if all(text.isdecimal() and len(text) < 3 for text in texts):  # Serial numbers.
        return 0
    if role is not Role.MODEL and 2 * sum(map(_is_measure, texts)) >= len(texts):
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
