"""Words in; fingerprints, candidates and evidence out. Marking a copy is left to the pipeline."""

from chuisou.dedup.confirm import Comparison, Sample, compare, is_mostly_prose
from chuisou.dedup.lookup import FingerprintIndex
from chuisou.dedup.simhash import BITS, distance, fingerprint

__all__ = [
    "BITS",
    "Comparison",
    "FingerprintIndex",
    "Sample",
    "compare",
    "distance",
    "fingerprint",
    "is_mostly_prose",
]
