import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prose import ARTICLE

from chuisou import Segmenter
from chuisou.dedup import BITS, Sample, distance
from chuisou.dedup import difference as differences
from chuisou.dedup import sample as samples
from chuisou.dedup.hashing import hash_of, mix
from chuisou.dedup.lookup import EXACT_WITHIN, FingerprintIndex
from chuisou.dedup.sets import jaccard, shingles
from chuisou.dictionaries.characters import character_table
from chuisou.kernels import utf32
from chuisou.segmenter import is_word

TEXTS = st.text("数控机床加工中心轴承的 ，Ab12-я", max_size=60)


def sample(text, title=""):
    return Sample(title, text, Segmenter().dictionary)


def words(text):
    return list(filter(is_word, Segmenter().terms(text)))


def naive_simhash(text):
    sums = [0] * BITS
    for word, count in Counter(words(text)).items():
        feature = hash_of(word)
        bits = sum(
            (mix(feature, part) << 1 | feature >> part & 1) << 32 * part for part in range(4)
        )
        for bit in range(BITS):
            sums[bit] += min(len(word), 3) * count.bit_length() * (1 if bits >> bit & 1 else -1)
    return sum((total > 0) << bit for bit, total in enumerate(sums)).to_bytes(BITS // 8, "little")


@given(TEXTS, TEXTS)
def test_fingerprint_is_the_weighted_simhash_of_the_text(title, text):
    assert sample(text, title).fingerprint[: BITS // 8] == naive_simhash(text)


def test_stored_fingerprints_keep_their_meaning():
    assert (
        sample("CK6140 lathe, cast iron bed").fingerprint.hex()
        == "67b758e90dab966798c1d2c6cfc8a4cf43f25345"
    )


@given(TEXTS, TEXTS)
def test_difference_agrees_with_plain_sets(a, b):
    found = differences.difference(sample(a), sample(b), by_count=False, least=0)
    ours, theirs = (set(zip(["", *words(text)], words(text), strict=False)) for text in (a, b))
    assert found.jaccard == len(ours & theirs) / max(len(ours | theirs), 1)
    assert sorted(found.added) == sorted(set(words(a)) - set(words(b)))
    assert sorted(found.dropped) == sorted(set(words(b)) - set(words(a)))


@given(st.text(max_size=40), st.text(max_size=40))
def test_compiled_and_interpreted_kernels_agree(title, text):
    tables = character_table(), Segmenter().dictionary.reverse_layers
    data, other = utf32(f"{title}\n{text}"), sample(ARTICLE[:20] + text)
    results = []
    for form in (lambda kernel: kernel.interpreted, lambda kernel: kernel.compiled()):
        codes, found, first, bits = form(samples._read)(data, len(title), *tables, None)
        pair = (codes.tobytes(), found.tobytes(), first), (other.codes, other.words, other.first)
        overlap, spelled = form(differences._differ)(*pair, True, 0.0)
        results.append((pair, bits.tobytes(), overlap, spelled.tobytes()))
    assert results[0] == results[1]


def flipped(fingerprint, places):
    bits = int.from_bytes(fingerprint[:16], "little") ^ sum(1 << place for place in places)
    return bits.to_bytes(16, "little") + bytes(4)


@pytest.mark.parametrize("size", [50, 6000])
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
    index = FingerprintIndex(enumerate(stored[:-20]))
    index.nearest(wanted[0], 0, 1)
    for key in range(len(stored) - 20, len(stored)):
        index.add(key, stored[key])
    removed = set(rng.sample(range(len(stored)), 30))
    for key in removed:
        index.remove(key)
    for each in wanted:
        scan = sorted((distance(each, bits), key) for key, bits in enumerate(stored))
        expected = [key for bits, key in scan if bits <= EXACT_WITHIN and key not in removed]
        assert index.nearest(each, EXACT_WITHIN, 50) == expected
        assert index.nearest(each, EXACT_WITHIN, 2) == expected[:2]


def test_nine_words_give_six_shingles_of_four():
    assert len(set(shingles(range(1, 10), 4).tolist())) == 6


def test_sets_of_20_and_19_with_7_in_common_score_7_in_32():
    assert jaccard(np.arange(20, dtype=np.uint64), np.arange(13, 32, dtype=np.uint64)) == 7 / 32
