"""The province that an address, a licence or a firm's name points to. All take folded text."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_LONGEST_PLACE = 5
_COUNTRY = re.compile(r"[\W\d]*(?:中国|中华人民共和国|中华民国)?[\W\d]*")
# 南京路 is in Shanghai, and 河北区 in Tianjin.
_NAMESAKE = re.compile("[东西南北中一二三四五]?(?:路|街|大[道街厦])|[道区镇乡村巷]")
_LATIN = re.compile(r"\b(hong kong|[a-z]+)\b(?! (?:\w+ )?(?:road|rd|street|st|ave|avenue)\b)")


class _Table(NamedTuple):
    places: dict[str, str]
    latin: dict[str, str]
    letters: dict[str, str]


@cache
def _table() -> _Table:
    table = _Table({}, {}, {})
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            province, latin, letters, *cities = line.split()
            table.places.update(dict.fromkeys([province, *cities], province))
            table.latin[latin] = province
            table.letters.update(dict.fromkeys(letters.strip("-"), province))
    return table


def leading_place(text: str) -> str:
    places = _table().places
    return next((text[:n] for n in range(_LONGEST_PLACE, 1, -1) if text[:n] in places), "")


def province_of_name(text: str) -> str:
    place = leading_place(text)
    if not place or (not place.endswith("市") and _NAMESAKE.match(text, len(place))):
        return ""
    return _table().places[place]


def province_of_address(address: str) -> str:
    """Chinese addresses start with the largest place, so a later one is a street or building."""
    if province := province_of_name(_COUNTRY.sub("", address, count=1)):
        return province
    latin = _table().latin
    words = (word.replace(" ", "") for word in _LATIN.findall(address))
    named = {latin[word] for word in words if word in latin}
    return named.pop() if len(named) == 1 else ""


def province_of_licence(letter: str) -> str:
    return _table().letters.get(letter, "")
