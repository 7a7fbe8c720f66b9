"""Descriptive words: a few thousand that between them describe nearly any text of a collection."""

import re
from collections import Counter
from collections.abc import Iterable, Set

from chuisou.dictionaries.general import general_adjectives
from chuisou.dictionaries.wordlists import stop_words

DESCRIPTIVE_WORDS = 2500

# English and Russian adjectives are told by their endings.
_ADJECTIVE = re.compile(
    r".{3,}(?:ous|ful|less|able|ible|ical|ive|[ыи]й|ая|ое|ые|ых|ого|ую|ыми)"
).fullmatch
_SHORTEST_ALPHABETIC = 4  # Shorter ones are mostly articles, pronouns and prepositions.


def choose_words(documents: Iterable[Set[str]]) -> list[str]:
    """The most widespread first, which leaves out the very rare in any sizeable collection."""
    spread = Counter(word for words in documents for word in words)
    unwanted = stop_words() | general_adjectives()

    def describes(word: str) -> bool:
        shortest = 2 if word[0] >= "\u2e80" else _SHORTEST_ALPHABETIC
        return (
            len(word) >= shortest
            and word.isalpha()
            and word not in unwanted
            and not _ADJECTIVE(word)
        )

    return sorted(filter(describes, spread), key=lambda word: (-spread[word], word))[
        :DESCRIPTIVE_WORDS
    ]
