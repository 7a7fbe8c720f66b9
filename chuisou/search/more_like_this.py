"""Using the index to find the pages that are like a text."""

import math
from collections import Counter
from collections.abc import Iterable
from heapq import nlargest

from chuisou.dictionaries.wordlists import subjectless_words
from chuisou.index.analysis import TITLE_REPEATS, Analyser, atoms_of, is_han
from chuisou.index.copies.snapshot import originals_only
from chuisou.index.engine import Phrase, Snapshot, any_of
from chuisou.search.query.planner import Query
from chuisou.search.query.ranking import Marks
from chuisou.store import Page

_HOLDERS_OF_A_PHRASE = 10
_CHARACTERS_READ = 1500
_WORDS_WEIGHED = 60
_WORDS_SOUGHT = 15
_PAGES_IN_A_LANGUAGE = 10**6


def holding_most(phrases: Iterable[str], snapshot: Snapshot, _: Analyser) -> list[int]:
    """The keys of pages that hold any of the phrases, those with the most first."""
    snapshot = originals_only(snapshot)
    wanted = (Phrase("text", tuple(atoms)) for atoms in map(atoms_of, phrases) if atoms)
    found = (snapshot.best(each, {each: 1}, "relevance", _HOLDERS_OF_A_PHRASE) for each in wanted)
    return [key for key, _ in Counter(key for _, best in found for key, _ in best).most_common()]


def more_like_this(page: Page, snapshot: Snapshot, analyser: Analyser) -> Query:
    """For the page's most telling words that some other page has too."""
    text = f"{page.full_title}\n" * TITLE_REPEATS + page.text[:_CHARACTERS_READ]
    words = (word for word in analyser.segmenter.terms(text) if len(word) > 1 and is_han(word[0]))
    counts = Counter(word for word in words if word not in subjectless_words())
    worth = {}
    for word, count in counts.most_common(_WORDS_WEIGHED):
        if (holders := snapshot.count(Phrase("words", (word,)))) > 1:
            worth[word] = (1 + math.log(count)) * math.log(1 + _PAGES_IN_A_LANGUAGE / holders)
    chosen = nlargest(_WORDS_SOUGHT, worth, worth.__getitem__)
    ranking = {Phrase("words", (word,)): 1 + math.log(counts[word]) for word in chosen}
    return Query(any_of(ranking), any_of(ranking), ranking, Marks())
