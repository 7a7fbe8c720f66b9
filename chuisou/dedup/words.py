"""A text's words as numbers, for the methods that compare runs of words."""

from itertools import pairwise
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from chuisou.dictionaries.characters import fold
from chuisou.segmenter import Segmenter, is_word


class Words(NamedTuple):
    """Without spaces and punctuation."""

    text: str
    hashes: list[int]
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, text: str, segmenter: Segmenter) -> "Words":
        folded = fold(text)
        spans = [(a, b) for a, b in pairwise(segmenter.offsets(text)) if is_word(folded[a:b])]
        words = (folded[a:b].encode(errors="surrogatepass") for a, b in spans)
        return cls(text, list(map(xxh3_64_intdigest, words)), spans)
