import pytest

from chuisou.errors import InputError
from chuisou.search.query.synonyms import STARTING_SET, read_synonyms

PAGES = [
    "供应马达",
    "供应电机",
    "伺服电机",
    "CNC车床",
    "数控车床",
    "滚珠丝杠",
    "ball screw",
    "卡盘",
]
GROUPS = [["卡盘", "夹头", "Chuck"], ["滚珠丝杠", "ball screw"], ["六角螺栓", "GB/T 5783"]]
WORDS = [tuple("卡盘"), tuple("夹头"), ("chuck",), tuple("滚珠丝杠"), tuple("六角螺栓")]


@pytest.fixture(scope="module")
def shop(indexed):
    return indexed(PAGES)


def full(workspace, query):
    return [hit.url for hit in workspace.search(query, exact=True).hits]


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ("电动机", {"供应马达", "供应电机", "伺服电机"}),
        ("馬達", {"供应马达", "供应电机", "伺服电机"}),
        ("伺服马达", {"伺服电机"}),
        ("cnc", {"CNC车床", "数控车床"}),
        ("CNC车床", {"CNC车床", "数控车床"}),
        ("数控车床", {"CNC车床", "数控车床"}),
        ('"马达"', {"供应马达"}),
        ("供应 -马达", {"供应电机"}),
    ],
)
def test_the_starting_set_widens_all_but_quotes_and_exclusions(shop, query, pages):
    assert set(full(shop, query)) == pages


@pytest.mark.parametrize("page", ["供应马达", "供应电机", "CNC车床", "数控车床"])
def test_the_typed_name_ranks_first(shop, page):
    hits = full(shop, page)
    assert (hits[0], len(hits)) == (page, 2)


def test_the_name_that_the_page_uses_is_highlighted(shop):
    assert shop.search("伺服马达").hits[0].snippet_highlights == [(0, 4)]


def test_an_edit_takes_effect_at_once(indexed):
    workspace = indexed(PAGES)
    path = workspace.folder / "synonyms.txt"
    assert path.read_bytes() == STARTING_SET.read_bytes()
    assert full(workspace, "夹头") == []
    path.write_text("卡盘, 夹头\n滚珠丝杠, ball screw\n", encoding="utf-8")
    assert full(workspace, "夹头") == ["卡盘"]
    assert full(workspace, "马达") == ["供应马达"]
    assert full(workspace, "滚珠丝杠") == ["滚珠丝杠", "ball screw"]
    assert not workspace.needs_reindex()
    path.write_text("", encoding="utf-8")
    assert full(workspace, "夹头") == []
    path.unlink()
    assert len(full(workspace, "马达")) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_any_way_of_saving_the_file_means_the_same(tmp_path, encoding):
    def read(lines):
        (tmp_path / "synonyms.txt").write_bytes("\r\n\r\n".join(lines).encode(encoding))
        return list(map(read_synonyms(tmp_path / "synonyms.txt").of, WORDS))

    expected = read(map(", ".join, GROUPS))
    assert expected[0] == [tuple("夹头"), ("chuck",)]
    assert expected[3:] == [[("ball", "screw")], [("gb", "t", "5783")]]
    for separator in ("\t", "、", "，", "；", "/", " / ", "／", " ", "　", " = "):
        assert read(["# 说明", *map(separator.join, GROUPS)]) == expected, separator
    assert read('"' + '","'.join(group) + '",,' for group in GROUPS) == expected
    assert read(",".join(group) + "  # 备注" for group in GROUPS) == expected


@pytest.mark.parametrize(
    "line",
    [
        "卡盘",
        "卡盘,",
        "卡盘 => 夹头",
        "卡盘, " + "长" * 51,
        "卡盘,名" * 31,
        "卡盘, ①",
        "卡\ufffd, 夹头",
    ],
    ids=lambda line: ascii(line[:6]),
)
def test_a_bad_line_is_named_by_number(tmp_path, line):
    (tmp_path / "synonyms.txt").write_text(f"马达, 电机\n\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"synonyms\.txt, line 3"):
        read_synonyms(tmp_path / "synonyms.txt")
