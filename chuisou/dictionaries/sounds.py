"""Words by their pinyin, for people who type it or pick the wrong character for it."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice, product
from typing import NamedTuple

from chuisou.dictionaries.cache import cached
from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.general import general_words
from chuisou.dictionaries.glossary import glossary

LONGEST_SOUNDED_WORD = 8
TRADE_COUNT = 10**6
"""Added to a trade term's occurrences: people here mean 轴承 before any everyday word."""

_RAREST_READING = 0.1  # Of the phrases with that character.
_READINGS_PER_WORD = 8
_RAREST = 5
_BLURRED = re.compile("(?<=[zcs])h|(?<=n)g")


class Sounded(NamedTuple):
    """A word with its pinyin."""

    word: str
    pinyin: str
    occurrences: int

    @property
    def is_trade_term(self) -> bool:
        return self.occurrences >= TRADE_COUNT


def blurred(pinyin: str) -> str:
    """Many speakers say z for zh, c for ch, s for sh and n for ng."""
    return _BLURRED.sub("", pinyin.replace("v", "u"))


class _SortedLines:
    """Found by bisection, so that loading takes no time."""

    def __init__(self, data: bytes | memoryview) -> None:
        self._data = bytes(data)

    def starting(self, prefix: str) -> Iterator[list[str]]:
        wanted = prefix.encode()
        at = bisect_left(range(len(self._data)), wanted, key=self._line_at)
        while at < len(self._data) and (line := self._line_at(at)).startswith(wanted):
            yield line.decode().split(" ")
            at += len(line) + 1

    def _line_at(self, at: int) -> bytes:
        return self._data[self._data.rfind(b"\n", 0, at) + 1 : self._data.index(b"\n", at)]


def _table(lines: Iterable[str]) -> bytes:
    return "".join(sorted({f"{line}\n" for line in lines})).encode()


def _build_characters() -> bytes:
    """Each with its first reading, and a second that is in use: 模 is also mu, but 育 not zhou."""
    from pypinyin.phrases_dict import phrases_dict
    from pypinyin.pinyin_dict import pinyin_dict

    @cache
    def toneless(reading: str) -> str:
        return unicodedata.normalize("NFD", reading).encode("ascii", "ignore").decode()

    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for phrase, syllables in phrases_dict.items():
        for character, (reading, *_) in zip(phrase, syllables, strict=False):
            uses[character][toneless(reading)] += 1

    def line(character: str, listed: str) -> str:
        first, counts = toneless(listed.partition(",")[0]), uses[character]
        least = _RAREST_READING * counts.total()
        others = [each for each, count in counts.most_common() if count >= least and each != first]
        return " ".join([character, first, *others[:1]])

    return _table(line(chr(code), listed) for code, listed in pinyin_dict.items())


@cache
def _characters() -> _SortedLines:
    return _SortedLines(cached("readings", b"", _build_characters))


@cache
def _syllables(character: str) -> list[str]:
    return next(_characters().starting(f"{character} "), [""])[1:]


def readings(word: str) -> list[str]:
    """The likeliest first. None unless it is all Chinese."""
    return list(map("".join, islice(product(*map(_syllables, word)), _READINGS_PER_WORD)))


class Sounds:
    """Finds the dictionary's words by their pinyin."""

    def __init__(self, own_words: Iterable[str]) -> None:
        self._own_words = sorted(own_words)

    def words(self, pinyin: str, *, or_longer: bool = False) -> Iterator[Sounded]:
        """Those that sound so, or nearly."""
        for _, exact, word, count in self._lines.starting(blurred(pinyin) + " " * (not or_longer)):
            yield Sounded(word, exact, int(count))

    @cached_property
    def _lines(self) -> _SortedLines:
        def build() -> bytes:
            words, occurrences = general_words()
            counts = dict(zip(words, occurrences.tolist(), strict=True))
            names = (name for kind in glossary() for name in kind.chinese if not name.is_ambiguous)
            for term in (*(fold(name.text) for name in names), *self._own_words):
                counts[term] = counts.get(term, 0) + TRADE_COUNT
            return _table(
                f"{blurred(pinyin)} {pinyin} {word} {count}"
                for word, count in counts.items()
                if count >= _RAREST and len(word) <= LONGEST_SOUNDED_WORD
                for pinyin in readings(word)
            )

        return _SortedLines(cached("sounds", ascii(self._own_words).encode(), build))
