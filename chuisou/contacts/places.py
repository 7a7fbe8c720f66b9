"""The place that an address, a licence or a firm's name points to. All take folded text."""

import re
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from chuisou.contacts.records import NOWHERE, Place
from chuisou.dictionaries.cache import cached

_LONGEST_NAME = 5
_COUNTRY = re.compile(r"[\W\d]*(?:中国|中华人民共和国|中华民国)?[\W\d]*")
_RANK = re.compile(
    r"省|(?:[壮回]族|维吾尔)?自治区|特别行政区|[一-鿿]{0,7}?自治州|地区|市(?!场)|[县州盟]|"
)
# 吉林市 and 海南州 keep their endings, which tell them from provinces.
_ENDING = re.compile("(?<=..)(?<!吉林|海南)(?:地区|[市县区州])$")
_GAP = re.compile(r"[ ·.,•-]*")
_NAMESAKE = re.compile("[东西南北中一二三四五]?(?:路|街|大[道街厦])|[道区镇乡村巷]")
_BRACKETED = re.compile(r"\(([一-鿿]{2,6})\)")
_LATIN = re.compile(r"\b(hong kong|[a-z']+)\b(?! (?:\w+ )?(?:road|rd|street|st|ave|avenue)\b)")


class _Gazetteer(NamedTuple):
    certain: dict[str, Place]
    every: dict[str, Place]
    """With the names that mean a place only after a larger one."""
    latin: dict[str, Place]
    letters: dict[str, Place]


@cache
def _gazetteer() -> _Gazetteer:
    table, short = _Gazetteer({}, {}, {}, {}), cache(partial(_ENDING.sub, ""))

    def add(listed: str, place: Place) -> None:
        table.certain.setdefault(listed, place)
        table.every.setdefault(listed, place)
        table.every.setdefault(short(listed), place)

    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        province, latin, letters, *prefectures = line.split()
        is_city = all(each.startswith(f"{province}:") for each in prefectures)
        table.latin[latin] = whole = Place(province, province if is_city else "")
        table.letters.update(dict.fromkeys(letters.strip("-"), whole))
        add(province, whole)
        for city, _, counties in (each.partition(":") for each in prefectures):
            add(city, Place(province, short(city)))
            for county in filter(None, counties.split(",")):
                add(county, Place(province, short(city), short(county)))
    return table


def place_at(text: str, start: int = 0, *, in_address: bool = False) -> tuple[Place, int]:
    """The place that is named there, from the largest down, and where its names end."""
    table, place, end = _gazetteer(), NOWHERE, start
    at, names = start, table.certain
    while name := _name_at(text, at, names, place):
        after = _skip(_RANK, text, at + len(name))
        is_bare = after == at + len(name) and (len(name) == 2 or name[-1] not in "市县区州")
        if is_bare and names[name].county and text.startswith("区", after):
            after += 1
        elif is_bare and in_address and _is_namesake(text, after, names[name]):
            break
        place, end = names[name], after
        at, names = _skip(_GAP, text, end), table.every
    return place, end


def _is_namesake(text: str, at: int, place: Place) -> bool:
    """南京路 is in Shanghai, and 河北区 in Tianjin. But 江苏镇江 is no town."""
    return bool(_NAMESAKE.match(text, at)) and not _name_at(text, at, _gazetteer().every, place)


def _name_at(text: str, at: int, names: dict[str, Place], within: Place) -> str:
    heads = (text[at : at + n] for n in range(min(_LONGEST_NAME, len(text) - at), 1, -1))
    return next((it for it in heads if it in names and within.holds(names[it])), "")


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    return found.end() if (found := pattern.match(text, start)) else start


@lru_cache(maxsize=8192)
def place_of_name(name: str) -> Place:
    """A registered name has its place first or in brackets."""
    bracketed = _BRACKETED.search(name)
    inner = place_at(bracketed[1])[0] if bracketed else NOWHERE
    return inner if inner.province else place_at(name.removeprefix("中国"))[0]


def place_of_address(address: str) -> Place:
    """Chinese addresses start with the largest place, so a later one is a street or building."""
    place, _ = place_at(address, _skip(_COUNTRY, address, 0), in_address=True)
    return place if place.province else _place_in_latin(address)


def _place_in_latin(address: str) -> Place:
    words = {re.sub("[ ']", "", word) for word in _LATIN.findall(address)}
    provinces = {_gazetteer().latin[word] for word in words & _gazetteer().latin.keys()}
    if len(provinces) > 1 or not (provinces or "china" in words):
        return NOWHERE
    whole = next(iter(provinces), NOWHERE)
    named = [it for word in words for it in _by_pinyin().get(word, ()) if whole.holds(it)]
    smallest = max(named, key=lambda place: sum(map(bool, place)), default=whole)
    return smallest if all(place.holds(smallest) for place in named) else whole


@cache
def _by_pinyin() -> dict[str, list[Place]]:
    """Suzhou and Taizhou are each in two provinces."""
    places = sorted(set(_gazetteer().every.values()))

    def spell() -> bytes:
        from pypinyin import lazy_pinyin

        return " ".join("".join(lazy_pinyin(place.name)) for place in places).encode()

    found: dict[str, list[Place]] = {}
    spellings = bytes(cached("places", ascii(places).encode(), spell)).decode().split()
    for place, spelling in zip(places, spellings, strict=True):
        found.setdefault(spelling, []).append(place)
    return found


def place_of_licence(letter: str) -> Place:
    return _gazetteer().letters.get(letter, NOWHERE)
