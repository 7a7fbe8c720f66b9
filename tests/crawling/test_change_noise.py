"""Telling edits from noise, on sites that are only parsed."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chuisou.crawler.refresh.notices import Rewrite, find_notices
from chuisou.extract.formats.html import read
from chuisou.ingest.changes.alignment import matches
from chuisou.ingest.changes.diff import lines_of
from chuisou.ingest.changes.edits import edits_between
from chuisou.ingest.changes.noise import Noise
from chuisou.ingest.changes.site import Compared
from chuisou.search.changes.excerpts import excerpts
from chuisou.store import Body
from chuisou.store.changes import LineChange

SIZE = 20
CHARACTERS = "泵阀缸轴齿链带盘架座管板钢铜铝铁热冷压转速稳轻重精密耐磨防锈铸锻焊切钻铣刨镗"


def words(seed, length):
    return "".join(random.Random(seed).choices(CHARACTERS, k=length))


def page(n, extra="", *, prose="", template=("本厂欢迎您", "<p>版权所有 远东机械</p>")):
    top, bottom = template
    text = f"{words(f'{n}a', 30)}，{words(f'{n}b', 30)}。{words(f'{n}c', 25)}。{prose}"
    return f"<title>{words(n, 6)}</title><p>{top}<h1>{words(n, 6)}</h1><p>{text}</p>{extra}{bottom}"


def changed(before, after):
    """The numbers of the pages that are listed, each with its lines."""

    def lines(html):
        document = read(html.encode(), "http://a.example/", "text/html; charset=utf-8", set())
        return lines_of(Body(document.title, document.text, blocks=document.packed_blocks))

    pages = [Compared(lines(old), lines(new)) for old, new in zip(before, after, strict=True)]
    noise = Noise(pages)
    return {n: found for n, each in enumerate(pages) if (found := list(noise.changes(each)))}


def others(rng, count):
    return [words(n, 6) for n in rng.sample(range(SIZE), count)]


NOISES = {
    "counter": lambda rng, week: f"<p>被翻了{rng.randrange(9, 20_000):,}遍",
    "bare counter": lambda rng, week: f"<p>{rng.randrange(999)}",
    "site's counter": lambda rng, week: f"<p>第{70_000 + 913 * week}位贵客",
    "clock": lambda rng, week: (
        f"<p>现在是2026年3月{2 + week}日 周{'一二'[week]} 8:{rng.randrange(10, 60)}"
    ),
    "token": lambda rng, week: f"<p>trace {rng.getrandbits(64):x}",
    "links": lambda rng, week: "".join(f"<li><a href=/x>{it}</a>" for it in others(rng, 4)),
    "titles": lambda rng, week: "<h4>同类</h4>" + "".join(f"<p>{it}" for it in others(rng, 3)),
    "next page": lambda rng, week: f"<p>往后看：{others(rng, 1)[0]}",
    "teasers from elsewhere": lambda rng, week: (
        "<h4>快讯</h4>" + "".join(f"<p>{words(rng.random(), 30)}。" for _ in range(3))
    ),
    "a ranking": lambda rng, week: "<table>{}</table>".format(
        "".join(f"<tr><td>{n}<td>{words(n, 6)}<td>{rng.randrange(999)}" for n in (1, 2, 3))
    ),
    "others' prices": lambda rng, week: (
        "<h4>热卖</h4>"
        + "".join(f"<p>{words(n, 6)}<p>￥{100 + 7 * n}" for n in rng.sample(range(SIZE), 3))
    ),
}


@pytest.mark.parametrize("noise", NOISES)
def test_edits_right_beside_noise_are_found_and_nothing_else(noise):
    rng, make = random.Random(1), NOISES[noise]
    before = [page(n, make(rng, 0), prose="每箱装20只。") for n in range(SIZE)]
    after = [page(n, make(rng, 1), prose="每箱装20只。") for n in range(SIZE)]
    after[3] = after[3].replace("装20只", "装24只")
    after[7] = after[7].replace("</h1>", "（已停产）</h1>")
    after[11] = after[11].replace("只。</p>", "只。</p><p>现可按图纸定制加长型。</p>")
    found = changed(before, after)
    assert {n: len(lines) for n, lines in found.items()} == {3: 1, 7: 1, 11: 1}


@pytest.mark.parametrize(
    "line",
    [
        lambda n, week: f"<p>出厂价{900 + 100 * (n + week)}。",
        lambda n, week: f"<p>额定功率{n + 2 + week}kW",
        lambda n, week: f"<p>交货日期：2031-0{3 + week}-{10 + n}",
        lambda n, week: f"<p>订购请拨1390000{1000 + n + 50 * week}。",
        lambda n, week: "<p>本系列已停产。" * week,
    ],
    ids=["price", "specification", "delivery", "phone", "discontinued"],
)
def test_what_matters_to_a_buyer_is_found_even_on_every_page(line):
    before, after = ([page(n, line(n, week)) for n in range(SIZE)] for week in (0, 1))
    assert len(changed(before, after)) == SIZE


def test_one_edit_across_a_series_is_no_noise():
    before = [page(n, "<p>每箱装20只，可选喷塑外壳。" * (n < 4)) for n in range(SIZE)]
    for old, new in (("20只", "24只"), ("喷塑", "镀锌")):
        assert list(changed(before, [it.replace(old, new) for it in before])) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "<p>本系列改用进口密封件。"),
        ("<p>本系列随机附带专用扳手。", ""),
        ("<p>本系列的外壳经过喷塑处理。", "<p>本系列的外壳经过镀锌处理。"),
    ],
    ids=["added", "removed", "reworded"],
)
def test_the_same_sentence_changed_on_half_a_site_is_no_template(old, new):
    before, after = ([page(n, it * (n < 10)) for n in range(SIZE)] for it in (old, new))
    assert list(changed(before, after)) == list(range(10))


def test_a_new_template_hides_no_edit_and_is_none():
    before = [page(n) for n in range(SIZE)]
    after = [
        page(
            n,
            prose="改用铜套。" * (n == 5),
            template=(f"您在看{words(n, 6)}", "<p>留言有礼，谢谢。"),
        )
        .replace("。", "。<br>", n % 2)
        .replace("</title>", "_远东官网</title>")
        for n in range(SIZE)
    ]
    assert list(changed(before, after)) == [5]


def test_a_site_whose_texts_are_all_written_anew_has_changed():
    before, after = (
        [f"<title>{words(n, 6)}</title><p>{words(f'{n}/{week}', 60)}。" for n in range(SIZE)]
        for week in (0, 1)
    )
    assert len(changed(before, after)) == SIZE


def test_a_link_that_is_edited_in_its_list_is_found():
    def listing(n):
        items = (f"<li><a href=/{k}>{words(f'{n}/{k}', 8)} 3.{k}万元</a>" for k in range(4))
        return f"<title>{words(n, 6)}</title><h1>{words(n, 6)}</h1><ul>{''.join(items)}</ul>"

    before = [listing(n) for n in range(SIZE)]
    after = [before[0].replace("3.2", "3.5"), before[1].replace("3.1万元", "3.1万元（暂不供货）")]
    assert list(changed(before, after + before[2:])) == [0, 1]


def test_one_page_alone_is_judged_by_its_words():
    def alone(old, new):
        return bool(changed([page(0, f"<p>{old}")], [page(0, f"<p>{new}")]))

    assert not alone("累计访问量 512", "累计访问量 530")
    assert not alone("最后修改于2024-03-01，谢谢。", "最后修改于2024-04-09，谢谢。")
    assert alone("展会于2031年3月1日开幕。", "展会于2031年4月9日开幕。")


def test_a_long_price_list_with_every_other_row_changed():
    def table(rise):
        return "\n".join(f"M{n}\t{n + rise * (n % 2)}" for n in range(6_000))

    texts = Compared(*(lines_of(Body("报价", table(rise))) for rise in (0, 1)))
    lines = list(Noise([texts]).changes(texts))
    assert (len(lines), lines[-1]) == (3_000, LineChange("M5999\t5999", "M5999\t6000"))


@given(st.lists(st.integers(0, 6)), st.lists(st.integers(0, 6)))
def test_matches_are_equal_and_ascend(old, new):
    found = matches(old, new)
    assert all(old[i] == new[j] for i, j in found)
    assert all(list(side) == sorted(set(side)) for side in zip(*found, strict=True))
    assert bool(found) == bool({*old} & {*new})


LINES = st.text("泵阀12.,-:年月日 \t。（）kw\x01", max_size=200)


@given(LINES, LINES)
def test_edits_and_marks_point_into_their_lines(old, new):
    for edit in edits_between(old, new):
        assert old.startswith(edit.old, edit.old_start)
        assert new.startswith(edit.new, edit.start)
    for side in excerpts(LineChange(old, new)):
        ends = [end for mark in side.marks for end in mark]
        assert [*ends, len(side.text)] == sorted([*ends, len(side.text)])


def test_a_sentence_lost_while_sidebars_turn_over_is_no_notice():
    def text(n, week, own):
        sidebar = "\n".join(others(random.Random(f"{n}/{week}"), 3))
        return f"{words(n, 20)}。{own}\n{sidebar}\n今天星期{'一二'[week]}"

    def rewrite(n, new):
        return Rewrite.of(
            f"http://a.example/{n}", text(n, 0, words(-n - 1.5, 60)), new, (True, True)
        )

    edited = [rewrite(n, text(n, 1, words(-n - 1.5, 60) * (n > 3))) for n in range(SIZE)]
    barred = [rewrite(n, f"{words(n, 6)}\n本页仅对会员开放，请先注册。") for n in (21, 22)]
    assert find_notices(edited + barred) == [False] * SIZE + [True] * 2
