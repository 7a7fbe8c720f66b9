"""Pinyin as words that the kept pages have."""

import re
from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest

from chuisou.dictionaries.sounds import Sounded, readings
from chuisou.index.analysis import Analyser, is_han
from chuisou.index.engine import Phrase, Snapshot

_MOST_TRIED = 8
_MOST_CHARACTERS_TRIED = 24
_MOST_LOOKUPS = 400
_SHORTEST, _LONGEST = 4, 50
_SHORTEST_BLURRED = 7
_RAREST_EVERYDAY_WORD = 250  # In 60 million; 供应商 is just above.


class Speller:
    """For one search."""

    def __init__(self, snapshot: Snapshot, analyser: Analyser) -> None:
        self._snapshot, self._analyser = snapshot, analyser
        self._lookups = 0
        self._words = lru_cache(lambda pinyin: list(analyser.sounds.words(pinyin)))

    def spell(self, typed: str) -> Iterator[str]:
        """One word; else a run that some page has; else trade terms that it has apart."""
        pinyin = re.sub("[ ']", "", typed).replace("v", "u")
        if _SHORTEST <= len(pinyin) <= _LONGEST:
            words = self._sounding(pinyin)
            yield from words or filter(None, [self._written(pinyin) or self._compound(pinyin)])

    def present(self, sounds: list[Sounded]) -> list[str]:
        words = dict.fromkeys(sound.word for sound in sounds)
        return [word for word in words if self._snapshot.count(self.term(word))]

    def term(self, word: str) -> Phrase:
        is_atom = is_han(word) and not self._analyser.domain_only
        return Phrase("text" if is_atom else "words", (word,))

    def is_trade_term(self, word: str) -> bool:
        sounds = (s for each in readings(word)[:1] for s in self._words(each))
        return any(sound.word == word and sound.is_trade_term for sound in sounds)

    def _sounding(self, pinyin: str) -> list[str]:
        sounds = (s for s in self._words(pinyin) if _is_typed_as(s, pinyin))
        best = nlargest(_MOST_TRIED, sounds, lambda s: (s.pinyin == pinyin, s.occurrences))
        return self.present(best)

    def _written(self, pinyin: str) -> str:
        """Any name. Three syllables could be English, so they must be in a title."""
        runs = self._continued("", pinyin)
        return next((it for it in runs if len(it) > 3 or self._has(it, in_title=True)), "")

    def _continued(self, start: str, pinyin: str) -> Iterator[str]:
        """The pages are the language model: each step must be a run that one of them has."""
        if not pinyin:
            yield start
        for end in range(len(pinyin), 0, -1):
            sounds = (sound for sound in self._words(pinyin[:end]) if sound.pinyin == pinyin[:end])
            for sound in nlargest(_MOST_CHARACTERS_TRIED, sounds, lambda it: it.occurrences):
                if self._lookups < _MOST_LOOKUPS and self._has(start + sound.word):
                    yield from self._continued(start + sound.word, pinyin[end:])

    def _has(self, run: str, *, in_title: bool = False) -> bool:
        self._lookups += 1
        return self._snapshot.count(Phrase("title" if in_title else "text", tuple(run))) > 0

    def _compound(self, pinyin: str) -> str:
        words, end = [], len(pinyin)
        while end:
            endings = ((at, self._sounding(pinyin[at:end])) for at in range(end - 1))
            end, found = next((each for each in endings if each[1]), (0, []))
            words.append(found[0] if found else "")
        # Many an English word can be made of lone characters and everyday words.
        is_mostly_words = sum(map(len, words)) >= 2 * len(words) - 1
        is_likely = all(words) and is_mostly_words and any(map(self.is_trade_term, words))
        return "".join(reversed(words)) if is_likely else ""


def _is_typed_as(sound: Sounded, pinyin: str) -> bool:
    """English often reads as pinyin: `cache` is not 叉车, `dance` not 单侧, `change` not 嫦娥."""
    if sound.is_trade_term:
        return sound.pinyin == pinyin or len(pinyin) >= _SHORTEST_BLURRED
    is_common = sound.occurrences >= _RAREST_EVERYDAY_WORD
    return sound.pinyin == pinyin and is_common and readings(sound.word[-1]) != ["e"]
