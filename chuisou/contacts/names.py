"""Finding the names of firms, and telling whether two are of one firm."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from chuisou.contacts.places import place_at, place_of_name
from chuisou.dictionaries.characters import fold

FILLER = re.compile(
    r"(?:本网?站)?(?:所有)?(?:内容)?版权 ?(?:所有|[归属]于?)|copy(?:all)?right|"
    r"all rights? reserved|\(c\)|(?:19|20)\d\d年?|og:site_name|欢迎(?:您?来到|访问|光临)|"
    r"联系我们|关于我们|"
    # Words that run into the name: 买车床就到……有限公司.
    r"(?<![一-鿿])[一-鿿]{0,20}(?:[到找由]|[首就请]选|认准|厂家|委托|联系|出自)"
    r"(?=[一-鿿()]{4,24}公司)"
)
_CHINESE_NAME = re.compile(
    r"(?<![一-鿿a-z])[一-鿿a-z][一-鿿a-z()]{1,28}?"
    r"(?:(?:有限|责任|股份|总)公司|(?:集团|公司|厂|研究[所院]|合作社)(?=所有|官网|[^一-鿿()]|$))"
)
_LATIN_NAME = re.compile(
    r"(?<![a-z.])[a-z][a-z&()-]*(?: [a-z&()-]+){0,7}?,? "
    r"(?:co\b[., ]*(?:ltd|limited)|ltd|limited|inc|corp|corporation|gmbh|llc)\b\.?"
)
NOT_A_NAME = re.compile(
    "某|xx|^.{0,3}(?:公司|工厂)$|^(?:有限|股份|本|我|该|贵)(?![溪州阳港])|的|是|[您你]|公司名称|"
    r"示例|演示|模板|[分子]公司$|分厂$|\b(?:your|example|company name)\b"
)
_MAY_NAME = re.compile("(?i)[司团團厂廠所院社]|ltd|limited|inc|corp|gmbh|llc")
_LEGAL_FORM = re.compile(
    "(?:集团|控股|股份|有限|责任|总?公司|厂)+$|(?:co|ltd|limited|inc|corp|corporation|gmbh|llc)+$"
)
_REGISTERED = re.compile("(?:有限|责任|股份)公司$|(?:ltd|limited)$")
_BRACKETS = re.compile(r"\([^()]*\)")
_WEB_TRADE = re.compile(
    "(?:网络|信息|软件|互联网?|电子商务|传媒|广告|云计算)(?:科技|技术|服务|工程|开发)*$|"
    "(?:网|商城|平台|黄页)$|(?:network|software|information|internet)(?:technology|tech)?$"
)


class Name(NamedTuple):
    key: str
    """The same for every spelling: folded, with no spaces or signs."""
    text: str
    """As it is printed."""

    @classmethod
    def of(cls, text: str) -> "Name":
        return cls(re.sub(r"\W", "", fold(text)), text)

    @property
    def is_latin(self) -> bool:
        return self.key.isascii()

    @property
    def is_registered(self) -> bool:
        """Whole, so that no other firm may have it."""
        if self.key.endswith("厂"):
            return bool(place_at(self.key)[0].city) and len(_core(self.text)) >= 4
        return bool(_REGISTERED.search(self.key))

    @property
    def is_in_web_trade(self) -> bool:
        """A portal, or a firm of the kind that builds and hosts others' sites."""
        return bool(_WEB_TRADE.search(_core(self.text)))

    @property
    def brand(self) -> str:
        """The trade name, which a registered name puts after the place."""
        if not self.is_latin:
            return _core(self.text)[:2]
        return "".join(re.findall("[a-z]+", fold(self.text))[:2])

    def is_same(self, other: "Name") -> bool:
        """For names on one site, where 岚岳机械 is short for 宁波岚岳机械制造有限公司."""
        if self.key == other.key:
            return bool(self.key)
        short, long = sorted((self, other), key=lambda name: len(_core(name.text)))
        if not place_of_name(fold(self.text)).agrees_with(place_of_name(fold(other.text))):
            return False
        if short.is_registered and long.is_registered:
            return _core(short.text) == _core(long.text)
        return len(_core(short.text)) > 1 and _core(long.text).startswith(_core(short.text))


NO_NAME = Name("", "")


@lru_cache(maxsize=8192)
def _core(name: str) -> str:
    """Without its place and its legal form."""
    key = re.sub(r"\W", "", _BRACKETS.sub("", fold(name))).removeprefix("中国")
    key = _LEGAL_FORM.sub("", key[-80:])
    end = place_at(key)[1]
    if end and (district := re.match("[一-鿿]{1,4}?[区县](?=...)", key[end:])):
        end += district.end()
    return key[end:] if len(key) - end > 1 else key


def blank(found: re.Match[str]) -> str:
    return "|" * len(found[0])


def find_names(folded: str, original: str) -> Iterator[tuple[Name, int, int]]:
    """Each firm with its start and end, in order."""
    text = FILLER.sub(blank, folded)
    chinese = list(_CHINESE_NAME.finditer(text))
    latin = _LATIN_NAME.finditer(_CHINESE_NAME.sub(blank, text) if chinese else text)
    for found in sorted([*chinese, *latin], key=re.Match.start):
        if not NOT_A_NAME.search(found[0]):
            yield Name.of(original[found.start() : found.end()]), *found.span()


@lru_cache(maxsize=8192)
def names_in(text: str) -> tuple[Name, ...]:
    if not _MAY_NAME.search(text):  # Far quicker to rule out.
        return ()
    return tuple(name for name, _, _ in find_names(fold(text), text))
