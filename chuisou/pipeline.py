"""The one path from a page's content to its verdict in the store, for crawls and files alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from chuisou.dedup import BITS, Originals, Sample, site_of_page
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.extract import Content, NotReadable
from chuisou.store import JUDGED, Page, Pages, Status, Validators, Verdict
from chuisou.topic import Scorer

_NO_VALIDATORS = Validators()


def verdict_on(problem: NotReadable) -> Verdict:
    status = Status.FAILED if problem.broken else Status.SKIPPED
    return Verdict(status, problem.reason, problem.detail)


@dataclass
class Pipeline:
    scorer: Scorer
    threshold: float
    dedup: bool
    verdicts_stand: bool = False
    """Whether the stored verdicts were reached under these very settings."""

    def __post_init__(self) -> None:
        self.segmenter = self.scorer.segmenter
        self._originals: Originals | None = None
        self._terms = {
            *domain_terms(),
            *self.segmenter.dictionary.words,
            *(term for term in self.scorer.topic.weights if len(term) > 1),
        }

    def record(
        self, pages: Pages, url: str, content: Content, validators: Validators = _NO_VALIDATORS
    ) -> Verdict:
        """Judge and store what was read at a URL, in place of any earlier version."""
        if content.garbled:
            detail = "its bytes are not in the encoding that it declares"
            return self.reject(pages, url, Verdict(Status.FAILED, "wrong encoding", detail))
        if content.noindex or content.lists_links:
            reason = "noindex" if content.noindex else "sitemap or feed"
            return self.reject(pages, url, Verdict(Status.SKIPPED, reason), final=True)
        earlier = pages.find(url)
        title, text = content.title, content.text
        if (
            earlier is not None
            and self.verdicts_stand
            and earlier.verdict.status in JUDGED
            and (earlier.title, earlier.text) == (title, text)
        ):
            pages.save(url, earlier, earlier.verdict, title, text, validators)
            return earlier.verdict
        verdict, sample = self._judge(pages, url, earlier.id if earlier else None, title, text)
        if content.obstacle and not verdict.cosine:
            verdict, sample = Verdict(Status.SKIPPED, content.obstacle), None
        if verdict.status is Status.SKIPPED and earlier and earlier.verdict.status in JUDGED:
            return verdict  # An empty answer is no reason to lose the text.
        self._save(pages, url, earlier, verdict, title, text, validators, sample)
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
        self._originals = Originals(self._terms)
        self._judge_again(pages, pages.ids(JUDGED), on_verdict)

    def _judge_again(
        self, pages: Pages, keys: Sequence[int], on_verdict: Callable[[Verdict], object] = id
    ) -> None:
        for page in pages.get(keys):
            verdict, sample = self._judge(pages, page.url, page.id, page.title, page.text)
            pages.set_verdict(page, verdict)
            if sample is not None:
                self._kept(pages).add(page.id, sample)
            on_verdict(verdict)

    def _save(
        self,
        pages: Pages,
        url: str,
        earlier: Page | None,
        verdict: Verdict,
        title: str = "",
        text: str = "",
        validators: Validators = _NO_VALIDATORS,
        sample: Sample | None = None,
    ) -> None:
        originals = self._kept(pages)
        key = pages.save(url, earlier, verdict, title, text, validators)
        was_kept = earlier is not None and earlier.verdict.status is Status.KEPT
        if was_kept:
            originals.remove(key)
        if sample is not None:
            originals.add(key, sample)
        if was_kept:  # Its copies may now be the only ones.
            self._judge_again(pages, pages.copies(url))

    def _kept(self, pages: Pages) -> Originals:
        if self._originals is None:
            self._originals = Originals(self._terms, pages.fingerprints())
        return self._originals

    def _judge(
        self, pages: Pages, url: str, key: int | None, title: str, text: str
    ) -> tuple[Verdict, Sample | None]:
        """The sample comes back only for a page that is kept."""
        if not any(map(str.isalnum, text)):
            return Verdict(Status.SKIPPED, "no text"), None
        cosine = self.scorer.read(title, text).cosine
        if cosine < self.threshold:
            return Verdict(Status.OFF_TOPIC, "cosine below r", cosine=cosine), None
        sample = Sample(title, text, self.segmenter.dictionary, site_of_page(url))

        def load(kept: int) -> Sample:
            (page,) = pages.get([kept])
            return Sample(page.title, page.text, self.segmenter.dictionary, site_of_page(page.url))

        copy = self._kept(pages).find(sample, load, itself=key) if self.dedup else None
        if copy is None:
            return Verdict(Status.KEPT, cosine=cosine, fingerprint=sample.fingerprint), sample
        (original,) = pages.get([copy.original])
        detail = f"{copy.distance} of {BITS} bits apart, Jaccard {copy.jaccard:.2f}"
        return Verdict(
            Status.DUPLICATE, "near-duplicate", detail, cosine, original.url, sample.fingerprint
        ), None
