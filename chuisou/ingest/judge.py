"""The two questions asked of every text: does its cosine reach r, and is it a copy?"""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from chuisou.dedup import BITS, Originals, Sample, site_of_page
from chuisou.dedup.confirm import Comparison
from chuisou.dedup.lists import Lists, names_a_product
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.extract import Document
from chuisou.extract.headings import own_heading
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import Body, Page, Pages, Status, Verdict
from chuisou.topic import Scorer
from chuisou.urls import host_of, sites_above

_CHANGES_AT_ONCE = 10_000
_USUAL_R = 0.01


class Appraisal(NamedTuple):
    """What a page's own text decides."""

    cosine: float
    sample: Sample | None
    """None if the page is off the topic."""
    compared: dict[Sample, Comparison] | None = None
    """With the kept pages that it resembles, if `compare_ahead` has looked."""


class Judgement(NamedTuple):
    verdict: Verdict
    sample: Sample | None = None
    """Only of a page that is kept."""


@dataclass(slots=True)
class _KeptPages:
    """What finding copies needs of them, as of a revision of the store."""

    originals: Originals
    lists: Lists
    revision: int

    def remove(self, key: int) -> None:
        self.originals.remove(key)
        self.lists.remove(key)

    def sync(self, pages: Pages) -> None:
        """Take in what has been stored without the judge, by this worker or another."""
        while self.revision < pages.revision():
            changes = pages.changes(self.revision, _CHANGES_AT_ONCE)
            for _, key, _ in changes:
                self.remove(key)
            for key, fingerprint, items in pages.marks([key for _, key, kept in changes if kept]):
                self.originals.add_fingerprint(key, fingerprint)
                self.lists.add(key, items)
            self.revision = changes[-1][0]


class Judge:
    """Gives verdicts, and writes nothing. Of two copies, the one that was judged first is kept."""

    def __init__(
        self, scorer: Scorer, threshold: float, *, dedup: bool, keep_sites: Set[str] = frozenset()
    ) -> None:
        self.scorer, self.segmenter, self.threshold = scorer, scorer.segmenter, threshold
        self.topical_cosine = threshold or scorer.topic.threshold or _USUAL_R
        """With an r of 0 every page is kept, yet some texts are still on the topic and some not."""
        self._dedup = dedup
        self._keep_sites = keep_sites
        self._kept: _KeptPages | None = None
        self._terms = {
            *domain_terms(),
            *self.segmenter.dictionary.words,
            *(term for term in scorer.topic.weights if len(term) > 1),
        }

    def kept_site(self, url: str) -> str | None:
        """The site, of those that are kept whatever their cosine, that a URL lies under."""
        above = sites_above(host_of(url)) if self._keep_sites else ()
        return next((site for site in above if site in self._keep_sites), None)

    def recall(self, pages: Pages) -> None:
        """Read the kept pages afresh, forgetting any of a transaction that was rolled back."""
        originals = Originals(self.segmenter, self._terms, pages.fingerprints())
        self._kept = _KeptPages(originals, Lists(pages.lists()), pages.revision())

    def forget(self, pages: Pages) -> None:
        """Start as if no page were kept, to judge them all again."""
        self._kept = _KeptPages(Originals(self.segmenter, self._terms), Lists(), pages.revision())

    def appraise(self, texts: Sequence[tuple[str, Document | Body]]) -> list[Appraisal]:
        """Of URLs with their texts. A stage at a time keeps the processor's caches warm."""
        cosines = [self.scorer.cosine(page.title, page.text) for _, page in texts]
        return [
            Appraisal(
                cosine,
                _sample(url, page) if cosine >= self.threshold or self.kept_site(url) else None,
            )
            for (url, page), cosine in zip(texts, cosines, strict=True)
        ]

    def compare_ahead(self, pages: Pages, appraisal: Appraisal) -> Appraisal:
        """With the pages kept so far. `judge` is then left with those that are kept meanwhile."""
        if not (self._dedup and appraisal.sample):
            return appraisal
        compared: dict[Sample, Comparison] = {}
        originals = self._synced(pages).originals
        originals.find(appraisal.sample, partial(_stored_sample, pages), compared=compared)
        return appraisal._replace(compared=compared)

    def judge(
        self, pages: Pages, url: str, body: Body, appraisal: Appraisal | None, earlier: Page | None
    ) -> Judgement:
        """Store the verdict next, and then call `remember`."""
        kept = self._synced(pages)
        if earlier and earlier.verdict.status is Status.KEPT:
            kept.remove(earlier.id)
        cosine, sample, compared = appraisal or self.appraise([(url, body)])[0]
        if sample is None:
            return Judgement(Verdict(Status.OFF_TOPIC, Reason.BELOW_THRESHOLD, cosine=cosine))
        if self._dedup and (copy := self._as_copy(pages, kept, body, sample, compared)):
            reason, detail, original = copy
            return Judgement(
                Verdict(Status.DUPLICATE, reason, detail, cosine, original.url, sample.fingerprint)
            )
        verdict = Verdict(Status.KEPT, cosine=cosine, fingerprint=sample.fingerprint)
        if cosine < self.threshold and (site := self.kept_site(url)):
            verdict = replace(verdict, reason=Reason.KEPT_SITE, detail=site)
        return Judgement(verdict, sample)

    def remember(self, pages: Pages, key: int, body: Body, judgement: Judgement) -> None:
        assert self._kept is not None
        if judgement.sample is not None:
            self._kept.originals.add(key, judgement.sample)
            self._kept.lists.add(key, body.items)
        self._kept.revision = pages.revision()

    def _synced(self, pages: Pages) -> _KeptPages:
        if self._kept is None:
            self.recall(pages)
        assert self._kept is not None
        self._kept.sync(pages)
        return self._kept

    def _as_copy(
        self,
        pages: Pages,
        kept: _KeptPages,
        body: Body,
        sample: Sample,
        compared: dict[Sample, Comparison] | None,
    ) -> tuple[Reason, str, Page] | None:
        def stored(key: int) -> Page:
            return next(pages.get([key]))

        def may_stand_for(key: int) -> bool:
            return not names_a_product(body, stored(key).body, self.segmenter, self._terms)

        if copy := kept.originals.find(sample, partial(_stored_sample, pages), compared=compared):
            detail = english(
                "fingerprints_are_near", distance=copy.distance, bits=BITS, jaccard=copy.jaccard
            )
            return Reason.NEAR_DUPLICATE, detail, stored(copy.original)
        if body.items and (repeat := kept.lists.find(body.items, may_stand_for)):
            detail = english("items_are_shared", jaccard=repeat.jaccard)
            return Reason.REPEATS_LIST, detail, stored(repeat.original)
        return None


def _stored_sample(pages: Pages, key: int) -> Sample:
    page = next(pages.get([key]))
    return _sample(page.url, page.body)


def _sample(url: str, body: Document | Body) -> Sample:
    heading = f"{own_heading(body.title, body.headline)}\n{body.headline}"
    return Sample(body.title, body.text, site_of_page(url), heading)
