"""The two questions asked of every text: does its cosine reach r, and is it a copy?"""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from chuisou.dedup import BITS, Copy, Originals, Sample, site_of_page
from chuisou.dedup.confirm import Comparison
from chuisou.dedup.lists import Lists, names_a_product
from chuisou.dedup.lookup import Lookup
from chuisou.dedup.originals import look_up_all
from chuisou.dedup.simhash import fingerprints
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.extract import Document
from chuisou.extract.headings import own_heading
from chuisou.ingest.kept_pages import KeptPages
from chuisou.ingest.saved_fingerprints import SavedFingerprints
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import Body, Page, Pages, Status, Verdict
from chuisou.topic import Scorer
from chuisou.urls import host_of, sites_above

_USUAL_R = 0.01


class Appraisal(NamedTuple):
    """What a page's own text decides."""

    cosine: float
    sample: Sample | None
    """None if the page is off the topic."""
    lookup: Lookup | None = None
    """Among the pages that were kept by then."""
    compared: dict[Sample, Comparison] | None = None
    """With the kept pages that it resembles, if `compare_ahead` has looked."""


class Judgement(NamedTuple):
    verdict: Verdict
    sample: Sample | None = None
    """Only of a page that is kept."""


class Judge:
    """Gives verdicts, and writes nothing. Of two copies, the one that was judged first is kept."""

    def __init__(
        self,
        scorer: Scorer,
        threshold: float,
        folder: Path,
        *,
        dedup: bool,
        keep_sites: Set[str] = frozenset(),
    ) -> None:
        """In the `folder` it keeps a file of the fingerprints, once they are many."""
        self.scorer, self.segmenter, self.threshold = scorer, scorer.segmenter, threshold
        self.topical_cosine = threshold or scorer.topic.threshold or _USUAL_R
        """With an r of 0 every page is kept, yet some texts are still on the topic and some not."""
        self._dedup = dedup
        self._keep_sites = keep_sites
        self._saved = SavedFingerprints(folder)
        self._kept: KeptPages | None = None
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
        self._kept = KeptPages.of(pages, Originals(self.segmenter, self._terms), self._saved)

    def forget(self, pages: Pages) -> None:
        """Start as if no page were kept, to judge them all again."""
        self._saved.discard()
        originals = Originals(self.segmenter, self._terms)
        self._kept = KeptPages(originals, Lists(), pages.revision(), self._saved)

    def share(self, snapshot: Pages) -> None:
        """Trade the fingerprints in memory for a file's, if they have grown. All are committed."""
        self._synced(snapshot).share(snapshot)

    def appraise(self, texts: Sequence[tuple[str, Document | Body]]) -> list[Appraisal]:
        """Of URLs with their texts. Any thread may call it."""
        pages = [(page.title, page.text) for _, page in texts]
        cosines = self.scorer.cosines(pages)
        are_wanted = [
            cosine >= self.threshold or bool(self.kept_site(url))
            for (url, _), cosine in zip(texts, cosines, strict=True)
        ]
        simhashes = iter(fingerprints(list(compress(pages, are_wanted))))
        return [
            Appraisal(cosine, _sample(*text, next(simhashes)) if is_wanted else None)
            for text, cosine, is_wanted in zip(texts, cosines, are_wanted, strict=True)
        ]

    def appraiser(
        self, pages: Pages
    ) -> Callable[[Sequence[tuple[str, Document | Body]]], list[Appraisal]]:
        """As `appraise`, and it looks each text up among the pages that are kept by now."""
        if not self._dedup:
            return self.appraise
        index = self._synced(pages).originals.index.frozen()

        def appraise(texts: Sequence[tuple[str, Document | Body]]) -> list[Appraisal]:
            appraisals = self.appraise(texts)
            lookups = iter(look_up_all(index, [it.sample for it in appraisals if it.sample]))
            return [
                Appraisal(cosine, sample, next(lookups) if sample else None)
                for cosine, sample, *_ in appraisals
            ]

        return appraise

    def compare_ahead(self, pages: Pages, appraisal: Appraisal) -> Appraisal:
        """With the pages kept so far. `judge` is then left with those that are kept meanwhile."""
        if not (self._dedup and appraisal.sample):
            return appraisal
        kept = self._synced(pages)
        appraisal = appraisal._replace(lookup=kept.originals.look_up(appraisal.sample), compared={})
        _find_copy(pages, kept, appraisal)
        return appraisal

    def judge(
        self, pages: Pages, url: str, body: Body, appraisal: Appraisal | None, earlier: Page | None
    ) -> Judgement:
        """Store the verdict next, and then call `remember`."""
        kept = self._synced(pages)
        if earlier and earlier.verdict.status is Status.KEPT:
            kept.remove(earlier.id)
        cosine, sample, *_ = appraisal = appraisal or self.appraise([(url, body)])[0]
        if sample is None:
            return Judgement(Verdict(Status.OFF_TOPIC, Reason.BELOW_THRESHOLD, cosine=cosine))
        if self._dedup and (copy := self._as_copy(pages, kept, body, appraisal)):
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

    def _synced(self, pages: Pages) -> KeptPages:
        if self._kept is None:
            self.recall(pages)
        assert self._kept is not None
        self._kept.sync(pages)
        return self._kept

    def _as_copy(
        self, pages: Pages, kept: KeptPages, body: Body, appraisal: Appraisal
    ) -> tuple[Reason, str, Page] | None:
        def stored(key: int) -> Page:
            return next(pages.get([key]))

        def may_stand_for(key: int) -> bool:
            return not names_a_product(body, stored(key).body, self.segmenter, self._terms)

        if copy := _find_copy(pages, kept, appraisal):
            detail = english(
                "fingerprints_are_near", distance=copy.distance, bits=BITS, jaccard=copy.jaccard
            )
            return Reason.NEAR_DUPLICATE, detail, stored(copy.original)
        if body.items and (repeat := kept.lists.find(body.items, may_stand_for)):
            detail = english("items_are_shared", jaccard=repeat.jaccard)
            return Reason.REPEATS_LIST, detail, stored(repeat.original)
        return None


def _find_copy(pages: Pages, kept: KeptPages, appraisal: Appraisal) -> Copy | None:
    _, sample, lookup, compared = appraisal
    assert sample is not None
    load = partial(_stored_sample, pages)
    return kept.originals.find(sample, load, compared=compared, earlier=lookup)


def _stored_sample(pages: Pages, key: int) -> Sample:
    page = next(pages.get([key]))
    return _sample(page.url, page.body)


def _sample(url: str, body: Document | Body, simhash: tuple[bytes, int] | None = None) -> Sample:
    heading = f"{own_heading(body.title, body.headline)}\n{body.headline}"
    return Sample(body.title, body.text, site_of_page(url), heading, simhash)
