"""Completing a query, and guessing what a fruitless one meant. Nothing here changes a search."""

import re
from collections.abc import Callable
from heapq import nlargest
from itertools import accumulate

from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.sounds import LONGEST_SOUNDED_WORD, readings
from chuisou.index.analysis import Analyser, atoms_of
from chuisou.index.engine import AllOf, Phrase, Snapshot
from chuisou.search.query.pinyin import Speller
from chuisou.search.query.syntax import parse

_GAIN = 10
"""A correction must find this many times what the typed text does."""
_LONGEST_QUERY = 60  # Longer ones are pasted, not typed.
_MOST_TRIED = 8
_MOST_WORDS_JOINED = 4
_SPARE_COMPLETIONS = 3  # Times as many are looked up, since some are passed over.
# Letters beside a digit or a joint belong to a model number, which is never corrected.
_PINYIN = re.compile(r"(?<![a-z\d_/.#-])[a-z]+(?:[ '][a-z]+)*(?![a-z\d_/.#-])")
_CHINESE = re.compile("[\u3400-\u9fff]{2,}")
_OPERATOR = re.compile(r"(?:(?i:(?<![a-z])site)[:：] ?\S*|(?<!\S)(?:OR|AND|NOT))\Z")
_CHINESE_OUTSIDE_SITES = re.compile(r"(?i:site)[:：] ?\S*|([\u3400-\u9fff]+)")
_LAST_RUN = re.compile(r"(?:[\u3400-\u9fff]+|[a-z\d][a-z\d_/.×*-]*)\Z")
_OPEN_DECIMALS = re.compile(r"(?=\.\d*\Z)|\Z")  # The 0 of 10.0 counts while more may follow.


class Suggester:
    """Offers only words that the index holds."""

    def __init__(self, snapshot: Snapshot, analyser: Analyser) -> None:
        self._snapshot = snapshot
        self._analyser = analyser
        self._speller = Speller(snapshot, analyser)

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
            # What some page says is corrected only to a trade term, and never if it is Latin.
            if run[0].isascii():
                options = [] if matches else list(self._speller.spell(run[0]))
            else:
                options = self._respell(run[0], trade_only=matches > 0)
            found, better = max(((count(each), each) for each in options), default=(0, ""))
            if found and found >= _GAIN * count(run[0]):
                corrected = corrected[: run.start()] + better + corrected[run.end() :]
        is_better = corrected != query and count(corrected) > matches
        return _simplified(corrected) if is_better else None

    def complete(self, typed: str, limit: int) -> list[str]:
        """The text with its last word finished, in ways that some page has."""
        typed = _simplified(typed)
        ending = typed[-_LONGEST_QUERY:]
        if not (last := _LAST_RUN.search(fold(ending))) or _OPERATOR.search(ending):
            return []
        run, found = re.sub("[×*]", "x", last[0]), []
        if run.isascii():
            settled, decimals = _OPEN_DECIMALS.split(run, maxsplit=1)
            joined = "".join(atoms_of(settled)) + decimals
            words = self._snapshot.words(joined, limit + 1) if len(joined) > 1 else []
            found = [typed + _in_case_of(typed, word[len(joined) :]) for word in words]
            if run.isalpha():
                sounds = self._analyser.sounds.words(run, or_longer=True)
                likely = (s for s in sounds if s.is_trade_term or s.pinyin.startswith(run))
                best = nlargest(
                    4 * limit, likely, lambda s: (s.pinyin.startswith(run), s.occurrences)
                )
                found += (typed[: -len(run)] + word for word in self._speller.present(best))
        else:
            cuts = [0, *accumulate(map(len, self._analyser.segmenter.cut(run)))]
            for cut in cuts[-_MOST_WORDS_JOINED - 1 : -1]:
                if not found:
                    words = self._words_after(run[:cut], run[cut:], limit + 1)
                    found = [typed + word[len(run) - cut :] for word in words]
        return [each for each in dict.fromkeys(found) if each != typed][:limit]

    def _words_after(self, before: str, prefix: str, limit: int) -> list[str]:
        """Those that share a page with the word before: 不锈钢轴承, but not 不锈钢轴距."""
        if not before:
            return self._snapshot.words(prefix, limit)
        previous = self._speller.term(self._analyser.segmenter.cut(before)[-1])
        words = self._snapshot.words(prefix, _SPARE_COMPLETIONS * limit)
        return [
            word
            for word in words
            if self._snapshot.count(AllOf((previous, self._speller.term(word))))
        ]

    def _respell(self, run: str, *, trade_only: bool) -> list[str]:
        """The run with one stretch replaced by a word that sounds the same and looks much alike."""
        if self._speller.is_trade_term(run):  # 磨具 is no slip for 模具, even where no page has it.
            return []
        options: dict[str, tuple[int, int, int]] = {}
        for start in range(len(run) - 1):
            for end in range(start + 2, min(start + LONGEST_SOUNDED_WORD, len(run)) + 1):
                typed = run[start:end]
                heard = readings(typed)
                for sound in (s for each in heard for s in self._analyser.sounds.words(each)):
                    slips = sum(a != b for a, b in zip(typed, sound.word, strict=False))
                    is_close = slips == 1 and sound.pinyin in heard and not trade_only
                    is_likely = 0 < slips <= 2 if sound.is_trade_term else is_close
                    if is_likely and len(sound.word) == len(typed):
                        option = run[:start] + sound.word + run[end:]
                        worth = len(typed) - 2 * slips, -slips, sound.occurrences
                        options[option] = max(worth, options.get(option, worth))
        return list(filter(self._makes_sense, nlargest(_MOST_TRIED, options, options.__getitem__)))

    def _makes_sense(self, run: str) -> bool:
        """It is whole words, or some page says it: 打进给 is neither."""
        is_words = all(len(word) > 1 or word == "的" for word in self._analyser.segmenter.cut(run))
        return is_words or self._snapshot.count(Phrase("text", tuple(run))) > 0


def _simplified(query: str) -> str:
    """In the script of the index's words, which are about to join it."""
    return _CHINESE_OUTSIDE_SITES.sub(lambda run: fold(run[1]) if run[1] else run[0], query)


def _in_case_of(typed: str, ending: str) -> str:
    return ending if re.search(r"[a-z][^A-Z\s]*\Z", typed) else ending.upper()
