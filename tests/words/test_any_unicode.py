"""What holds for any text, in every mode, interpreted and compiled."""

import random
from itertools import accumulate

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from chuisou.dictionaries.characters import fold, normalize
from chuisou.segmenter import MODES, Segmenter
from chuisou.segmenter.correcting import WEIGHTS
from chuisou.segmenter.model import Model

PIECES = [
    *"\0\ud800\udfff\U0010ffff\U00033fff\U000e0100\ufeff\ufe0f\u200d\u0301\r\n\t \u3000",
    *"👩🏽🇨🇳𠮷㎜İßΦ①²年月日第万十二〇的aZ19６-/.,:×%#±°…",
    *["数控", "车床", "數控車床", "轴承", "O型", "GB/T", "ISO ", "2024", "研究生命"],
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)


@pytest.fixture(scope="module")
def segmenters():
    noise = Model(random.Random(0).randbytes(WEIGHTS))
    return {mode: Segmenter(mode, model=noise if mode == "model" else None) for mode in MODES}


@pytest.mark.parametrize("mode", MODES)
@given(text=TEXTS)
@example(text="")
def test_interpreted_and_compiled_kernels_agree(segmenters, both_ways, mode, text):
    each = segmenters[mode]
    plain, compiled = both_ways(
        lambda: (list(each.offsets(text)), each.cut(text), each.terms(text))
    )
    assert plain == compiled


@pytest.mark.parametrize("mode", ["rmm", "mm", "bidirectional", "model"])
@given(text=TEXTS)
@example(text="\ud83d\ude00轴承\0")
def test_words_join_back_and_lie_between_the_offsets(segmenters, mode, text):
    words = segmenters[mode].cut(text)
    assert "".join(words) == text
    assert all(words)
    assert list(segmenters[mode].offsets(text)) == [0, *accumulate(map(len, words))]


@pytest.mark.parametrize("mode", MODES)
@given(text=TEXTS)
@example(text="葛\U000e0100")
def test_terms_are_the_words_folded(segmenters, mode, text):
    assert segmenters[mode].terms(text) == list(map(fold, segmenters[mode].cut(text)))


@pytest.mark.parametrize("mode", ["rmm", "domain"])
@given(text=TEXTS)
def test_tokens_point_at_their_spelling_in_order(segmenters, mode, text):
    reached = 0
    for term, start, end in segmenters[mode].tokenize(text):
        assert reached <= start < end <= len(text)
        assert term == normalize(text[start:end])
        reached = end


@given(TEXTS)
def test_folding_keeps_the_length(text):
    assert len(fold(text)) == len(text)
