"""Texts in; fingerprints, candidates and evidence out. Marking a copy is left to the pipeline."""

from chuisou.dedup.originals import Copy, Originals
from chuisou.dedup.sample import Sample, site_of_page
from chuisou.dedup.simhash import BITS, distance

__all__ = ["BITS", "Copy", "Originals", "Sample", "distance", "site_of_page"]
