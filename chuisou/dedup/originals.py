"""The pages kept so far, and the search among them for the one that a new page copies."""

from collections import OrderedDict
from collections.abc import Callable, Sequence, Set
from typing import NamedTuple

from chuisou.dedup.confirm import LEAST_JACCARD, Comparison, compare
from chuisou.dedup.lookup import FingerprintIndex, FrozenIndex, Lookup
from chuisou.dedup.sample import Sample
from chuisou.dedup.simhash import distance, near
from chuisou.segmenter import Segmenter

CANDIDATES = 4

_CACHED_CHARACTERS = 4_000_000  # About 25 MB.
_OVERHEAD_CHARACTERS = 100


class Copy(NamedTuple):
    original: int
    distance: int
    jaccard: float


def look_up_all(index: FrozenIndex, pages: Sequence[Sample]) -> list[Lookup]:
    distances = bytes(near(page.weight) for page in pages)
    return index.look_up([page.fingerprint for page in pages], distances, CANDIDATES)


class Originals:
    """Knows every kept page's fingerprint, and holds the texts of the latest few."""

    def __init__(self, segmenter: Segmenter, trade_terms: Set[str]) -> None:
        self._segmenter, self._trade_terms = segmenter, trade_terms
        self.index = FingerprintIndex()
        self._samples: OrderedDict[int, Sample] = OrderedDict()
        self._cached = 0

    def add(self, key: int, sample: Sample) -> None:
        self.index.add(key, sample.fingerprint)
        self._cache(key, sample)

    def remove(self, key: int) -> None:
        self.index.remove(key)
        self._forget(key)

    def look_up(self, page: Sample) -> Lookup:
        return self.index.look_up(page.fingerprint, near(page.weight), CANDIDATES)

    def find(
        self,
        page: Sample,
        load: Callable[[int], Sample],
        least: float = LEAST_JACCARD,
        compared: dict[Sample, Comparison] | None = None,
        earlier: Lookup | None = None,
    ) -> Copy | None:
        """`load` gives the sample of a key that is no longer cached.

        `compared` keeps the page's comparisons, so that a second search makes only the new ones.
        Likewise `earlier`, which `look_up` or `look_up_all` gave.
        """
        compared = {} if compared is None else compared
        for key in self.index.nearest(page.fingerprint, near(page.weight), CANDIDATES, earlier):
            if (kept := self._samples.get(key)) is None:
                self._cache(key, kept := load(key))
            if kept not in compared:
                compared[kept] = compare(page, kept, self._segmenter, self._trade_terms, least)
            if (found := compared[kept]).is_copy:
                return Copy(key, distance(page.fingerprint, kept.fingerprint), found.jaccard)
        return None

    def _cache(self, key: int, sample: Sample) -> None:
        self._samples[key] = sample
        self._cached += len(sample.text) + _OVERHEAD_CHARACTERS
        while self._cached > _CACHED_CHARACTERS and len(self._samples) > 1:
            self._forget(next(iter(self._samples)))

    def _forget(self, key: int) -> None:
        if (sample := self._samples.pop(key, None)) is not None:
            self._cached -= len(sample.text) + _OVERHEAD_CHARACTERS
