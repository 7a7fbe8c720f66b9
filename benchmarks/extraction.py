"""Main text beside trafilatura: character 4-gram F1, and pages a second."""

import statistics
from collections import Counter

import trafilatura
from common import arguments, seconds

from chuisou.extract import extract
from chuisou.extract.formats import WITHOUT_LINKS

corpus, _ = arguments(__doc__)
files = sorted((corpus / "extraction").glob("*.html"))
bodies = [file.read_bytes() for file in files]


def grams(text: str) -> Counter[str]:
    text = "".join(text.split())
    return Counter(text[i : i + 4] for i in range(len(text) - 3))


def f1(found: str, gold: str) -> float:
    ours, theirs = grams(found), grams(gold)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def read_ours(body: bytes, robots: tuple[str, ...] = ()) -> str:
    return extract(body, "http://example.com/", "text/html; charset=utf-8", robots).text


readers = {
    "chuisou": lambda body: read_ours(body, WITHOUT_LINKS),
    "chuisou, links too": read_ours,
    "trafilatura": lambda body: trafilatura.extract(body.decode()) or "",
    "trafilatura, no comments": lambda body: (
        trafilatura.extract(body.decode(), include_comments=False) or ""
    ),
    "trafilatura, fast": lambda body: (
        trafilatura.extract(body.decode(), include_comments=False, fast=True) or ""
    ),
}
golds = [file.with_suffix(".txt").read_text(encoding="utf-8") for file in files]
for name, read in readers.items():
    quality = statistics.mean(map(f1, map(read, bodies), golds))
    rate = len(bodies) / seconds(lambda read=read: list(map(read, bodies)), 3)
    print(f"{name}: F1 {quality:.3f}, {rate:.0f} pages a second")
