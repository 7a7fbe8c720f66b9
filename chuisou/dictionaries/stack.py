"""Vocabularies stacked into one dictionary: general, then domain, then the user's."""

from collections.abc import Mapping
from functools import cached_property

from chuisou.dictionaries.cache import cached
from chuisou.dictionaries.characters import LAST_CODE
from chuisou.dictionaries.layers import span_cost
from chuisou.dictionaries.wordlists import domain_terms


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

    def _layers(self, *, forward: bool) -> memoryview:
        def build() -> bytes:
            from chuisou.dictionaries.building import build_layers

            terms = domain_terms() if self._domain else ()
            return build_layers(self.words, terms, general=self._general, forward=forward)

        if not self._general:  # Quick to build.
            return memoryview(build()).cast("q")
        source = ascii((forward, self._domain, sorted(self.words.items()))).encode()
        return memoryview(cached("layers", source, build)).cast("q")
