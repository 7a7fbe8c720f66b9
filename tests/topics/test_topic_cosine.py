import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chuisou.dictionaries.general import general_idf
from chuisou.dictionaries.glossary import glossary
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


@pytest.mark.parametrize(
    ("term", "text", "scores"),
    [
        ("kw", "功率37kW", True),
        ("m3/h", "流量 12.5m³/h", True),
        ("mm", "4210×1800×2000mm", True),
        ("r/min", "转速 r/min", True),
        ("mm", "comm 3 mmol", False),
        ("valve", "Valves", True),
        ("gearbox", "two gearboxes", True),
        ("valve", "valved", False),
        ("wheel loader", "Used Wheel Loaders for sale", True),
        ("wheel loader", "a wheel, loader", False),
        ("外形尺寸", "外形尺寸（mm）", True),
        ("外形尺寸", "外形，尺寸", False),
    ],
)
def test_units_plurals_and_phrases_score_as_the_topics_term(term, text, scores):
    assert list(scorer_of({term: 1}).read("", text).shares) == [term] * scores


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("型号\t单价\n6204-2RS\t3.5\n6205ZZ\t4", 7),
        ("1\tYE3-80M-4\n2\tSC32×100", 6),
        ("UCP205 18元\r\nUCF206 22元", 6),
        ("这款 CK6140 很耐用\nCK6140的床身", 0),
        ("A4\t1200\t2024-03-05\tR&D-lab\t5.5kW", 0),
    ],
)
def test_a_listed_model_number_counts_thrice_as_the_word_for_one(text, count):
    assert scorer_of({"型号": 1, "kw": 1}).counts_in(text).get("型号", 0) == count


def test_model_numbers_are_nothing_to_a_topic_without_that_word():
    assert scorer_of({"轴承": 1}).cosine("", "轴承\t6204-2RS") == pytest.approx(1)


@pytest.mark.parametrize(
    ("title", "text", "is_kept"),
    [
        ("Book1", "LC1D09M7C\t22\nLC1D12M7C\t25\nLC1D18M7C\t31", True),
        ("quote", "Item\tP/N\tPrice\n1\t6ES7214-1AG40\t300\n2\t6ES7215-1AG40\t380", True),
        ("李总回复", "王工，今天的价：\nHGH15CA 35元\nHGH20CA 48元\nHGW25CC 66元", True),
        ("云岭贸易有限公司", "云岭贸易有限公司\n1\tSY5120-5LZD\t96\n2\tSY7120-5LZD\t135", True),
        ("报价单", "序号\t型号\t单价\n1\t30205\t14.5\n2\t30206\t19", True),
        ("食堂", "品名\t单位\t单价\n白菜\t斤\t3\n土豆\t斤\t2", False),
    ],
)
def test_a_quotation_of_models_and_prices_alone_is_kept(built_in, title, text, is_kept):
    assert (built_in.cosine(title, text) >= built_in.topic.threshold) == is_kept


@given(st.lists(st.sampled_from(["轴承", "深沟球轴承", "数控加工中心", "kw", "3", "s", *" /\t"])))
def test_the_shares_of_any_text_add_up_to_its_cosine(built_in, parts):
    found = built_in.read("", "".join(parts))
    assert sum(found.shares.values()) == pytest.approx(found.cosine)


def test_a_topic_says_how_often_the_title_counts():
    scorer = Scorer(Topic({"轴承": 1}, 0.1, title_repeats=7), Segmenter(), ())
    assert scorer.cosine("轴承", "天气") == pytest.approx(scorer.cosine("", "轴承，" * 7 + "天气"))


def test_every_sure_name_of_a_product_scores_in_the_built_in_topic(built_in):
    kinds = [kind for root in ("机械设备", "零部件") for kind in glossary().branch(root)]
    names = [name.text for kind in kinds for name in kind.names if not name.is_ambiguous]
    assert len(names) > 5000
    assert [name for name in names if not built_in.cosine("", name)] == []


COMPANY = (
    "欢迎来电洽谈，我们将竭诚为您服务。本公司秉承诚信为本的理念，深受广大客户好评。"
    "地址：云岭市经济开发区兴业路十八号。在线留言，人才招聘，网站地图。"
)
ENGLISH_COMPANY = (
    "Welcome to contact us for a quotation. Our company was founded in 1998 and exports to "
    "forty countries. We believe that quality comes first."
)


@pytest.mark.parametrize(
    ("title", "is_kept"),
    [
        *[(name, True) for name in ("岚山T9推土机", "QX-200降膜蒸发器", "DZ-4真空包装机")],
        *[(name, True) for name in ("油浸式变压器", "玉米脱粒机", "电磁流量计", "喷气织机")],
        *[(name, True) for name in ("Wheel Loaders", "Falling Film Evaporator", "Hex Bolts")],
        *[(name, False) for name in ("桂花绿豆糕", "婚礼摄影套餐", "Wedding Photography")],
    ],
)
def test_a_page_that_only_names_a_product_is_kept(built_in, title, is_kept):
    text = f"{title}\n{ENGLISH_COMPANY if title.isascii() else COMPANY}"
    assert (built_in.cosine(title, text) >= built_in.topic.threshold) == is_kept


def test_a_specification_table_keeps_a_product_that_the_glossary_lacks(built_in):
    table = "外形尺寸\t1200×800×950mm\n工作压力\t0.6MPa\n装机功率\t5.5kW\n处理量\t2t/h"
    without, with_it = (built_in.cosine("澜砚盘", f"{COMPANY}\n{rest}") for rest in ("", table))
    assert without < built_in.topic.threshold <= with_it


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
