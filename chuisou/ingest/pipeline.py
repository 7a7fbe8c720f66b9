"""The one path from a page's content to its verdict in the store, for crawls and files alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chuisou.dedup import BITS, Originals, Sample, site_of_page
from chuisou.dedup.lists import Lists, names_a_product, pack_items
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.extract import Document, NotReadable
from chuisou.store import JUDGED, Body, Page, Pages, Status, Validators, Verdict
from chuisou.topic import Scorer

_NO_BODY, _NO_VALIDATORS = Body(), Validators()
_CHANGES_AT_ONCE = 10_000


def verdict_on(problem: NotReadable) -> Verdict:
    status = Status.FAILED if problem.broken else Status.SKIPPED
    return Verdict(status, problem.reason, problem.detail)


class Appraisal(NamedTuple):
    """What a page's own text decides."""

    cosine: float
    sample: Sample | None
    """None if the cosine is below r."""


@dataclass(slots=True)
class _Memory:
    """The kept pages, as of a revision of the store."""

    originals: Originals
    lists: Lists
    revision: int

    def note(self, pages: Pages, key: int, body: Body, sample: Sample | None) -> None:
        """Take in a verdict that was just stored. Only a kept page has a sample."""
        if sample is not None:
            self.originals.add(key, sample)
            self.lists.add(key, body.items)
        self.revision = pages.revision()

    def remove(self, key: int) -> None:
        self.originals.remove(key)
        self.lists.remove(key)

    def follow(self, pages: Pages) -> None:
        """Take in what other workers have stored."""
        while self.revision < pages.revision():
            changes = pages.changes(self.revision, _CHANGES_AT_ONCE)
            for _, key, _ in changes:
                self.remove(key)
            for key, fingerprint, items in pages.marks([key for _, key, kept in changes if kept]):
                self.originals.add_fingerprint(key, fingerprint)
                self.lists.add(key, items)
            self.revision = changes[-1][0]


@dataclass
class Pipeline:
    scorer: Scorer
    threshold: float
    dedup: bool
    verdicts_stand: bool = False
    """Whether the stored verdicts were reached under these very settings."""

    def __post_init__(self) -> None:
        self.segmenter = self.scorer.segmenter
        self._memory: _Memory | None = None
        self._terms = {
            *domain_terms(),
            *self.segmenter.dictionary.words,
            *(term for term in self.scorer.topic.weights if len(term) > 1),
        }

    def appraise(self, texts: Sequence[tuple[str, Document | Body]]) -> list[Appraisal]:
        """Of URLs with their content. A stage at a time keeps the processor's caches warm."""
        cosines = [self.scorer.cosine(page.title, page.text) for _, page in texts]
        return [
            Appraisal(cosine, _sample(*text) if cosine >= self.threshold else None)
            for text, cosine in zip(texts, cosines, strict=True)
        ]

    def record(
        self,
        pages: Pages,
        url: str,
        content: Document,
        validators: Validators = _NO_VALIDATORS,
        appraisal: Appraisal | None = None,
    ) -> Verdict:
        """Judge and store what was read at a URL, in place of any earlier version."""
        if content.garbled:
            detail = "its bytes are not in the encoding that it declares"
            return self.reject(pages, url, Verdict(Status.FAILED, "wrong encoding", detail))
        if content.noindex or content.lists_links:
            reason = "noindex" if content.noindex else "sitemap or feed"
            return self.reject(pages, url, Verdict(Status.SKIPPED, reason), final=True)
        earlier = pages.find(url)
        body = Body(
            content.title,
            content.text,
            content.headline,
            pack_items(content.items),
            content.published,
        )
        was_judged = earlier is not None and earlier.verdict.status in JUDGED
        if earlier and was_judged and self.verdicts_stand and earlier.body == body:
            pages.save(url, earlier, earlier.verdict, body, validators, content.imprint)
            return earlier.verdict
        if content.obstacle and not self.scorer.cosine("", body.text):
            verdict, sample = Verdict(Status.SKIPPED, content.obstacle), None
        else:
            verdict, sample = self._judge(
                pages, url, earlier.id if earlier else None, body, appraisal
            )
        # An empty answer erases nothing.
        if verdict.status is not Status.SKIPPED or not was_judged:
            self._save(pages, url, earlier, verdict, body, validators, sample, content.imprint)
        return verdict

    def reject(self, pages: Pages, url: str, verdict: Verdict, *, final: bool = False) -> Verdict:
        """Note that a URL gave no text. An earlier text stays, unless this answer is final."""
        earlier = pages.find(url)
        if final or earlier is None or earlier.verdict.status not in JUDGED:
            self._save(pages, url, earlier, verdict)
        return verdict

    def erase(self, pages: Pages, keys: Sequence[int], verdict: Verdict) -> None:
        """Drop these pages' texts. The latest go first, so that none is promoted just to go."""
        for url in [page.url for page in pages.get(keys)][::-1]:
            self.reject(pages, url, verdict, final=True)

    def judge_all(self, pages: Pages, on_verdict: Callable[[Verdict], None]) -> None:
        """Judge every stored text again, in order of first fetch."""
        self._memory = _Memory(Originals(self.segmenter, self._terms), Lists(), pages.revision())
        self._judge_again(pages, pages.ids(JUDGED), on_verdict)

    def recall(self, pages: Pages) -> None:
        """Read the kept pages afresh, forgetting any of a transaction that was rolled back."""
        originals = Originals(self.segmenter, self._terms, pages.fingerprints())
        self._memory = _Memory(originals, Lists(pages.lists()), pages.revision())

    def _judge_again(
        self, pages: Pages, keys: Sequence[int], on_verdict: Callable[[Verdict], object] = id
    ) -> None:
        for page in pages.get(keys):
            memory = self._kept(pages)
            verdict, sample = self._judge(pages, page.url, page.id, page.body)
            pages.set_verdict(page, verdict)
            memory.note(pages, page.id, page.body, sample)
            on_verdict(verdict)

    def _save(
        self,
        pages: Pages,
        url: str,
        earlier: Page | None,
        verdict: Verdict,
        body: Body = _NO_BODY,
        validators: Validators = _NO_VALIDATORS,
        sample: Sample | None = None,
        imprint: str = "",
    ) -> None:
        memory = self._kept(pages)
        key = pages.save(url, earlier, verdict, body, validators, imprint)
        was_kept = earlier is not None and earlier.verdict.status is Status.KEPT
        if was_kept:
            memory.remove(key)
        memory.note(pages, key, body, sample)
        if was_kept:  # Its copies may now be the only ones.
            self._judge_again(pages, pages.copies(url))

    def _kept(self, pages: Pages) -> _Memory:
        if self._memory is None:
            self.recall(pages)
        assert self._memory is not None
        self._memory.follow(pages)
        return self._memory

    def _judge(
        self,
        pages: Pages,
        url: str,
        key: int | None,
        body: Body,
        appraisal: Appraisal | None = None,
    ) -> tuple[Verdict, Sample | None]:
        """The sample comes back only for a page that is kept."""
        if not any(map(str.isalnum, body.text)):
            return Verdict(Status.SKIPPED, "no text"), None
        cosine, sample = appraisal or self.appraise([(url, body)])[0]
        if sample is None:
            return Verdict(Status.OFF_TOPIC, "cosine below r", cosine=cosine), None
        originals, lists = (memory := self._kept(pages)).originals, memory.lists

        def stored(other: int) -> Page:
            return next(pages.get([other]))

        def load(other: int) -> Sample:
            page = stored(other)
            return _sample(page.url, page.body)

        def may_stand_for(other: int) -> bool:
            return other != key and not names_a_product(
                body, stored(other).body, self.segmenter, self._terms
            )

        if self.dedup and (copy := originals.find(sample, load, itself=key)):
            reason, original = "near-duplicate", copy.original
            detail = f"{copy.distance} of {BITS} bits apart, Jaccard {copy.jaccard:.2f}"
        elif self.dedup and body.items and (repeat := lists.find(body.items, may_stand_for)):
            reason, original = "repeats a list", repeat.original
            detail = f"Jaccard {repeat.jaccard:.2f} of their items"
        else:
            return Verdict(Status.KEPT, cosine=cosine, fingerprint=sample.fingerprint), sample
        return Verdict(
            Status.DUPLICATE, reason, detail, cosine, stored(original).url, sample.fingerprint
        ), None


def _sample(url: str, body: Document | Body) -> Sample:
    return Sample(body.title, body.text, site_of_page(url))
