"""Testing a condition on a stored text, with the answer that the index would give."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import TypeAlias

from chuisou.dictionaries.skeletons import fold_page, skeleton, spell_out
from chuisou.index.analysis import Analyser, is_han, site_terms
from chuisou.index.engine import AllOf, AnyOf, Condition, Keys, Phrase
from chuisou.index.terms import BREAK
from chuisou.store.pages import Wording
from chuisou.urls import host_of

_CLAUSE = re.compile(r"[^\n\t,;。、]+")
_BETWEEN_PIECES = r"[^a-z0-9一-鿿]*"


class PageText:
    """A page made ready for any number of tests."""

    def __init__(self, page: Wording) -> None:
        self.page = page
        self.title, self.text = (fold_page(spell_out(it)) for it in (page.full_title, page.text))

    @cached_property
    def skeleton(self) -> str:
        return skeleton(f"{self.title}\n{self.text}")

    @cached_property
    def sites(self) -> set[str]:
        return set(site_terms(host_of(self.page.url)).split())


Test: TypeAlias = Callable[[PageText], bool]


class Scanner:
    """For one search. It starts no compiler, so it analyses only the clauses that may match."""

    def __init__(self, analyser: Analyser) -> None:
        self._terms = cache(analyser.terms_of_clause)

    def test(self, condition: Condition) -> Test:
        match condition:
            case Phrase("sites", _):
                return self.test(AnyOf((condition,)))
            case Phrase():
                return self._phrase_test(condition)
            case Keys(keys):
                wanted = set(keys)
                return lambda text: text.page.key in wanted
            case AnyOf(parts):
                on_sites = {it for it in parts if isinstance(it, Phrase) and it.field == "sites"}
                sites = {phrase.terms[0] for phrase in on_sites}  # There may be thousands.
                tests = [self.test(part) for part in parts if part not in on_sites]
                tests += [lambda text: not sites.isdisjoint(text.sites)] if sites else []
                return lambda text: any(test(text) for test in tests)
            case AllOf(parts, unwanted):
                tests, is_out = list(map(self.test, parts)), self.test(AnyOf(unwanted))
                return lambda text: all(test(text) for test in tests) and not is_out(text)

    def _phrase_test(self, phrase: Phrase) -> Test:
        field, terms = phrase
        run, spaced = "".join(terms), f" {' '.join(terms)} "
        is_verbatim = field != "words" and all(map(is_han, terms))
        pieces = skeleton(run).split(BREAK)
        outline = _BETWEEN_PIECES.join(map(re.escape, filter(None, pieces)))

        def is_in(source: str, *, with_models: bool) -> bool:
            if is_verbatim:
                return run in source
            clauses = _CLAUSE.findall(source)
            if len(pieces) > 1:
                atoms = (self._terms(clause)[0].strip() for clause in clauses)
                return spaced in f" {f' {BREAK} '.join(filter(None, atoms))} "
            for clause in clauses:
                if pieces[0] in skeleton(clause):
                    own, models, words = self._terms(clause)
                    if spaced in f" {words if field == 'words' else own} " or (
                        with_models and run in models.split() and len(terms) == 1
                    ):
                        return True
            return False

        def test(text: PageText) -> bool:
            if not (is_verbatim or re.search(outline, text.skeleton)):
                return False
            sources = [text.title] if field == "title" else [text.title, text.text]
            return any(is_in(source, with_models=field != "text") for source in sources)

        return test
