import random
from collections import Counter
from urllib.parse import quote

import pytest
from made_pdfs import blocks, column, lines, pdf, stroke, text

from chuisou.extract import NotReadable, extract
from chuisou.extract.blocks import Location, Paragraph
from chuisou.extract.formats.pdf.characters import as_typed

PROSE = (
    "本厂生产的螺杆式空气压缩机采用永磁变频电机，主机转子经过精密磨削，运行平稳而且噪音很低，"
    "整机配有智能控制器，可以远程监控排气压力与温度，广泛用于纺织和机械加工等行业。"
)
TURNS = {90: "0 1 -1 0 842 0", 180: "-1 0 0 -1 842 842", 270: "0 -1 1 0 0 842"}


def wrapped(words, width):
    return [words[start : start + width] for start in range(0, len(words), width)]


def test_each_page_with_text_has_its_number():
    assert blocks(text(50, 50, "车床"), "", text(50, 50, "铣床")) == [
        Location(page=1),
        Paragraph("车床"),
        Location(page=3),
        Paragraph("铣床"),
    ]


@pytest.mark.parametrize("width", [1, 3, 6, 12, 30])
def test_wrapping_is_undone_at_any_width(width):
    assert lines(column(50, 20, wrapped(PROSE[:50], width))) == [PROSE[:50]]


@pytest.mark.parametrize(
    "items",
    [
        ["数控车床", "立式铣床", "平面磨床"],
        ["车床", "立式加工中心", "磨床", "摇臂钻床"],
        ["额定功率：22kW", "额定电压：380V"],
        ["1、" + PROSE[:20], "2、" + PROSE[:20]],
    ],
)
def test_the_items_of_a_list_stay_apart(items):
    assert lines(column(50, 50, items)) == items


@pytest.mark.parametrize("by_rows", [False, True])
def test_columns_are_read_one_after_another_however_they_were_drawn(by_rows):
    places = [(50 + at // 3 * 180, 100 + at % 3 * 14) for at in range(6)]
    body = list(zip(places, wrapped(PROSE, 15), strict=True))
    body.sort(key=lambda it: it[0][::-1] if by_rows else it[0])
    page = text(150, 60, "螺杆式空气压缩机产品说明", 16)
    page += "".join(text(*place, line) for place, line in body)
    page += text(50, 200, "欢迎新老客户来电咨询洽谈业务，并到我们的工厂车间参观。")
    assert lines(page)[:2] == ["螺杆式空气压缩机产品说明", PROSE]


@pytest.mark.parametrize("degrees", TURNS)
@pytest.mark.parametrize("is_declared", [False, True])
def test_a_turned_page_reads_as_an_upright_one(degrees, is_declared):
    page = text(50, 40, "型号 LG-22") + column(50, 100, wrapped(PROSE, 20))
    turned = f"{TURNS[degrees]} cm\n{page}"
    assert lines(turned, rotate=degrees * is_declared) == ["型号 LG-22", PROSE]


def test_a_watermark_breaks_no_line():
    watermark = f"q 0.8 0.6 -0.6 0.8 500 120 cm\n{text(0, 100, '内部资料', 30)}Q\n"
    assert lines(watermark + column(50, 100, wrapped(PROSE, 20))) == [PROSE, "内部资料"]


def test_vertical_writing_runs_down_and_then_leftwards():
    page = "".join(column(300 - 16 * at, 50, it, 10) for at, it in enumerate(wrapped(PROSE, 20)))
    assert lines(page) == [PROSE]


@pytest.mark.parametrize("spacing", [1.5, 5, 12, 20])
def test_tracking_leaves_no_spaces_in_chinese(spacing):
    assert lines(text(50, 50, "高压柱塞泵", spacing=spacing)) == ["高压柱塞泵"]


def test_tracking_leaves_only_the_typed_spaces_in_latin():
    assert lines(text(50, 50, "TYPE CK6140", spacing=3)) == ["TYPE CK6140"]


def test_a_hyphen_at_the_end_of_a_line_stays_only_in_a_model_number():
    page = column(50, 50, ["Motor YE4-", "180L with bearing 6308-", "ZZ of stain-", "less steel"])
    assert lines(page) == ["Motor YE4-180L with bearing 6308-ZZ of stainless steel"]


def test_radicals_and_symbol_codes_become_what_was_typed():
    assert (
        as_typed("⻋床⻮轮阀⻔⻛机⾼压⽔泵 \uf0b15 \ud840\udc00")
        == "车床齿轮阀门风机高压水泵 ±5 𠀀"
    )


@pytest.mark.parametrize("offset", [0, 0.3, 1])
@pytest.mark.parametrize("unit", [1, 4, 100], ids=["character", "word", "page"])
def test_fake_bold_is_read_once(offset, unit):
    words = "数控车床一一对应主轴轴承"
    page = "".join(
        text(50 + 10 * at * unit + shift, 50 + shift, part)
        for at, part in enumerate(wrapped(words, unit))
        for shift in (0, offset)
    )
    assert lines(page) == [words]


@pytest.mark.parametrize(
    ("base", "raised", "lowered", "expected"),
    [
        ("10", "6", "", "10^6"),
        ("10", "-3", "", "10^-3"),
        ("m", "3", "", "m³"),
        ("CO", "", "2", "CO2"),
        ("25", "+0.02", "0", "25(+0.02/0)"),
        ("25", "+0.02", "", "25(+0.02)"),
    ],
)
def test_scripts_keep_their_meaning(base, raised, lowered, expected):
    end = 50 + 6 * len(base)
    page = text(50, 50, base) + text(end, 46, raised, 6) + text(end, 52, lowered, 6)
    assert lines(page) == [expected]


def test_text_outside_the_page_is_not_read():
    assert lines(text(50, 50, "车床") + text(-300, 50, "铣床")) == ["车床"]


@pytest.mark.parametrize("seed", range(30))
def test_no_layout_loses_or_doubles_a_character(seed):
    chance = random.Random(seed)
    page, drawn = "", Counter()
    for slot in chance.sample(range(8 * 40), chance.randrange(1, 200)):
        words = "".join(chance.choices(chance.choice([PROSE, "0123456789.AB"]), k=1 + slot % 7))
        y = 20 + slot // 8 * 20 + chance.choice([0, 0, 3])
        page += text(20 + slot % 8 * 100, y, words, chance.choice([9, 10, 12]))
        drawn.update(words)
    for _ in range(chance.randrange(30)):
        at, start, end = (chance.randrange(0, 800, 20) for _ in range(3))
        page += chance.choice([stroke(at, start, at, end), stroke(start, at, end, at)])
    found = Counter()
    for block in blocks(page):
        found.update("".join(part.text for part in getattr(block, "cells", [block])))
    del found[" "]
    assert found == drawn


@pytest.mark.parametrize(
    "junk",
    [
        "",
        "(anonymous)",
        "Microsoft Word - 1.doc",
        "未命名-1",
        "样本.cdr",
        "Untitled",
        "Êý¿Ø³µ´²",
        "01",
    ],
)
def test_a_junk_title_gives_way_to_the_heading(junk):
    page = text(50, 30, "岚岳") + text(50, 60, "空压机样本", 18) + text(50, 100, PROSE[:30])
    assert extract(pdf(page, title=junk), "http://a.example/1.pdf").title == "空压机样本"


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_with_no_heading_the_title_is_the_files_name(encoding):
    url = f"http://a.example/files/{quote('车床说明书', encoding=encoding)}.PDF?v=2"
    assert extract(pdf(text(50, 50, PROSE[:30])), url).title == "车床说明书"


def test_a_scan_is_skipped_with_the_reason():
    with pytest.raises(NotReadable, match="no text layer") as caught:
        extract(pdf(stroke(0, 0, 100, 100)), "http://a.example/1.pdf")
    assert (caught.value.reason, caught.value.broken) == ("no text", False)
