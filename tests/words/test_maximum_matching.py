import pytest
from hypothesis import given
from hypothesis import strategies as st

from chuisou.dictionaries.characters import fold
from chuisou.errors import InputError
from chuisou.segmenter import Segmenter

ALPHABET = "数控机床𠮷"
WORDS = st.sets(st.text(ALPHABET, min_size=1, max_size=6), max_size=30)
TEXTS = st.text(ALPHABET + "，", max_size=40)


def naive_reverse_match(text, words):
    found = []
    while text:
        found.append(next((text[i:] for i in range(len(text)) if text[i:] in words), text[-1]))
        text = text[: -len(found[-1])]
    return found[::-1]


def naive_forward_match(text, words):
    found = []
    while text:
        ends = range(len(text), 0, -1)
        found.append(next((text[:i] for i in ends if text[:i] in words), text[0]))
        text = text[len(found[-1]) :]
    return found


@given(WORDS, TEXTS)
def test_rmm_agrees_with_naive_reverse_matching(only, words, text):
    assert only(words).cut(text) == naive_reverse_match(text, words)


@given(WORDS, TEXTS)
def test_mm_agrees_with_naive_forward_matching(only, words, text):
    assert only(words, "mm").cut(text) == naive_forward_match(text, words)


@given(WORDS, TEXTS)
def test_bidirectional_keeps_what_both_directions_agree_on_and_invents_nothing(only, words, text):
    reverse, forward, settled = (
        set(only(words, mode).offsets(text)) for mode in ("rmm", "mm", "bidirectional")
    )
    assert reverse & forward <= settled <= reverse | forward


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"主轴": 9000, "轴承": 5}, ["主轴", "承"]),
        ({"主轴": 5, "轴承": 9000}, ["主", "轴承"]),
        ({"主轴": 50, "轴承": 50}, ["主", "轴承"]),
    ],
)
def test_bidirectional_takes_the_commoner_reading_and_rmm_on_a_tie(only, counts, expected):
    assert only(counts, "bidirectional").cut("主轴承") == expected


def test_a_stem_shared_by_many_words_finds_each_of_them(only):
    words = [fold(chr(code)) + "机床" for code in range(0x5000, 0x5200)]
    assert only(words).cut("".join(words)) == words


def test_the_longest_allowed_word_is_matched(only):
    word = "轴" * 62 + "承"
    assert only([word]).cut("轴" + word) == ["轴", word]


def test_the_default_is_reverse_matching_over_general_and_domain_words(segmenter):
    assert segmenter.cut("供应CK6140数控车床") == ["供应", "CK6140", "数控车床"]
    assert segmenter.cut("研究生命起源") == ["研究", "生命", "起源"]
    assert Segmenter("mm").cut("研究生命起源") == ["研究生", "命", "起源"]


def test_domain_mode_emits_only_domain_terms():
    domain = Segmenter("domain")
    assert domain.cut("我们今天供应數控車床，还有轴承。") == ["數控車床", "轴承"]
    assert domain.terms("供应數控車床") == ["数控车床"]
    assert domain.tokenize("供应數控車床") == [("数控车床", 2, 6)]


def test_domain_mode_finds_no_term_across_two_words():
    assert Segmenter("domain").cut("手机床头") == []


@pytest.mark.parametrize(
    ("mode", "message"), [("fastest", "Choose from rmm"), ("model", "dict train")]
)
def test_an_unusable_mode_is_refused_with_the_remedy(mode, message):
    with pytest.raises(InputError, match=message):
        Segmenter(mode)
