"""Vocabularies stacked into one dictionary: general, then domain, then the user's."""

from collections.abc import Mapping
from functools import cached_property

from chuisou.dictionaries.cache import cached
from chuisou.dictionaries.characters import LAST_CODE, fold
from chuisou.dictionaries.general import general_words
from chuisou.dictionaries.layers import build_layers, span_cost
from chuisou.dictionaries.wordlists import DEFAULT_COUNT, domain_terms


class Dictionary:
    """Folded words with counts, over the built-in vocabularies unless those are left out."""

    def __init__(
        self, words: Mapping[str, int] | None = None, *, general: bool = True, domain: bool = True
    ) -> None:
        self.words = dict(words or {})
        self._general = general
        self._domain = domain

    @cached_property
    def reverse_layers(self) -> memoryview:
        return self._layers(forward=False)

    @cached_property
    def forward_layers(self) -> memoryview:
        return self._layers(forward=True)

    def without_general_words(self) -> "Dictionary":
        return Dictionary(self.words, general=False, domain=self._domain)

    def __contains__(self, folded_word: str) -> bool:
        codes = [min(ord(character), LAST_CODE) for character in folded_word]
        return bool(codes) and span_cost(self.reverse_layers, codes, 0, len(codes)) > 0

    def _counts(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        if self._general:
            for word, count in general_words().items():
                folded = fold(word)
                counts[folded] = counts.get(folded, 0) + count
        if self._domain:
            counts |= {term: max(counts.get(term, 0), DEFAULT_COUNT) for term in domain_terms()}
        return counts | self.words

    def _layers(self, *, forward: bool) -> memoryview:
        def build() -> bytes:
            counts = self._counts()
            return build_layers({w[::-1]: n for w, n in counts.items()} if forward else counts)

        if not self._general:  # Quick to build.
            return memoryview(build()).cast("q")
        source = ascii((forward, self._domain, sorted(self.words.items()))).encode()
        return memoryview(cached("layers", source, build)).cast("q")
