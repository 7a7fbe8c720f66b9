"""The tables that NumPy builds, against the obvious way to make each."""

import re
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from chuisou.dictionaries import general
from chuisou.dictionaries.layers import cost_of_count, span_cost
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.vocabulary import Vocabulary, probed_slots

WORDS = st.text("数控车床a𠀀", min_size=1, max_size=5)
SEEDED = settings(derandomize=True, deadline=None)


@SEEDED
@given(st.dictionaries(WORDS, st.integers(0, 10**9)), st.lists(WORDS))
def test_the_layers_hold_each_word_with_its_cost_and_no_other(counts, others):
    dictionary = Dictionary(counts, general=False, domain=False)
    for word in [*counts, *others]:
        cost = cost_of_count(counts[word]) if counts.get(word) else 0
        codes = list(map(ord, word))
        assert span_cost(dictionary.reverse_layers, codes, 0, len(word)) == cost
        assert span_cost(dictionary.forward_layers, codes[::-1], 0, len(word)) == cost


@SEEDED
@given(st.lists(st.integers(0, 7), max_size=8))
def test_probing_finds_each_key_before_an_empty_slot(firsts):
    slots = (probed_slots(16, np.array(firsts, np.int64), 7) - 16).tolist()
    assert len(set(slots) & set(range(8))) == len(firsts)
    for first, slot in zip(firsts, slots, strict=True):
        assert {(first + step) % 8 for step in range((slot - first) % 8)} <= set(slots)


@SEEDED
@given(st.lists(WORDS))
def test_a_vocabulary_gives_back_its_words(words):
    assert list(Vocabulary.of(words)) == words
    assert list(Vocabulary.of_column(np.array(words, "U9"))) == words


def test_the_general_words_are_those_that_the_rules_leave_one_by_one():
    entries = general._jieba_entries().tolist()
    counts = {word: count for word, count, _ in entries}
    adjectives = {word for word, _, tag in entries if tag == "a"}
    total, endings = sum(counts.values()), Counter()
    for word, count in counts.items():
        endings[word[-1]] += count

    def is_word(word, count, tag):
        if len(word) == 1:
            return True
        halves = [(counts.get(word[:i], 0), counts.get(word[i:], 0)) for i in range(1, len(word))]
        if any(count * total < 3 * left * right for left, right in halves):
            return False
        if count < 20_000 and re.fullmatch(general._COUNTED, word):
            return False
        if len(word) > 3:
            is_phrase = any(min(pair) > 10 * count for pair in halves[1:-1])
            return tag == "i" or not (is_phrase or (tag == "nt" and len(word) > 4))
        if count <= 3 and any(min(pair) for pair in halves):
            return False
        if word[0] in "不很较更" and word[1:] in adjectives and tag in ("a", "d", "ad"):
            return count >= halves[0][1] / 10
        return len(word) > 2 or count * total >= endings[word[0]] * halves[0][1]

    words, their_counts = general.general_words()
    expected = {word: count for word, count, tag in entries if is_word(word, count, tag)}
    assert sorted(zip(words, their_counts.tolist(), strict=True)) == sorted(expected.items())
