"""Lists as spreadsheets save them, and robots.txt as old sites do."""

from urllib.parse import quote

import pytest

from chuisou.cli.collecting import _read_seeds
from chuisou.crawler.robots import Robots, parse
from chuisou.errors import InputError


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "list.csv").write_bytes(text.encode())
        return tmp_path / "list.csv"

    return save


def test_empty_rows_and_columns_change_no_seed(saved):
    seeds = saved(",http://a.cn/，\n,,\nhttp://b.cn/?k=a,b\u3000# 乙厂\n")
    assert list(_read_seeds(seeds)) == ["http://a.cn/", "http://b.cn/?k=a,b"]


@pytest.mark.parametrize("rest", ["\t甲厂", "\t3", ",甲厂", " 甲厂", '","甲厂', ",http://b.cn/"])
def test_a_second_column_does_not_become_part_of_a_seed(saved, rest):
    with pytest.raises(InputError, match="line 1: write one URL a line"):
        list(_read_seeds(saved(f"http://a.cn/{rest}\n")))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("spell", [bytes, lambda raw: quote(raw).lower().encode()])
def test_robots_rules_match_the_very_octets(encoding, spell):
    robots = Robots(parse(b"User-agent: *\nDisallow: /" + spell("轴承".encode(encoding))))
    assert robots.refusal("http://a.cn/" + quote("轴承/1", encoding=encoding))
    assert not robots.refusal("http://a.cn/" + quote("车床/1", encoding=encoding))


def test_a_rule_cut_by_the_size_limit_is_dropped():
    start = b"User-agent: *\nDisallow: /\n#".ljust(512 * 1024 - len(b"\nAllow: /p"), b"#")
    assert Robots(parse(start + b"\nAllow: /public\n")).refusal("http://a.cn/private")
