"""Duplicate removal: accuracy through `add`, speed beside the alternatives, and the look-up."""

import random
import tracemalloc
from collections.abc import Iterator

import numpy as np
import rensa
import simhash
from common import arguments, chuisou, exported, json_lines, scratch, seconds
from jieba.analyse import extract_tags

from chuisou import Segmenter
from chuisou.dedup import Originals, Sample, distance
from chuisou.dedup.confirm import LEAST_JACCARD
from chuisou.dedup.lookup import FingerprintIndex
from chuisou.dedup.methods import Matcher
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.extract.sources import Text

corpus, _ = arguments(__doc__)
rows = json_lines(corpus / "duplicates.jsonl")
groups = [row["group"] for row in rows]
segmenter = Segmenter()


def accuracy(drops: list[tuple[int, int]]) -> str:
    right = sum(groups[copy] == groups[original] for copy, original in drops)
    lost = sum(rows[copy]["kind"] in ("sibling-product", "shared-footer") for copy, _ in drops)
    recall = right / (len(groups) - len(set(groups)))
    return f"precision {right / len(drops):.3f}, recall {recall:.3f}, look-alikes lost {lost}"


with scratch() as work:
    chuisou("add", corpus / "duplicates.jsonl", "--threshold", 0, "-w", work / "d")
    numbers = {row["id"]: i for i, row in enumerate(rows)}
    marked = (row for row in exported(work / "d") if row["duplicate_of"])
    print(
        "`add`:", accuracy([(numbers[row["url"]], numbers[row["duplicate_of"]]) for row in marked])
    )
    chuisou("add", corpus / "catalogue", "--threshold", 0, "-w", work / "c")
    print("Catalogue products kept:", sum(row["status"] == "kept" for row in exported(work / "c")))


def sample(i: int) -> Sample:
    return Sample(rows[i]["title"], rows[i]["text"])


def with_chuisou() -> Iterator[tuple[int, int]]:
    """As the command `dedup` does it."""
    texts = [Text("", row["title"], row["text"]) for row in rows]
    return ((each.text, each.earlier) for each in Matcher().nearest(texts, LEAST_JACCARD))


def with_rensa() -> Iterator[tuple[int, int]]:
    index, kept = rensa.RMinHashLSH(threshold=0.7, num_perm=128, num_bands=16), {}
    for i, row in enumerate(rows):
        text, sketch = row["text"], rensa.RMinHash(num_perm=128, seed=0)
        sketch.update([text[at : at + 3] for at in range(len(text) - 2)])
        near = next((key for key in index.query(sketch) if sketch.jaccard(kept[key]) >= 0.7), None)
        if near is None:
            index.insert(i, sketch)
            kept[i] = sketch
        else:
            yield i, near


def with_simhash() -> Iterator[tuple[int, int]]:
    index = simhash.SimhashIndex([], k=6)
    for i, row in enumerate(rows):
        fingerprint = simhash.Simhash(extract_tags(row["text"], topK=None, withWeight=True))
        if near := index.get_near_dups(fingerprint):
            yield i, int(near[0])
        else:
            index.add(str(i), fingerprint)


for method, repeats in ((with_chuisou, 5), (with_rensa, 5), (with_simhash, 1)):
    quality = accuracy(list(method()))
    rate = len(rows) / seconds(lambda method=method: list(method()), repeats)
    print(f"{method.__name__}: {rate:,.0f} texts a second; {quality}")

# Why 128 bits: the distance that takes in 99% of copies, and the unrelated pairs that it admits.
prints, firsts = [sample(i).fingerprint for i in range(len(rows))], {}
pairs = [(i, firsts[group]) for i, group in enumerate(groups) if firsts.setdefault(group, i) != i]
for bits in (64, 128):
    cut = [each[: bits // 8] for each in prints]
    within = int(np.percentile([distance(cut[a], cut[b]) for a, b in pairs], 99))
    plain = [i for i in firsts.values() if rows[i]["kind"] == "original"]
    table = np.frombuffer(b"".join(cut[i] for i in plain), np.uint64).reshape(len(plain), -1)
    close = sum(
        int((np.bitwise_count(table[:i] ^ row).sum(axis=1) <= within).sum())
        for i, row in enumerate(table)
    )
    rate = 1e6 * close / (len(plain) * (len(plain) - 1) / 2)
    print(f"{bits} bits: 99% of copies within {within}; {rate:.1f} false candidates in a million")

# Real fingerprints crowd some buckets, so the million are made of real 16-bit blocks.
news = [Sample("", row["text"]).fingerprint for row in json_lines(corpus / "news.jsonl")]
blocks = np.frombuffer(b"".join(news), np.uint16).reshape(len(news), -1)
picks = np.random.default_rng(0).integers(len(news), size=(10**6, blocks.shape[1]))
million = np.take_along_axis(blocks, picks, 0)
tracemalloc.start()
index = FingerprintIndex.of(enumerate(row.tobytes() for row in million))
index.nearest(news[0], 30, 4)
memory = tracemalloc.get_traced_memory()[0] / 1e6
tracemalloc.stop()
wanted = random.Random(0).sample(news, 1000)
each = seconds(lambda: [index.nearest(bits, 30, 4) for bits in wanted], 3)
halves = np.ascontiguousarray(million[:, :8]).view(np.uint64).T.copy()
scan = seconds(
    lambda: np.flatnonzero(np.bitwise_count(halves[0] ^ 1) + np.bitwise_count(halves[1] ^ 1) <= 30),
    5,
)
print(
    f"Among a million: {each:.2f} ms a look-up, {memory:.0f} MB; a NumPy scan takes "
    f"{scan * 1e3:.1f} ms"
)


def look_up_siblings(count: int) -> float:
    """Seconds for each of this many products that share one long text."""
    originals, blurb = Originals(segmenter, domain_terms()), rows[0]["text"][:800]

    def product(i: int) -> Sample:
        return Sample(f"AB{i}型", blurb)

    def keep_all() -> None:
        for i in range(count):
            if originals.find(page := product(i), product):
                raise SystemExit(f"Product {i} was lost.")
            originals.add(i, page)

    return seconds(keep_all) / count


for count in (5_000, 50_000):
    print(f"{count:,} pages on one template: {look_up_siblings(count) * 1e3:.2f} ms each")
