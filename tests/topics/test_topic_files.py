import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from chuisou.dictionaries.glossary import glossary
from chuisou.dictionaries.wordlists import domain_terms, subjectless_words
from chuisou.errors import InputError
from chuisou.segmenter import Segmenter
from chuisou.topic import BUILT_IN_TOPICS, Scorer, Topic, read_topic, topic_path
from chuisou.topic.files import with_domain_terms, write_topic

TOPIC = "# 纺织\nthreshold = 0.05  # 试过的值\n\n面料 2\n紗線\n股价 -1\n[IDF]\n面料 3.5\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "topic.txt").write_bytes(text.encode(encoding))
        return read_topic(path)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_topic_reads_the_same_however_it_was_saved(read, encoding):
    expected = Topic({"面料": 2, "纱线": 1, "股价": -1}, 0.05, {"面料": 3.5})
    assert read(TOPIC.replace("\n", "\r\n"), encoding) == expected


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("面料\t0.5", {"面料": 0.5}),
        ("面料，0.5", {"面料": 0.5}),
        ("面料: 0.5", {"面料": 0.5}),
        ("yarn .5", {"yarn": 0.5}),
        ("yarn +2", {"yarn": 2}),
        ("API 0.5", {"api": 0.5}),
        ("GB/T 5783", {"gb/t 5783": 1}),
        ("面料,2\n,\n-----\n纱线,1", {"面料": 2, "纱线": 1}),
        ("面料 2\n纱线\n面料 0", {"纱线": 1}),
    ],
)
def test_weights_are_read_as_people_write_them(read, text, weights):
    assert read(text).weights == weights


@pytest.mark.parametrize("line", ["r = 0.2", "Threshold=.2", "threshold ＝ 0.20"])
def test_r_goes_by_either_name(read, line):
    assert read(f"面料\n{line}").threshold == 0.2


def test_without_r_a_longer_list_gets_a_lower_one(read):
    assert 0 < read("面料\n纱线\n印染\n织造").threshold < read("面料").threshold < 1


def test_a_kind_brings_its_names_and_narrower_kinds_and_the_nearest_line_decides(read):
    weights = read("挖机 5\n钩机 0\n[kinds]\n推土机 3\nearthmoving machinery\n装载机 0").weights
    assert [weights[term] for term in ("挖掘机", "excavator", "挖机")] == [1, 1, 5]
    assert [weights[term] for term in ("推土机", "crawler dozer")] == [3, 3]
    assert 0 < weights["怪手"] < 1
    assert not weights.keys() & {"钩机", "装载机", "wheel loader", "工程机械", "轴承"}


@pytest.mark.parametrize(
    "line", ["[kinds]\n澜砚盘", "\ntitle-repeats = 0", "\ntitle-repeats = 2.5"]
)
def test_an_unknown_kind_or_a_bad_title_count_is_named_by_line(read, line):
    with pytest.raises(InputError, match="line 3"):
        read(f"面料\n{line}")


def built_in_lines():
    """The terms that the built-in topic lists itself, with their weights."""
    own, _ = BUILT_IN_TOPICS["manufacturing"].read_text(encoding="utf-8").split("[kinds]")
    return [it.rsplit(" ", 1) for it in own.splitlines() if it[:1] not in "#" and "=" not in it]


def test_every_term_that_the_built_in_topic_lists_itself_can_score():
    scorer = Scorer(read_topic(BUILT_IN_TOPICS["manufacturing"]), Segmenter(), subjectless_words())
    terms = [term for term, _ in built_in_lines()]
    assert len(terms) > 100
    assert [term for term in terms if term not in scorer.read("", term).shares] == []


def test_the_built_in_topic_lists_a_term_once_and_a_name_only_to_reweigh_it():
    lines = built_in_lines()
    assert len({term for term, _ in lines}) == len(lines) > 100
    assert {weight for term, weight in lines if glossary().kind(term)} == {"3", "-1"}


def test_the_manufacturing_terms_can_be_included_and_overruled(read):
    weights = read("domain-terms = 0.5\n轴承 2\n齿轮 0").weights
    assert weights.keys() == domain_terms() - {"齿轮"}
    assert (weights["轴承"], weights["数控车床"]) == (2, 0.5)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("面料\nthreshold = 5", "line 2: threshold must be a number from 0 to 1"),
        ("面料\nr = high", "line 2: threshold must be a number"),
        ("面料\ntreshold = 0.1", "line 2: unknown setting 'treshold'"),
        ("面料\nthreshold: 0.1", "line 2: .*`threshold = NUMBER`"),
        ("面料\nr 0.1", "line 2: .*`threshold = NUMBER`"),
        ("\n\n面料 纱线 印染", "line 3: .*not one word"),
        ("面料 0,5", "line 1: .*not one word"),
        ("面料\n[idf]\n面料", "line 3: .*needs a number above 0"),
        ("股价 -1", "no term with a positive weight"),
        ("", "no term with a positive weight"),
    ],
)
def test_a_bad_topic_is_refused_with_its_place_and_cause(read, text, problem):
    with pytest.raises(InputError, match=problem):
        read(text)


def test_an_unknown_topic_name_lists_the_built_in_ones(tmp_path):
    with pytest.raises(InputError, match=r"textiles .*manufacturing"):
        topic_path("textiles", tmp_path)


TERMS = st.sampled_from(["面料", "轴承", "iso", "gb/t", "gb/t 5783", "r", "threshold", "c#", "45"])
NUMBERS = st.sampled_from([0.00001, 0.05, 1.0, 12.5])


@given(
    st.dictionaries(TERMS, NUMBERS, min_size=1),
    st.dictionaries(TERMS, NUMBERS),
    st.sampled_from([0, 0.05]),
)
@example({"面料": 0.05, "轴承": 0}, {"iso": 12.5}, 0.05)
def test_a_written_topic_reads_back_the_same(tmp_path_factory, weights, idf, domain_weight):
    topic = Topic(with_domain_terms(weights, domain_weight), 0.0123, idf)
    path = tmp_path_factory.getbasetemp() / "written-topic.txt"
    write_topic(path, topic, domain_weight, "A comment.")
    assert read_topic(path) == topic
