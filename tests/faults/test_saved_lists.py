"""Lists as spreadsheets save them, and robots.txt as old sites do."""

from urllib.parse import quote

import pytest

from chuisou.crawler.fetch.robots import Robots, parse
from chuisou.dictionaries.wordlists import read_words
from chuisou.errors import InputError
from chuisou.products.attributes import built_in, read_attributes
from chuisou.topic import read_topic


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "list.csv").write_bytes(text.encode())
        return tmp_path / "list.csv"

    return save


@pytest.mark.parametrize(
    "top",
    ["sep=,", "sep=;", "sep=\t", "词,词频", '"Word","Freq"', "詞\t權重\tpos", "sep=,\n关键词", ","],
)
def test_a_spreadsheets_own_rows_are_no_words(saved, top):
    path = saved(f"{top}\n夹头,3\n,\n名称,2\n")
    assert read_words([path]) == read_topic(path).weights == {"夹头": 3, "名称": 2}


def test_nor_are_a_title_above_its_columns_and_a_total_below(saved):
    assert read_words([saved("采购部术语表,\n,\n词,词频\n夹头,3\n合计,3\n")]) == {"夹头": 3}


def test_a_word_that_could_be_a_title_stays_where_it_is_none(saved, tmp_path):
    (plain := tmp_path / "stop.txt").write_text("关键词\n,\n术语 n\n", encoding="utf-8")
    assert list(read_words([plain])) == ["关键词", ",", "术语"]
    assert list(read_words([saved("摘要\n关键词\n")])) == ["摘要", "关键词"]


def test_an_unknown_title_row_is_refused(saved):
    with pytest.raises(InputError, match=r"line 1: .*no titles"):
        read_words([saved("品名,出现几回\n夹头,3\n")])


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("spell", [bytes, lambda raw: quote(raw).lower().encode()])
def test_robots_rules_match_the_very_octets(encoding, spell):
    robots = Robots(parse(b"User-agent: *\nDisallow: /" + spell("轴承".encode(encoding))))
    assert robots.refusal("http://a.cn/" + quote("轴承/1", encoding=encoding))
    assert not robots.refusal("http://a.cn/" + quote("车床/1", encoding=encoding))


def test_a_rule_cut_by_the_size_limit_is_dropped():
    start = b"User-agent: *\nDisallow: /\n#".ljust(512 * 1024 - len(b"\nAllow: /p"), b"#")
    assert Robots(parse(start + b"\nAllow: /public\n")).refusal("http://a.cn/private")


def test_attributes_as_a_spreadsheet_saves_them(saved):
    groups = read_attributes(saved('sep=,\n"喉深","喉口深度 [mm]"\n')).groups
    own = [(it.names, it.unit.symbol) for it in groups if it not in built_in().groups]
    assert own == [(("喉深", "喉口深度"), "mm")]
