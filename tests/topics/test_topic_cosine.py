import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chuisou.dictionaries.general import general_idf
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.wordlists import subjectless_words
from chuisou.segmenter import Segmenter
from chuisou.topic import BUILT_IN_TOPICS, Scorer, Topic, missing_words, read_topic
from chuisou.topic.relevance import UNSEEN_IDF

WORDS = ["轴承", "齿轮", "面料", "天气", "股价", "zzyzx"]
PAGES = st.lists(st.sampled_from([*WORDS, "的", "2024"]), max_size=30)
WEIGHTS = st.dictionaries(st.sampled_from(WORDS), st.sampled_from([-1, 0.5, 1, 3]), min_size=1)


def scorer_of(weights, idf=None):
    return Scorer(Topic(weights, 0.1, idf or {}), Segmenter(), subjectless_words())


@pytest.fixture(scope="module")
def built_in():
    return Scorer(read_topic(BUILT_IN_TOPICS["manufacturing"]), Segmenter(), subjectless_words())


def naive_cosine(weights, words, idf):
    page = [(1 + math.log(words.count(w))) * idf(w) if w in words else 0 for w in WORDS]
    topic = [weights.get(word, 0) for word in WORDS]
    dot = sum(a * b for a, b in zip(page, topic, strict=True))
    return max(dot, 0) and dot / (math.hypot(*page) * math.hypot(*topic))


@given(WEIGHTS, PAGES, PAGES)
def test_the_cosine_agrees_with_a_naive_one_that_counts_the_title_thrice(weights, title, text):
    found = scorer_of(weights).read("，".join(title), "，".join(text))
    expected = naive_cosine(weights, title * 3 + text, lambda w: general_idf().get(w, UNSEEN_IDF))
    assert found.cosine == pytest.approx(expected, abs=1e-12)
    assert max(sum(found.shares.values()), 0) == pytest.approx(expected, abs=1e-12)


@given(WEIGHTS, PAGES)
def test_a_term_missing_from_the_topics_own_idf_is_rarer_than_any_in_it(weights, text):
    idf = {"轴承": 2.0, "天气": 4.0}
    expected = naive_cosine(weights, text, lambda word: idf.get(word, 5.0))
    assert scorer_of(weights, idf).cosine("", "，".join(text)) == pytest.approx(expected, abs=1e-12)


@given(st.lists(PAGES, max_size=4), PAGES)
def test_a_cosine_does_not_depend_on_the_pages_before(earlier, page):
    used, fresh = (scorer_of({"轴承": 1, "齿轮": 2}) for _ in range(2))
    for each in earlier:
        used.read("", "，".join(each))
    assert used.read("", "，".join(page)) == fresh.read("", "，".join(page))


@pytest.mark.parametrize(
    ("term", "text"),
    [("轴承", "深沟球轴承"), ("泵", "液压泵"), ("车床", "數控車床"), ("cnc", "ＣＮＣ")],
)
def test_a_term_scores_inside_a_longer_word_and_in_any_spelling(term, text):
    assert list(scorer_of({term: 1}).read("", text).shares) == [term]


def test_a_term_does_not_score_across_two_words():
    assert scorer_of({"机床": 1}).read("", "手机床头").cosine == 0


def test_the_top_terms_come_heaviest_first():
    found = scorer_of({"轴承": 1, "齿轮": 5, "面料": 0.1}).read("", "轴承，齿轮，面料")
    assert [term for term, _ in found.top_terms(2)] == ["齿轮", "轴承"]


def test_only_terms_that_would_never_be_cut_out_join_the_dictionary():
    terms = ["轴承", "泵", "cnc", "澜砚盘", "ball nut"]
    assert list(missing_words(terms)) == ["澜砚盘", "ball nut"]


def test_every_chinese_term_of_the_built_in_topic_is_in_the_dictionary(built_in):
    dictionary = Dictionary()
    chinese = [term for term in built_in.topic.weights if not term.isascii()]
    assert len(chinese) > 3000
    assert [term for term in chinese if term not in dictionary] == []


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("6204-2RS 深沟球轴承，内径20mm，现货供应。", True),
        ("承接铝合金压铸、钣金折弯和表面阳极氧化。", True),
        ("液压油缸漏油时，先检查密封圈和活塞杆。", True),
        ("把黄油和面粉放进模具，用烤箱烘焙二十分钟，口感松软。", False),
        ("今天多云转晴，周末适合带孩子去公园散步。", False),
        ("", False),
    ],
)
def test_the_built_in_topic_keeps_manufacturing_only(built_in, text, is_kept):
    assert (built_in.read("", text).cosine >= built_in.topic.threshold) == is_kept
