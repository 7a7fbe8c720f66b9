from concurrent.futures import ThreadPoolExecutor

import pytest

from chuisou.dictionaries.characters import normalize


@pytest.mark.parametrize(
    "form",
    [
        *["6204-2RS", "M8×1.25", "M8*1.25", "Cr12MoV", "YE3-132M-4", "Φ20", "６２０４", "45#"],
        *["GB/T 5783", "GB/T5783", "GB/T 5783-2016", "ISO 9001"],
        *["4.0kW", "±0.02mm", "50%", "20℃", "20°C", "5㎜", "1,200.5", "3.5万", "1/2", "1:10"],
        *["2024-03-05", "12:30", "第三十五", "www.example.com", "café", "cafe\u0301s", "……"],
        *["👨\u200d👩\u200d👧", "👍🏽", "🇨🇳", "1\ufe0f\u20e3"],
    ],
)
def test_a_number_model_standard_or_emoji_is_one_word(segmenter, form):
    assert segmenter.cut(f"采用{form}的") == ["采用", form, "的"]


@pytest.mark.parametrize(
    "words",
    [
        "2024年|3月|5日",
        "二〇二四年|十二月|三日",
        "保修|3|年",
        "40Cr| |42CrMo",
        "6204|,|6205",
        "1|.|主轴|2|.|导轨",
        "done|.|Next",
        "①|6204",
        "🇨🇳|🇯🇵",
        "轴承|\r\n|齿轮",
    ],
)
def test_neighbours_are_not_glued_together(segmenter, words):
    assert segmenter.cut(words.replace("|", "")) == words.split("|")


@pytest.mark.parametrize("mode", ["rmm", "mm", "bidirectional"])
def test_the_longest_entry_wins_with_symbols_and_spaces(only, mode):
    cut = only(["o型", "o型密封圈", "密封圈", "45#钢", "ball nut"], mode).cut
    assert cut("O型密封圈O型圈") == ["O型密封圈", "O型", "圈"]
    assert cut("用45#钢做Ball Nut") == ["用", "45#钢", "做", "Ball Nut"]


@pytest.mark.parametrize("mode", ["rmm", "mm"])
def test_an_entry_takes_no_bite_out_of_a_model_number(only, mode):
    assert only(["o型", "型c"], mode).cut("PRO型CK6140") == ["PRO", "型", "CK6140"]


@pytest.mark.parametrize(
    "spellings",
    ["Φ20 φ20 Ø20 ∅20", "６２０４ 6204", "4kW 4KW", "數控車床 数控车床", "5㎜ 5mm", "a–1 A-1"],
)
def test_spellings_of_one_word_have_one_term(spellings):
    assert len(set(map(normalize, spellings.split()))) == 1


def test_tokens_keep_their_place_after_wide_and_expanding_characters(segmenter):
    assert segmenter.tokenize("𠮷，5㎜的數控車床") == [
        ("𠮷", 0, 1),
        ("5mm", 2, 4),
        ("数控车床", 5, 9),
    ]


def test_given_stop_words_replace_the_built_in_ones(segmenter):
    tokens = segmenter.tokenize("轴承的齿轮", stop=["齒輪"])
    assert [token.term for token in tokens] == ["轴承", "的"]


def test_one_segmenter_serves_many_threads(segmenter):
    texts = [f"供应CK{n}数控车床。" * 100 for n in range(16)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(segmenter.cut, texts))
    assert found == [["供应", f"CK{n}", "数控车床", "。"] * 100 for n in range(16)]
