"""The glossary's kinds of product that a text names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.glossary import glossary

THING_ENDINGS = tuple(
    "机器仪泵阀床炉车罐柜箱盒筐桶管板带轮轴锯钻刀模架塔窑筛磨秤灯线缆套盘件环钉栓杆链锤斗"
    "瓶门盖壶杯袋膜布网绳砖棒丝片圈垫座轨辊桩船枪钳剪站罩扇柱剂胶漆脂釜槽簧缸鼓芯嘴靴帽锁"
)
"""A name that ends so is of a thing, even if the glossary lacks it."""

_NO_PRODUCTS = ("加工工艺", "技术参数")
_LONGEST_NAME = 10  # In Chinese characters or English words.
_RUN = re.compile(r"[\u3400-\u9fff]+|[a-z]+(?:[ -][a-z]+)*")
_PIECE = re.compile(r"[\u3400-\u9fff]|[a-z]+")


class Mention(NamedTuple):
    start: int
    end: int
    kind: str
    """Its standard name."""


@lru_cache(maxsize=1 << 12)
def is_kind_of_product(name: str) -> bool:
    """By the glossary, which lists processes and properties too."""
    kind = glossary().kind(name)
    return bool(kind and kind.broader and glossary().broader(name)[-1].name not in _NO_PRODUCTS)


def kinds_in(text: str) -> list[Mention]:
    """In order. As in segmenting, the longest name is taken from the right."""
    return [it for run in _RUN.finditer(fold(text)) for it in reversed(list(_from_the_right(run)))]


def _from_the_right(run: re.Match[str]) -> Iterator[Mention]:
    pieces, names = list(_PIECE.finditer(run.string, *run.span())), glossary()
    texts, end = [piece[0] for piece in pieces], len(pieces)
    while end:
        for start in range(max(end - _LONGEST_NAME, 0), end):
            name = "".join(texts[start:end])
            if name in names and is_kind_of_product(name) and (kind := names.kind(name)):
                yield Mention(pieces[start].start(), pieces[end - 1].end(), kind.name)
                end = start
                break
        else:
            end -= 1
