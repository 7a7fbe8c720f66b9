"""Text to index terms. Pages and queries both pass through here.

A text is first a sequence of atoms: single Chinese characters, runs of letters, and numbers. Their
positions are indexed, so any stretch of a page can be found whatever the dictionary holds. The
segmenter's words and the model numbers are indexed besides, to rank whole words above accidents.
"""

import re
from collections.abc import Mapping
from datetime import date
from functools import lru_cache

from chuisou.dictionaries.characters import (
    KIND_SHIFT,
    LAST_CODE,
    NUMERAL,
    character_table,
)
from chuisou.dictionaries.skeletons import fold_page, spell_out
from chuisou.dictionaries.sounds import Sounds
from chuisou.dictionaries.stack import Dictionary
from chuisou.index.engine import IndexedPage, Phrase
from chuisou.index.subjects import subject_of, subject_terms
from chuisou.index.terms import BREAK, LONGEST_TERM, write_terms
from chuisou.kernels import from_utf32, utf32
from chuisou.segmenter import Segmenter
from chuisou.store import Page
from chuisou.urls import host_of, site_of, sites_above

TITLE_REPEATS = 3
"""An occurrence in the title counts as this many in the text."""

IS_WEB_PAGE = Phrase("sites", ("+web",))
IS_SHORT = Phrase("sites", ("+short",))
"""These two are terms that no site has."""

_LONGEST_CAPTION = 100
_WALL = f"{BREAK} {BREAK} "  # No query has two in a row.
_DOTTED = re.compile(r"(?<![a-z\d.])[a-z]{0,8}(?:\d+(?:\.\d+){2,}|\d{4}\.\d(?=[a-z]{2}))[a-z]{0,4}")
_MAY_BE_DOTTED = re.compile(r"\.(?:\d+\.\d|(?<=\d{4}\.)\d[A-Za-z]{2})")
_MOST_PARTS = 6
_MOST_CODES = 50_000  # On one page. Later ones are still found as they are written.
_WORK_PER_CHARACTER = 3  # As against segmenting.


def is_han(atom: str) -> bool:
    return len(atom) == 1 and character_table()[min(ord(atom), LAST_CODE)] >> KIND_SHIFT <= NUMERAL


def is_model_number(compacted: str) -> bool:
    """Joining the parts of `1-2` would only make it a false match for 12."""
    return len(compacted) >= 5 or not compacted.replace(".", "").isdecimal()


def is_bare_model(atom: str) -> bool:
    """Bearings and steels go by a number alone: 6204, 304."""
    return len(atom) >= 3 and atom.isdecimal()


def undotted(folded: str) -> str:
    """Its codes whose dots are no decimal points, such as 011.21.500, without any separator."""
    return " ".join(re.sub(r"\W", "", code)[:LONGEST_TERM] for code in _DOTTED.findall(folded))


def own_site(site: str) -> str:
    """The term for one site without its subdomains."""
    return f"={site}"


@lru_cache(maxsize=1 << 14)
def _model_numbers(code: str) -> str:
    """Each run of a code's parts, as it is typed without separators."""
    parts = code.split()
    runs = (
        "".join(parts[start:end])[:LONGEST_TERM]
        for start in range(len(parts))
        for end in range(start + 1, min(start + _MOST_PARTS, len(parts)) + 1)
    )
    return " ".join(filter(is_model_number, runs))


@lru_cache(maxsize=1 << 10)
def site_terms(host: str) -> str:
    return " ".join([own_site(site_of(host)), *sites_above(host)])


def places_of(page: Page) -> str:
    """Its terms in the field `sites`."""
    marks = IS_SHORT.terms * (len(page.text) <= _LONGEST_CAPTION)
    if page.body.kind or page.body.headline:
        marks = IS_WEB_PAGE.terms
    return " ".join([site_terms(host_of(page.url)), *marks])


def atoms_of(text: str) -> list[str]:
    """For queries, which are too short to be worth a compiler."""
    atoms, *_ = write_terms.interpreted(utf32(spell_out(text)), character_table(), None, None, 0)
    return from_utf32(atoms).split()


class Analyser:
    """The same page and words always give the same terms."""

    def __init__(self, words: Mapping[str, int], *, domain_only: bool = False) -> None:
        dictionary = Dictionary(words)
        self.domain_only = domain_only
        self.vocabulary = dictionary.without_general_words() if domain_only else dictionary
        self.segmenter = Segmenter(dictionary=dictionary, may_compile=False)
        self.sounds = Sounds(word for word, count in words.items() if count)
        self._tables = character_table(), dictionary.reverse_layers, self.vocabulary.reverse_layers

    def document(self, page: Page) -> IndexedPage:
        host, published = host_of(page.url), page.body.published
        title_atoms, title_models, title_words, title_overlaps = self._terms(page.full_title)
        atoms, models, words, overlaps = self._terms(page.text)
        title_repeats = TITLE_REPEATS if title_atoms else 0
        day = date.fromisoformat(published).toordinal() if published else 0
        return IndexedPage(
            key=page.id,
            text="" if self.domain_only else f"{title_atoms}{_WALL}" * title_repeats + atoms,
            title=f" {_WALL}".join([title_atoms, *title_models.split()]),
            words=f"{title_words}{title_models} " * title_repeats + words + models,
            overlaps="" if self.domain_only else title_overlaps + overlaps,
            sites=places_of(page),
            site=site_of(host),
            topic=page.verdict.cosine or 0.0,
            date=float(day << 32 | page.id),  # Within a day, the later fetched comes first.
            subject=self._subject_terms(page),
        )

    def _subject_terms(self, page: Page) -> str:
        if not (subject := subject_of(page)):
            return ""
        atoms, models, *_ = self._terms(subject)
        latin = " ".join(atom for atom in atoms.split() if len(atom) > 2)
        return subject_terms(page, subject, f"{models} {latin}")

    def terms_of_clause(self, text: str) -> tuple[str, str, str]:
        """Its atoms, model numbers and words. This starts no compiler."""
        return self._terms(text, work=0)[:3]

    def _terms(self, text: str, work: int = _WORK_PER_CHARACTER) -> tuple[str, str, str, str]:
        shortest_word = 1 if self.domain_only else 2
        write = write_terms.sized(work * len(text))
        atoms, codes, words, overlaps = map(
            from_utf32, write(utf32(spell_out(text)), *self._tables, shortest_word)
        )
        if self.domain_only:  # Otherwise they are found as atoms.
            words += "".join(f"{atom} " for atom in atoms.split() if is_bare_model(atom))
        first_codes = filter(None, codes.split("\n", _MOST_CODES)[:_MOST_CODES])
        dotted = undotted(fold_page(text)) if _MAY_BE_DOTTED.search(text) else ""
        models = " ".join(filter(None, [*map(_model_numbers, first_codes), dotted]))
        return atoms, models, words, overlaps
