"""Completing a query, and guessing what a fruitless one meant. Nothing here changes a search."""

import re
from collections.abc import Callable, Iterator
from heapq import nlargest
from itertools import accumulate

from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.sounds import LONGEST_SOUNDED_WORD, TRADE_COUNT, Sounded, readings
from chuisou.index.analysis import Analyser, atoms_of, is_han
from chuisou.index.engine import Phrase, Snapshot
from chuisou.search.syntax import parse

_GAIN = 10
"""A correction must find this many times what the typed text does."""
_LONGEST_QUERY = 60  # Longer ones are pasted, not typed.
_MOST_TRIED = 8
_MOST_WORDS_JOINED = 4
_SHORTEST_PINYIN = 4
# Letters beside a digit or a joint belong to a model number, which is never corrected.
_PINYIN = re.compile(r"(?<![a-z\d_/.#-])[a-z]+(?:[ '][a-z]+)*(?![a-z\d_/.#-])")
_CHINESE = re.compile("[\u3400-\u9fff]{2,}")
_LAST_RUN = re.compile(r"(?:[\u3400-\u9fff]+|[a-z\d][a-z\d_/.-]*)\Z")


class Suggester:
    def __init__(self, snapshot: Snapshot, analyser: Analyser) -> None:
        self._snapshot = snapshot
        self._analyser = analyser

    def correct(self, query: str, matches: int, count: Callable[[str], int]) -> str | None:
        """`matches` are this query's full matches, and `count` gives those of any other."""
        if len(query) > _LONGEST_QUERY:
            return None
        corrected, folded = query, fold(query)
        parts = [part for group in parse(query).groups for part in group if part.field != "site"]
        is_open = {at for part in parts for at in range(part.start, part.end + 1)}
        editable = "".join(each if at in is_open else "\0" for at, each in enumerate(folded))
        runs = [*_PINYIN.finditer(editable), *_CHINESE.finditer(editable)]
        for run in sorted(runs, key=lambda run: -run.start()):
            if "OR" in query[run.start() : run.end()].split():
                continue
            # What some page says is corrected only to a trade term, and never if it is Latin.
            if run[0].isascii():
                options = [] if matches else list(self._spell(run[0]))
            else:
                options = self._respell(run[0], TRADE_COUNT if matches else 0)
            found, better = max(((count(each), each) for each in options), default=(0, ""))
            if found and found >= _GAIN * count(run[0]):
                corrected = corrected[: run.start()] + better + corrected[run.end() :]
        return corrected if corrected != query and count(corrected) > matches else None

    def complete(self, typed: str, limit: int) -> list[str]:
        """The text with its last word finished, in ways that some page has."""
        if not (last := _LAST_RUN.search(fold(typed[-_LONGEST_QUERY:]))):
            return []
        run, found = last[0], []
        if run.isascii():
            joined = "".join(atoms_of(run))
            words = self._snapshot.words(joined, limit + 1) if len(joined) > 1 else []
            found = [typed + _in_case_of(typed, word[len(joined) :]) for word in words]
            if run.isalpha():
                sounds = self._analyser.sounds.words(run, or_longer=True)
                best = nlargest(4 * limit, sounds, key=lambda s: (s.pinyin.startswith(run), s[2]))
                found += (typed[: -len(run)] + word for word in self._present(best))
        else:
            cuts = [0, *accumulate(map(len, self._analyser.segmenter.cut(run)))]
            for cut in cuts[-_MOST_WORDS_JOINED - 1 : -1]:
                if not found:
                    words = self._snapshot.words(run[cut:], limit + 1)
                    found = [typed + word[len(run) - cut :] for word in words]
        return [each for each in dict.fromkeys(found) if each != typed][:limit]

    def _spell(self, typed: str) -> Iterator[str]:
        """Pinyin as words that the pages have, the longest first."""
        pinyin = re.sub("[ ']", "", typed)
        if len(pinyin) >= _SHORTEST_PINYIN:
            yield from self._sounding(pinyin)
            words, end = [], len(pinyin)
            while end:
                endings = ((at, self._sounding(pinyin[at:end])) for at in range(end - 1))
                end, found = next((each for each in endings if each[1]), (0, []))
                words.append(found[0] if found else "")
            # A row of lone characters can be made of many an English word.
            if all(words) and sum(map(len, words)) >= 2 * len(words) - 1:
                yield "".join(reversed(words))

    def _sounding(self, pinyin: str) -> list[str]:
        sounds = self._analyser.sounds.words(pinyin)
        return self._present(nlargest(_MOST_TRIED, sounds, lambda s: (s.pinyin == pinyin, s[2])))

    def _respell(self, run: str, rarest: int) -> list[str]:
        """The run with one stretch replaced by a word that sounds the same and looks much alike."""
        options: dict[str, tuple[int, int, int]] = {}
        for start in range(len(run) - 1):
            for end in range(start + 2, min(start + LONGEST_SOUNDED_WORD, len(run)) + 1):
                typed = run[start:end]
                for sound in (
                    s for each in readings(typed) for s in self._analyser.sounds.words(each)
                ):
                    slips = sum(a != b for a, b in zip(typed, sound.word, strict=False))
                    if (
                        len(sound.word) == len(typed)
                        and 0 < slips <= 2
                        and sound.occurrences >= rarest
                    ):
                        option = run[:start] + sound.word + run[end:]
                        worth = len(typed) - 2 * slips, -slips, sound.occurrences
                        options[option] = max(worth, options.get(option, worth))
        return nlargest(_MOST_TRIED, options, options.__getitem__)

    def _present(self, sounds: list[Sounded]) -> list[str]:
        def is_present(word: str) -> bool:
            is_atom = is_han(word) and not self._analyser.domain_only
            return self._snapshot.count(Phrase("text" if is_atom else "words", (word,))) > 0

        return list(filter(is_present, dict.fromkeys(sound.word for sound in sounds)))


def _in_case_of(typed: str, ending: str) -> str:
    return ending if re.search(r"[a-z][^A-Z\s]*\Z", typed) else ending.upper()
