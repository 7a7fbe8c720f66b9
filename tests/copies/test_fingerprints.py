import random
import re
from collections import Counter
from functools import reduce
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prose import ARTICLE

from chuisou import Segmenter
from chuisou.dedup import BITS, Sample, distance, lookup, simhash
from chuisou.dedup import difference as differences
from chuisou.dedup.features import HAS_DIGIT
from chuisou.dedup.hashing import mix
from chuisou.dedup.lookup import FingerprintIndex
from chuisou.dedup.probing import EXACT_WITHIN
from chuisou.dedup.sets import jaccard, shingles
from chuisou.dictionaries.characters import character_table
from chuisou.kernels import titled_texts, utf32
from chuisou.segmenter import is_word

TEXTS = st.text("数控机床加工中心轴承的 ，Ab12-я", max_size=60)
CLAUSES = st.lists(st.sampled_from(["数控机床", "加工中心的轴承", "机床 Ab", "轴承，加工", ""]))


def sample(text, title=""):
    return Sample(title, text)


def words(text):
    return list(filter(is_word, Segmenter().terms(text)))


def naive_features(text):
    previous = 0
    for unit in re.findall("[一-鿿]|[a-zа-я0-9]+", text.lower()):
        if unit >= "一":
            yield mix(previous, ord(unit)) >> 1
        else:
            yield reduce(mix, map(ord, unit), 0) >> 1 | HAS_DIGIT * (not unit.isalpha())
        previous = ord(unit) if unit >= "一" else 0


def naive_simhash(text):
    features = Counter(naive_features(text))
    sums = [0] * BITS
    for feature, count in features.items():
        products = (feature * multiplier % 2**32 for multiplier in simhash._MULTIPLIERS)
        bits = sum((each ^ each >> 15) << 32 * part for part, each in enumerate(products))
        for bit in range(BITS):
            sums[bit] += count.bit_length() * (1 if bits >> bit & 1 else -1)
    return sum((total > 0) << bit for bit, total in enumerate(sums)).to_bytes(BITS // 8, "little")


@given(TEXTS, TEXTS)
def test_fingerprint_is_the_weighted_simhash_of_the_text(title, text):
    assert sample(text, title).fingerprint[: BITS // 8] == naive_simhash(text)


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("", "轴承", "00285a0400003080100682884209022300000000"),
        (
            "6204-2RS",
            "深沟球轴承，内径20㎜。軸承 ＡＢＣ 轴承",
            "10385b54a0d85ea8d40ea8bcc33ac62365962b79",
        ),
        ("", "数控机床" * 100 + "𠮷", "44e0229163f4a991288c609ea88384e000000000"),
        ("", "CK6140 数控车床, cast iron bed", "01da348a50a4a4d9362ca498e676042021f9a962"),
    ],
)
def test_fingerprints_are_those_that_the_first_release_stored(title, text, expected):
    """The reference above shares the product's hash, so it would not notice a change in that."""
    assert sample(text, title).fingerprint.hex() == expected


def test_a_long_text_overflows_no_counter():
    text = "".join(random.Random(0).choices(ARTICLE.replace("\n", ""), k=3000))
    text = re.sub("[^一-鿿]", " ", text)
    assert sample(text).fingerprint[: BITS // 8] == naive_simhash(text)


def test_figures_tell_models_apart_but_not_visit_counts():
    figures = [
        sample(f"浏览次数：{visits}\n{ARTICLE}", model).fingerprint[BITS // 8 :]
        for model, visits in (("6204", 7), ("6204", 812), ("6205", 7))
    ]
    assert figures[0] == figures[1] != figures[2]


@given(TEXTS, TEXTS)
def test_overlap_agrees_with_plain_sets(a, b):
    ours, theirs = (set(pairwise([0, *naive_features(text)])) for text in (a, b))
    expected = len(ours & theirs) / max(len(ours | theirs), 1)
    assert differences.overlap(sample(a), sample(b)) == expected


@given(CLAUSES, CLAUSES)
def test_skipping_shared_clauses_misses_no_word(a, b):
    a, b = "。".join(a), "。".join(b)
    found = differences.difference(sample(a), sample(b), Segmenter(), by_count=True, least=0)
    ours, theirs = Counter(words(a)), Counter(words(b))
    assert sorted(found.added) == sorted(ours - theirs)
    if found.added:
        assert sorted(found.dropped) == sorted(theirs - ours)


@given(st.text(max_size=40), st.text(max_size=40))
def test_compiled_and_interpreted_kernels_agree(title, text):
    page, other = (utf32(f"{title}\n{text}"), len(title)), (utf32(f"\n{ARTICLE[:20]}{text}"), 0)
    results = []
    for form in (lambda kernel: kernel.interpreted, lambda kernel: kernel.compiled()):
        pages = titled_texts([(title, text), ("", ""), (text, title)])
        bits, weights = form(simhash._fingerprints)(*pages, character_table())
        overlap, *own = form(differences._differ)(*page, *other, character_table(), True, 0.0)
        results.append(
            (bits.tobytes(), weights.tolist(), overlap, [each.tobytes() for each in own])
        )
    assert results[0] == results[1]


def flipped(fingerprint, places):
    bits = int.from_bytes(fingerprint[:16], "little") ^ sum(1 << place for place in places)
    return bits.to_bytes(16, "little") + bytes(4)


@pytest.mark.parametrize("size", [50, lookup._FEWEST_SORTED])
def test_lookup_finds_all_that_a_scan_does_within_the_exact_distance(size):
    rng = random.Random(size)
    stored = [rng.randbytes(16) + bytes(4) for _ in range(size)]
    wanted = [rng.randbytes(16) + bytes(4) for _ in range(40)]
    for each in wanted:
        stored += (flipped(each, rng.sample(range(BITS), rng.randint(0, 26))) for _ in range(6))
        for spared in range(8):  # The worst case: three bits in every block but one.
            counts = (2 if block == spared else 3 for block in range(8))
            places = [16 * b + i for b, n in enumerate(counts) for i in rng.sample(range(16), n)]
            stored.append(flipped(each, places))
    rng.shuffle(stored)
    index = FingerprintIndex.of(enumerate(stored[:-20]))
    for key in range(len(stored) - 20, len(stored)):
        index.add(key, stored[key])
    removed = {*rng.sample(range(len(stored)), 30), len(stored) - 1}
    for key in removed:
        index.remove(key)
    for each in wanted:
        scan = sorted((distance(each, bits), key) for key, bits in enumerate(stored))
        expected = [key for bits, key in scan if bits <= EXACT_WITHIN and key not in removed]
        assert index.nearest(each, EXACT_WITHIN, 50) == expected
        assert index.nearest(each, EXACT_WITHIN, 2) == expected[:2]


@pytest.mark.parametrize("seed", range(5))
def test_a_lookup_made_ahead_gives_what_one_made_now_does(monkeypatch, seed):
    monkeypatch.setattr(lookup, "_FEWEST_SORTED", 20)
    rng, index, held = random.Random(seed), FingerprintIndex(), {}
    wanted = [rng.randbytes(16) + bytes(4) for _ in range(4)]
    for _ in range(30):
        ahead = index.frozen().look_up(wanted, bytes([EXACT_WITHIN] * 4), 3)
        for key in rng.sample(range(300), rng.randrange(8)):
            index.remove(key)
            if held.pop(key, None) is None or rng.random() < 0.5:
                held[key] = flipped(rng.choice(wanted), rng.sample(range(BITS), rng.randrange(30)))
                index.add(key, held[key])
        for each, earlier in zip(wanted, ahead, strict=True):
            scan = sorted((distance(each, bits), key) for key, bits in held.items())
            expected = [key for bits, key in scan if bits <= EXACT_WITHIN][:3]
            assert index.nearest(each, EXACT_WITHIN, 3, earlier) == expected
    assert {key: bits for key in range(300) if (bits := index.get(key))} == held


def test_nine_words_give_six_shingles_of_four():
    assert len(set(shingles(range(1, 10), 4).tolist())) == 6


def test_sets_of_20_and_19_with_7_in_common_score_7_in_32():
    assert jaccard(np.arange(20, dtype=np.uint64), np.arange(13, 32, dtype=np.uint64)) == 7 / 32
