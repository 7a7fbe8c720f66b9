from itertools import product

import pytest

from chuisou import Workspace
from chuisou.errors import InputError
from chuisou.settings import write_settings

SPELLINGS = [
    ["6204-2RS", "62042rs", "6204-2rs", "６２０４－２ＲＳ"],
    ["M8×1.25", "M8*1.25", "m8x1.25"],
    ["GB/T 5783", "GB/T5783", "gbt5783"],
    ["45#钢"],
    ["Cr12MoV", "cr12mov"],
    ["Φ20", "φ20", "Ø20"],
    ["６３０５", "6305"],
    ["4.0kW", "4 KW", "4kw"],
    ["數控車床", "数控车床"],
    ["35㎜", "35mm"],
    ["𠮷田机械"],
]
PAGES = {
    f"{g}.{n}": f"供应{each}现货" for g, row in enumerate(SPELLINGS) for n, each in enumerate(row)
}
OTHERS = [
    "YE3-132M-4电机",
    "6204-ZZ轴承",
    "孔径㎜㎜㎜的法兰盘",
    "①CNC雕刻机 ②6206-2Z",
    "1-2级",
    "112级",
]


@pytest.fixture(scope="module")
def shop(indexed):
    return indexed(PAGES | {text: text for text in OTHERS})


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.snippet_highlights]


@pytest.mark.parametrize(
    ("query", "written"), [pair for row in SPELLINGS for pair in product(row, row)]
)
def test_each_spelling_finds_the_others_as_the_page_wrote_them(shop, query, written):
    hits = {hit.snippet: hit for hit in shop.search(query, 99, exact=True).hits}
    assert f"供应{written}现货" in hits
    shown = "".join(marked(hits[f"供应{written}现货"]))
    assert shown.replace(" ", "").replace("#", "") == written.replace(" ", "").replace("#", "")


@pytest.mark.parametrize("query", ["YE3", "132M", "ye3-132m", "YE3132M4"])
def test_a_part_of_a_model_number_finds_it(shop, query):
    assert [hit.url for hit in shop.search(query, exact=True).hits] == ["YE3-132M-4电机"]


def test_the_whole_model_number_ranks_above_its_sibling(shop):
    hits = shop.search("6204-2RS").hits
    assert [hit.match for hit in hits] == ["full"] * 4 + ["partial"]
    assert hits[-1].url == "6204-ZZ轴承"


@pytest.mark.parametrize(
    ("query", "together", "apart"),
    [
        ("4 kW", "三相异步电机，功率4kW", "4极电机7.5kW"),
        ("ZQ 250", "圆柱齿轮减速机ZQ250", "ZQ350重250公斤"),
    ],
)
def test_a_code_typed_with_a_space_ranks_above_its_scattered_parts(indexed, query, together, apart):
    assert [hit.url for hit in indexed([apart, together]).search(query).hits] == [together, apart]


def test_a_unit_is_no_model_number_where_a_table_puts_it_before_a_figure(indexed):
    pages = ["棒料直径20mm", "20号机，长度mm 300", *(f"孔径{size}mm" for size in range(30, 60))]
    hits = indexed(pages).search("20 mm", exact=True).hits
    assert [hit.url for hit in hits] == pages[:2]


@pytest.mark.parametrize("query", ["12", "620", "1.2"])
def test_a_number_is_not_found_inside_or_across_others(shop, query):
    hits = shop.search(query, exact=True).hits
    assert [hit.url for hit in hits if "cr12" not in hit.snippet.lower()] == []


def test_a_ligature_before_a_match_does_not_shift_the_highlight(shop):
    assert marked(shop.search("法兰盘").hits[0]) == ["法兰盘"]


@pytest.mark.parametrize("query", ['"CNC"', "62062z"])
def test_a_circled_number_is_no_part_of_the_word_after_it(shop, query):
    assert shop.search(query).full_matches == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_dictionary_entries_with_symbols_work_and_the_longest_wins(indexed, tmp_path, encoding):
    words = "O型\r\n\r\nO型密封圈\r\nGB/T 5783\r\n"
    (tmp_path / "words.txt").write_bytes(words.encode(encoding))
    write_settings(tmp_path / "chuisou.toml", {"dictionaries": ["words.txt"]})
    with Workspace(tmp_path) as workspace:
        text = "O型密封圈和GB/T 5783"
        indexed([text, "密封圈有O型的和Y型的"], workspace)
        assert workspace.rules().scorer().segmenter.cut(text) == ["O型密封圈", "和", "GB/T 5783"]
        for query in ("O型密封圈", "O型", "GB/T 5783"):
            assert text in [hit.url for hit in workspace.search(query, exact=True).hits]
        assert workspace.search("O型密封圈").hits[0].url == text


def test_a_bad_dictionary_line_is_named_by_number(tmp_path):
    (tmp_path / "words.txt").write_text("轴承座\n\n法兰\ufffd盘\n", encoding="utf-8")
    write_settings(tmp_path / "chuisou.toml", {"dictionaries": ["words.txt"]})
    with Workspace(tmp_path) as workspace, pytest.raises(InputError, match=r"words\.txt, line 3"):
        workspace.reindex()


@pytest.mark.parametrize("before", [10, 11, 15])
def test_a_snippet_does_not_start_inside_a_model_number(indexed, before):
    text = "货" * 30 + "CK6140" + "货" * before + "卡盘" + "货" * 200
    (hit,) = indexed([text]).search("卡盘").hits
    assert hit.snippet.startswith(("…货", "…CK6140"))
