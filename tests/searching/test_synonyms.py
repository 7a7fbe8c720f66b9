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
def test_the_glossary_widens_all_but_quotes_and_exclusions(shop, query, pages):
    assert set(full(shop, query)) == pages


@pytest.mark.parametrize(
    ("page", "matches"), [("供应马达", 3), ("供应电机", 3), ("CNC车床", 2), ("数控车床", 2)]
)
def test_the_typed_name_ranks_first(shop, page, matches):
    hits = full(shop, page)
    assert (hits[0], len(hits)) == (page, matches)


def test_the_name_that_the_page_uses_is_highlighted(shop):
    assert shop.search("伺服马达").hits[0].snippet_highlights == [(0, 4)]


@pytest.fixture(scope="module")
def yard(indexed):
    pages = ["水井钻机", "轮式装载机", "内燃叉车", "桥式起重机", "自行车", "直流电机", "液压打桩机"]
    return indexed([*pages, "mini excavators", "a wheel loader", "hydraulic pile drivers"])


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ("打井机", {"水井钻机"}),
        ("堆高機", {"内燃叉车"}),
        ("直流马达", {"直流电机"}),
        ("Forklifts", {"内燃叉车"}),
        ("excavator", {"mini excavators"}),
        ("挖掘机", {"mini excavators"}),
        ("小型挖掘机", {"mini excavators"}),
        ("轮式装载机", {"轮式装载机", "a wheel loader"}),
        ("wheel loaders", {"轮式装载机", "a wheel loader"}),
        ("overhead-cranes", {"桥式起重机"}),
        ("液压打桩机", {"液压打桩机", "hydraulic pile drivers"}),
        ("行车", {"桥式起重机", "自行车"}),
        ("桥式起重机", {"桥式起重机"}),
    ],
)
def test_shop_floor_and_english_names_find_each_other(yard, query, pages):
    assert set(full(yard, query)) == pages


@pytest.mark.parametrize(
    ("lines", "word", "found", "not_found"),
    [
        ("装载机, 大铲", "装载机", ["大铲", "铲车"], []),
        ("装载机, 铲车", "铲车", ["装载机", "铲装机"], []),
        ("铲车, 叉车", "铲车", ["叉车"], ["装载机"]),
        ("铲车, 叉车", "装载机", ["铲装机"], ["铲车"]),
        ("铲车, 叉车", "叉车", ["铲车", "堆高机"], []),
        ("-铲车", "装载机", ["铲装机"], ["铲车"]),
        ("-铲车, -叉车", "叉车", [], ["堆高机"]),
        ("-20度, -20摄氏度", "20度", ["20摄氏度"], []),
    ],
)
def test_the_users_lines_add_to_the_glossary_and_win(tmp_path, lines, word, found, not_found):
    (tmp_path / "synonyms.txt").write_text(lines, encoding="utf-8")
    names = set(map("".join, read_synonyms(tmp_path / "synonyms.txt").of(tuple(word))))
    assert names >= set(found)
    assert not names & set(not_found)


def test_an_edit_takes_effect_at_once(indexed):
    workspace = indexed(PAGES)
    path = workspace.folder / "synonyms.txt"
    assert path.read_bytes() == STARTING_SET.read_bytes()
    assert full(workspace, "夹头") == []
    path.write_text("卡盘, 夹头\n滚珠丝杠, ball screw\n", encoding="utf-8")
    assert full(workspace, "夹头") == ["卡盘"]
    assert len(full(workspace, "马达")) == 3
    assert full(workspace, "滚珠丝杠") == ["滚珠丝杠", "ball screw"]
    assert not workspace.needs_reindex()
    path.write_text("", encoding="utf-8")
    assert full(workspace, "夹头") == []
    assert full(workspace, "马达") == ["供应马达"]
    path.unlink()
    assert len(full(workspace, "马达")) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_any_way_of_saving_the_file_means_the_same(tmp_path, encoding):
    def read(lines):
        (tmp_path / "synonyms.txt").write_bytes("\r\n\r\n".join(lines).encode(encoding))
        return list(map(read_synonyms(tmp_path / "synonyms.txt").of, WORDS))

    expected = read(map(", ".join, GROUPS))
    assert expected[1] == [tuple("卡盘"), ("chuck",)]
    assert [names[0] for names in expected[3:]] == [("ball", "screw"), ("gb", "t", "5783")]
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
