"""The segmenter as its users see it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from chuisou.dictionaries.characters import character_table, fold, normalize
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.wordlists import read_words, stop_words
from chuisou.errors import InputError
from chuisou.kernels import from_utf32, utf32
from chuisou.messages import Message
from chuisou.segmenter import entry
from chuisou.segmenter.model import Model

MODES = ("rmm", "mm", "bidirectional", "domain", "model")

FileName = str | PathLike[str]


class Token(NamedTuple):
    term: str
    """Normalized: lower case, half width, Simplified."""
    start: int
    end: int
    """`text[start:end]` is what the text said."""


class Segmenter:
    """Cuts Chinese text into words. One instance can serve many threads.

    >>> Segmenter().cut("供应CK6140数控车床")
    ['供应', 'CK6140', '数控车床']
    """

    def __init__(
        self,
        mode: str | None = None,
        *,
        dictionary: Dictionary | Iterable[FileName] | FileName = (),
        model: Model | FileName | None = None,
        may_compile: bool = True,
    ) -> None:
        """`mode` is one of MODES: `rmm` unless a model is given.

        `dictionary` names word lists to lay over the built-in ones; a later one wins.
        Without `may_compile` it never loads Numba, however much text it sees.
        """
        self.mode = mode or ("rmm" if model is None else "model")
        if self.mode not in MODES:
            raise InputError(
                Message("segmenter_mode_is_unknown", mode=mode, choices=", ".join(MODES))
            )
        if (self.mode == "model") != (model is not None):
            raise InputError(Message("model_and_mode_go_together"))
        if isinstance(dictionary, str | PathLike):
            dictionary = [dictionary]
        if not isinstance(dictionary, Dictionary):
            dictionary = Dictionary(read_words(map(Path, dictionary)))
        self.dictionary = dictionary
        self._work_per_character = int(may_compile)
        correction = None
        if model is not None:
            weights = (model if isinstance(model, Model) else Model.load(Path(model))).weights
            own_terms = Dictionary(dictionary.words, general=False, domain=False)
            correction = memoryview(weights).cast("b"), own_terms.reverse_layers
        self.tables = (
            character_table(),
            None if self.mode == "mm" else dictionary.reverse_layers,
            None if self.mode in ("rmm", "domain") else dictionary.forward_layers,
            correction,
        )
        """What the kernels in `entry` take after the text."""
        self._domain = _DomainTerms(dictionary, may_compile) if self.mode == "domain" else None

    def cut(self, text: str) -> list[str]:
        """The words as spelled. Except in `domain` mode, they join back to the text."""
        if self._domain is not None:
            return [text[start:end] for start, end in self._spans(text)]
        return self._split(text, False)

    def terms(self, text: str) -> list[str]:
        """As `cut`, but folded to lower case, half width and Simplified."""
        if self._domain is not None:
            return list(map(fold, self.cut(text)))
        return self._split(text, True)

    def tokenize(self, text: str, *, stop: Iterable[str] | None = None) -> list[Token]:
        """The words with their places, without spaces, punctuation and stop words.

        `stop` replaces the built-in stop words.
        """
        unwanted = stop_words() if stop is None else set(map(normalize, stop))
        tokens = (Token(normalize(text[a:b]), a, b) for a, b in self._spans(text))
        return [token for token in tokens if is_word(token.term) and token.term not in unwanted]

    def offsets(self, text: str) -> Sequence[int]:
        """Every boundary between words, from 0 to `len(text)`, before `domain` mode picks any."""
        find = entry.offsets.sized(len(text) * self._work_per_character)
        return memoryview(find(utf32(text), *self.tables))

    def _split(self, text: str, folded: bool) -> list[str]:
        if not text or entry.SEPARATOR in text:
            spelled = fold(text) if folded else text
            return [spelled[start:end] for start, end in self._spans(text)]
        separate = entry.separated.sized(len(text) * self._work_per_character)
        words = separate(utf32(text), folded, *self.tables)
        return from_utf32(words).split(entry.SEPARATOR)

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        spans = pairwise(self.offsets(text))
        if self._domain is None:
            return spans
        inside = self._domain.inside
        return ((at + a, at + b) for at, end in spans for a, b in inside(text[at:end]))


def is_word(token: str) -> bool:
    return token.isalnum() or any(map(str.isalnum, token))


class _DomainTerms:
    """Finds domain terms within matched words only, so that 手机床头 holds no 机床."""

    def __init__(self, dictionary: Dictionary, may_compile: bool) -> None:
        terms = dictionary.without_general_words()
        self._segmenter = Segmenter(dictionary=terms, may_compile=may_compile)
        self.inside = lru_cache(maxsize=1 << 17)(self._inside)

    def _inside(self, word: str) -> tuple[tuple[int, int], ...]:
        spans = pairwise(self._segmenter.offsets(word))
        return tuple((a, b) for a, b in spans if fold(word[a:b]) in self._segmenter.dictionary)
