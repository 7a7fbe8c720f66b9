"""The one path from a page's content to its verdict in the store, for crawls and files alike."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import lru_cache

from chuisou.dedup import (
    BITS,
    FingerprintIndex,
    Sample,
    compare,
    distance,
    fingerprint,
    is_mostly_prose,
)
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.extract import Content, NotReadable
from chuisou.segmenter import is_word
from chuisou.store import JUDGED, Page, Pages, Status, Validators, Verdict
from chuisou.topic import Scorer
from chuisou.urls import host_of, site_of

NEAR = 32
"""In bits. Unrelated texts lie about 64 apart; 99% of measured reprints lie within 21."""

_CANDIDATES = 6
_NO_VALIDATORS = Validators()
_is_word = lru_cache(maxsize=1 << 17)(is_word)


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
        self._fingerprints: FingerprintIndex | None = None
        self._trade_terms: Container[str] = {
            *domain_terms(),
            *self.segmenter.dictionary.words,
            *(term for term in self.scorer.topic.weights if len(term) > 1),
        }
        self._samples: dict[int, tuple[Page, Sample]] = {}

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
        verdict = self._judge(pages, url, title, text)
        if content.obstacle and not verdict.cosine:
            verdict = Verdict(Status.SKIPPED, content.obstacle)
        if verdict.status is Status.SKIPPED and earlier and earlier.verdict.status in JUDGED:
            return verdict  # An empty answer is no reason to lose the text.
        self._save(pages, url, earlier, verdict, title, text, validators)
        return verdict

    def reject(self, pages: Pages, url: str, verdict: Verdict, *, final: bool = False) -> Verdict:
        """Note that a URL gave no text. An earlier text stays, unless this answer is final."""
        earlier = pages.find(url)
        if final or earlier is None or earlier.verdict.status not in JUDGED:
            self._save(pages, url, earlier, verdict, "", "", _NO_VALIDATORS)
        return verdict

    def erase(self, pages: Pages, keys: Sequence[int], verdict: Verdict) -> None:
        """Drop these pages' texts. The latest go first, so that none is promoted just to go."""
        for url in [page.url for page in pages.get(keys)][::-1]:
            self.reject(pages, url, verdict, final=True)

    def judge_all(self, pages: Pages, on_verdict: Callable[[Verdict], None]) -> None:
        """Judge every stored text again, in order of first fetch."""
        self._fingerprints = FingerprintIndex()
        self._samples.clear()
        self._judge_again(pages, pages.ids(JUDGED), on_verdict)

    def _judge_again(
        self, pages: Pages, keys: Sequence[int], on_verdict: Callable[[Verdict], object] = id
    ) -> None:
        for page in pages.get(keys):
            verdict = self._judge(pages, page.url, page.title, page.text)
            pages.set_verdict(page, verdict)
            self._remember(pages, page.id, verdict)
            on_verdict(verdict)

    def _save(
        self,
        pages: Pages,
        url: str,
        earlier: Page | None,
        verdict: Verdict,
        title: str,
        text: str,
        validators: Validators,
    ) -> None:
        index = self._index(pages)
        key = pages.save(url, earlier, verdict, title, text, validators)
        was_kept = earlier is not None and earlier.verdict.status is Status.KEPT
        if was_kept and earlier and earlier.verdict.fingerprint:
            index.remove(key, earlier.verdict.fingerprint)
            self._samples.pop(key, None)
        self._remember(pages, key, verdict)
        if was_kept:  # Its copies may now be the only ones.
            self._judge_again(pages, pages.copies(url))

    def _index(self, pages: Pages) -> FingerprintIndex:
        if self._fingerprints is None:
            self._fingerprints = FingerprintIndex(pages.fingerprints())
        return self._fingerprints

    def _remember(self, pages: Pages, key: int, verdict: Verdict) -> None:
        if verdict.status is Status.KEPT and verdict.fingerprint:
            self._index(pages).add(key, verdict.fingerprint)

    def _judge(self, pages: Pages, url: str, title: str, text: str) -> Verdict:
        sample = self._sample(url, title, text)
        if not sample.words:
            return Verdict(Status.SKIPPED, "no text")
        cosine = self.scorer.score(sample.words, sample.title).cosine
        if cosine < self.threshold:
            return Verdict(Status.OFF_TOPIC, "cosine below r", cosine=cosine)
        bits = fingerprint(sample.words)
        for key in self._index(pages).nearest(bits, NEAR, _CANDIDATES) if self.dedup else ():
            kept, kept_sample = self._kept_sample(pages, key)
            if (
                kept.url != url
                and (found := compare(sample, kept_sample, self._trade_terms)).is_copy
            ):
                apart = distance(bits, kept.verdict.fingerprint or bits)
                detail = f"{apart} of {BITS} bits apart, Jaccard {found.jaccard:.2f}"
                return Verdict(Status.DUPLICATE, "near-duplicate", detail, cosine, kept.url, bits)
        return Verdict(Status.KEPT, cosine=cosine, fingerprint=bits)

    def _sample(self, url: str, title: str, text: str) -> Sample:
        title_words, words = ([*filter(_is_word, self.segmenter.terms(t))] for t in (title, text))
        return Sample(
            title_words,
            words,
            "files" if url.startswith("file:") else site_of(host_of(url)),
            is_mostly_prose(text),
        )

    def _kept_sample(self, pages: Pages, key: int) -> tuple[Page, Sample]:
        """Cached, since the pages of one template keep meeting the same few."""
        if key not in self._samples:
            if len(self._samples) == 256:
                del self._samples[next(iter(self._samples))]
            (page,) = pages.get([key])
            self._samples[key] = page, self._sample(page.url, page.title, page.text)
        return self._samples[key]
