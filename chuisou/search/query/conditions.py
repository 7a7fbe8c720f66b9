"""Finding the conditions in a query, as people type them: 内径25, 5到10千瓦, 重量不超过2吨."""

import math
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from chuisou.products.attributes import TEXT, Fit
from chuisou.products.kinds import is_kind_of_product
from chuisou.products.names import names_a_thing
from chuisou.products.quantities import COMPARISON, Phrase, find_phrases
from chuisou.products.units import COUNT, NO_UNIT, Unit, as_meant, clean
from chuisou.search.products.spec_index import SpecIndex
from chuisou.search.query.syntax import parse
from chuisou.search.query.understanding import (
    Interpretation,
    SpecCondition,
    TextCondition,
    Understanding,
)
from chuisou.segmenter import Segmenter

ABOUT = 0.15
"""How far 左右 reaches, each way."""

_HIDDEN = "\0"  # In place of what holds no condition: quotes, exclusions, fields and alternatives.
_LINK = re.compile(r"[ :=]*(?:[要需]求?|必须|应)?[为是在有]?(?:达到?)?[ :=]*$")
_TOKEN = re.compile(r"(?:[a-zA-Z]+ ){0,2}[^ \0,;、。:=且]{1,30}$")
_TEXT_CONDITION = re.compile(r"(?<![^ ,;])([^ \0,;:=<>]{1,30})([:=])([^ \0,;=<>]+)")
_LOOSE_COMPARISON = re.compile(rf"(?:(?!最|约|大概|[a-z])(?:{COMPARISON}))[^ \0,;、。]*")
_JOINING = re.compile(r"^(?:的|[和且与]|并且|而且)|(?:[和且与]|并且|而且)$")
_NUMERAL = re.compile(
    "[一二两三四五六七八九十][零一二两三四五六七八九十百千]{0,7}?"
    "(?=吨|米|公斤|千瓦|千克|毫米|厘米|升|立方|马力|伏|兆帕)"
)
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_PLACES = {"十": 10, "百": 100, "千": 1000}
_DRIVE = ("电机", "马达", "发动机")


class Conditions(NamedTuple):
    words: str
    """The query without them."""
    numbers: list[SpecCondition]
    texts: list[TextCondition]
    understood: Understanding


def read_conditions(query: str, specs: SpecIndex, segmenter: Segmenter) -> Conditions:
    """The names that the workspace's products use help to part an attribute from the words."""
    return _Reader(query, specs, segmenter).read()


class _Reader:
    """Works on a clean spelling of the query, and knows where each character came from."""

    def __init__(self, query: str, specs: SpecIndex, segmenter: Segmenter) -> None:
        self._query, self._specs, self._segmenter = query, specs, segmenter
        self._parse = specs.attributes.parse
        pieces = _clean_pieces(query)
        self._text = "".join(pieces)
        self._origins = [at for at, piece in enumerate(pieces) for _ in piece] + [len(query)]
        self._taken: list[tuple[int, int, Interpretation]] = []

    def read(self) -> Conditions:
        texts = list(self._text_conditions())
        numbers, done = list[SpecCondition](), 0
        phrases = find_phrases(self._text)
        for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
            numbers += self._number(phrase, done, following.start if following else len(self._text))
            done = max(phrase.end, self._taken[-1][1] if self._taken else 0)
        for loose in _LOOSE_COMPARISON.finditer(self._text):
            name, start = self._attribute_before(0, loose.start(), NO_UNIT)
            if name or not loose[0][0].isalpha():
                self._take(start, loose.end(), Interpretation("", "", "unclear"))
        self._taken.sort(key=lambda taken: taken[0])
        words = self._words()
        return Conditions(
            words, numbers, texts, Understanding(words, [it for *_, it in self._taken])
        )

    def _text_conditions(self) -> Iterator[TextCondition]:
        for match in _TEXT_CONDITION.finditer(self._text):
            name, sign, value = match.groups()
            is_listed = self._parse(name).usual_unit == TEXT
            if is_listed or (
                sign == "=" and not self._parse(name).head and not find_phrases(value)
            ):
                self._take(*match.span(), Interpretation("", f"{name} = {value}"))
                yield TextCondition(name, value)

    def _number(self, phrase: Phrase, earliest: int, latest: int) -> list[SpecCondition]:
        unit, end = phrase.quantities[0].unit if phrase.quantities else NO_UNIT, phrase.end
        name, start = self._attribute_before(earliest, phrase.start, unit)
        if not name and phrase.has_unit:
            name, end = self._attribute_after(end, latest)
        if not name and self._text[start : start + 2].lower() == "dn":
            name = "DN"
        if not name and phrase.bound and unit == NO_UNIT:  # Nothing else could say what is meant.
            token = _TOKEN.search(self._text, earliest, start)
            name, start = (token[0], token.start()) if token else ("", start)
        if not (name or phrase.bound or unit not in (NO_UNIT, COUNT)):
            return []
        if not phrase.quantities or (not name and unit in (NO_UNIT, COUNT)):
            end += len(re.match(r"[!-~]*", self._text[end:latest])[0])  # type: ignore[index]
            self._take(start, end, Interpretation("", "", "unclear"))
            return []
        typed = self._typed(phrase.start, phrase.end)
        conditions = list(self._conditions(name, phrase, typed))
        is_stated = all(len(self._specs.stating(each)) for each in conditions)
        meaning = (" × " if phrase.is_size else ", ").join(
            each._replace(attribute=name * (at == 0)).meaning for at, each in enumerate(conditions)
        )
        self._take(start, end, Interpretation("", meaning, "" if is_stated else "unstated"))
        return conditions

    def _conditions(self, name: str, phrase: Phrase, typed: str) -> Iterator[SpecCondition]:
        """One for each side of a size, and one for each unit among alternatives."""
        ranges: dict[tuple[Unit, int], list[tuple[float, float]]] = {}
        for at, (low, high, unit) in enumerate(phrase.quantities):
            least, most = -math.inf if low is None else low, math.inf if high is None else high
            if phrase.bound == "about":
                least, most = (
                    round(least - abs(least) * ABOUT, 9),
                    round(most + abs(most) * ABOUT, 9),
                )
            ranges.setdefault((unit, at * phrase.is_size), []).append((least, most))
        for (unit, side), ends in ranges.items():
            is_strict = phrase.bound in ("below", "above")
            own = f"{name} {'长宽高'[side]}" if phrase.bound and len(ranges) == 3 and name else name
            unit = as_meant(unit, self._parse(name).usual_unit)
            condition = SpecCondition(own, tuple(ends), unit, is_strict, typed)
            if unit == NO_UNIT and not condition.is_point:
                condition = condition._replace(unit=self._specs.commonest_unit(name))
            yield condition

    def _attribute_before(self, earliest: int, end: int, unit: Unit) -> tuple[str, int]:
        """The longest run of words that some product has as an attribute, and where it starts."""
        before = _LINK.sub("", self._text[earliest:end], count=1)
        if not (token := _TOKEN.search(before[-80:])):
            return "", end
        name, head = token[0].lower(), self._parse(token[0]).head
        head = head if name.removesuffix("范围").endswith(head) else ""
        if "=" in self._text[earliest + len(before) : end] and self._specs.is_stated(
            name, unit, Fit.SAME
        ):
            return token[0], earliest + len(before) - len(name)  # It says where the name starts.
        words = self._segmenter.cut(name.removesuffix(head) if len(head) > 1 else name)
        sizes = accumulate(map(len, reversed(words)), initial=len(head) * (len(head) > 1))
        if self._parse(head).usual_unit == TEXT or (len(head) == 1 and words[-1:] != [head]):
            head = ""
        found = head
        for size in filter(None, sizes):
            start = earliest + len(before) - size
            if self._is_attribute(name[-size:], head, unit, self._text[:start] + self._text[end:]):
                found = name[-size:]
        found = found.strip()
        start = earliest + len(before) - len(found)
        return (self._text[start : start + len(found)], start) if found else ("", end)

    def _is_attribute(self, name: str, head: str, unit: Unit, elsewhere: str) -> bool:
        """In 水泵流量 the pump is what is wanted, unless the query names something else."""
        qualifier = name.removesuffix(head)
        if (len(name) < 2 and not head) or name[0] == " ":
            return False
        is_product = is_kind_of_product(qualifier) if head else names_a_thing(name)
        if is_product and not (head and qualifier in _DRIVE):
            names_another = any(map(names_a_thing, re.findall("[一-鿿]{2,}", elsewhere)))
            if not (names_another and (head or name.endswith(_DRIVE))):
                return False
        return self._specs.is_stated(name, unit, Fit.PART if head else Fit.SAME)

    def _attribute_after(self, start: int, latest: int) -> tuple[str, int]:
        """As in 2米宽, unless it belongs to the next number."""
        words = self._segmenter.cut(self._text[start:latest].removeprefix("的")[:12])
        name = words[0] if words else ""
        attribute, end = self._parse(name), self._text.index(name, start) + len(name)
        is_free = latest == len(self._text) or _LINK.sub("", self._text[end:latest], count=1)
        is_head = name and name == attribute.head and attribute.usual_unit != TEXT
        return (name, end) if is_head and is_free else ("", start)

    def _typed(self, start: int, end: int) -> str:
        return self._query[self._origins[start] : self._origins[end]]

    def _take(self, start: int, end: int, interpretation: Interpretation) -> None:
        interpretation.text = self._typed(start, end).strip()
        self._taken.append((start, end, interpretation))
        self._text = self._text[:start] + _HIDDEN * (end - start) + self._text[end:]

    def _words(self) -> str:
        if not self._taken:
            return self._query
        edges = [
            0,
            *(edge for start, end, _ in self._taken for edge in (start, end)),
            len(self._text),
        ]
        rests = (
            self._typed(*span).strip(" \u3000,，;；、。")
            for span in zip(edges[::2], edges[1::2], strict=True)
        )
        return " ".join(filter(None, (_JOINING.sub("", rest) for rest in rests)))


def _clean_pieces(query: str) -> list[str]:
    """A spelling for each character, in which 两吨 is 2吨."""
    pieces = [" " if character.isspace() else _HIDDEN for character in query]
    for part, *alternatives in parse(query).groups:
        if not (alternatives or part.field or part.is_quoted):
            pieces[part.start : part.end] = map(clean, query[part.start : part.end])
    for at, character in enumerate(query):  # A sign alone is no part.
        if clean(character) in "≥≤<>=~-×*/" and query[at - 1 : at + 2].strip(" =<>") in (
            character,
            "",
        ):
            pieces[at] = clean(character)
    for numeral in _NUMERAL.finditer("".join(piece[:1] or " " for piece in pieces)):
        pieces[slice(*numeral.span())] = [str(_value_of(numeral[0]))] + [""] * (len(numeral[0]) - 1)
    return pieces


def _value_of(numeral: str) -> int:
    total = digit = 0
    place = 10
    for character in numeral:
        if character in _PLACES:
            place = _PLACES[character]
            total, digit = total + (digit or 1) * place, 0
        else:
            digit, place = _DIGITS[character], place if character != "零" else 10
    return total + digit * place // 10  # 一百五 is 150.
