import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chuisou.errors import InputError

PAGES = [
    "3号主轴箱",
    "液压泵维修",
    "供应数控车床配件",
    "车床的数控改造",
    "二手数控车床",
    "二手铣床",
    "数控系统，车床另售",
    "手机放床头",
    '1/2" 球阀 3/4" 球阀',
    "减速机 速比 1:10",
    "螺栓M8*1.25",
    "低温阀 -196℃ 到 -20℃",
]
# Each is whole: a selection that splits a Latin word or a number is not expected to match.
UNITS = [
    *"数控车床主轴箱泵的了和一三號機𠮷〇のー，。、（）：/#×*+%°℃㎜①",
    *(" 3 ", "M8,", "6204;", "1.50、", "YE3-132M-4)", "GB/T 5783 ", "４ｋＷ。", "Φ20 ", " ", "\n"),
]


@pytest.fixture(scope="module")
def shop(indexed):
    return indexed(PAGES)


@pytest.fixture(scope="module")
def jumble(indexed):
    chance = random.Random(0)
    pages = [chance.choices(UNITS, k=40) for _ in range(40)]
    return pages, indexed({str(n): "".join(units) for n, units in enumerate(pages)})


def matches(workspace, query):
    return {hit.url: hit.match for hit in workspace.search(query, 1000).hits}


@pytest.mark.parametrize(
    ("query", "page"),
    [
        ("3号主轴", "3号主轴箱"),
        ("泵", "液压泵维修"),
        ('"数控车床"', "供应数控车床配件"),
        ("“数控车床”", "供应数控车床配件"),
        ("车床　数控", "车床的数控改造"),
        ("液压泵的维修", "液压泵维修"),
        ('1/2" 球阀 3/4"', '1/2" 球阀 3/4" 球阀'),
        ("速比 1:10", "减速机 速比 1:10"),
        ("M8*1.25", "螺栓M8*1.25"),
        ("(螺栓", "螺栓M8*1.25"),
        ('"螺栓', "螺栓M8*1.25"),
        ("低温阀 -20℃", "低温阀 -196℃ 到 -20℃"),
        ("低温阀 -196℃", "低温阀 -196℃ 到 -20℃"),
    ],
)
def test_a_full_match(shop, query, page):
    assert matches(shop, query).get(page) == "full"


@pytest.mark.parametrize(
    ("query", "page"),
    [
        ("机床", "手机放床头"),
        ('"数控车床"', "车床的数控改造"),
        ('"系统车床"', "数控系统，车床另售"),
    ],
)
def test_not_a_full_match(shop, query, page):
    assert matches(shop, query).get(page) != "full"


@pytest.mark.parametrize("query", ["(", "", " ", '""', "-", "-二手", "*", "\0"])
def test_a_query_with_nothing_to_find_finds_nothing(shop, query):
    assert shop.search(query).total == 0


@pytest.mark.parametrize("minus", ["-二手", "－二手", '-"二手"'])
def test_an_excluded_word_leaves_out_partial_matches_too(shop, minus):
    everything = matches(shop, "数控车床 铣床")
    assert everything["二手铣床"] == "partial"
    expected = {url for url in everything if "二手" not in url}
    assert set(matches(shop, f"数控车床 铣床 {minus}")) == expected


def test_full_matches_come_first_and_scores_never_rise(shop):
    results = shop.search("数控车床")
    assert [hit.match for hit in results.hits] == ["full"] * 2 + ["partial"] * 4
    scores = [hit.score for hit in results.hits]
    assert scores == sorted(scores, reverse=True)
    assert shop.search("数控车床", exact=True).hits == results.hits[:2]


def test_one_shared_character_is_a_partial_match_unless_it_is_a_particle(shop):
    (hit,) = shop.search("真空泵的").hits
    assert (hit.url, hit.match, hit.snippet_highlights) == ("液压泵维修", "partial", [(2, 3)])


def test_a_match_in_the_title_ranks_higher(indexed):
    workspace = indexed(
        {"text": {"title": "产品", "text": "卡盘"}, "title": {"title": "卡盘", "text": "产品"}}
    )
    first, second = workspace.search("卡盘").hits
    assert (first.url, first.title_highlights) == ("title", [(0, 2)])
    assert first.score > second.score


def test_the_limit_does_not_change_the_first_hits(jumble):
    _, workspace = jumble
    few, many, none = (workspace.search("车床 泵", limit) for limit in (10, 1000, 0))
    assert few.hits == many.hits[:10]
    assert few.total == none.total == len(many.hits) > 10


def test_overlapping_matches_make_one_highlight(shop):
    hit = shop.search("供应 数控车床 车床配件").hits[0]
    assert hit.snippet_highlights == [(0, len("供应数控车床配件"))]


def test_the_snippet_shows_a_match_far_into_the_page(indexed):
    text = "蜗轮。" + "厂家直销，\n" * 7000 + "蜗轮蜗杆减速机" + "欢迎来电。" * 100
    (hit,) = indexed({"long": text}).search("蜗轮蜗杆").hits
    assert [hit.snippet[a:b] for a, b in hit.snippet_highlights] == ["蜗轮蜗杆"]
    assert len(hit.snippet) < 110
    assert "\n" not in hit.snippet


@settings(max_examples=300)
@given(st.integers(0, 39), st.integers(0, 39), st.integers(1, 12), st.sampled_from(["{}", '"{}"']))
def test_any_run_copied_from_a_page_is_a_full_match(jumble, number, start, length, form):
    pages, workspace = jumble
    run = "".join(pages[number][start : start + length])
    if any(character.isalnum() and character != "①" for character in run):
        assert matches(workspace, form.format(run)).get(str(number)) == "full"


@settings(max_examples=300)
@given(
    st.text(st.characters(exclude_categories=()), max_size=30)
    | st.lists(st.sampled_from([*UNITS, *'"“”「-\\.0_İ\ud800\u0301\u4dc0ﷺ', "9" * 400])).map(
        "".join
    )
)
def test_any_query_gives_sound_hits_or_an_input_error(jumble, query):
    with suppress(InputError):
        for hit in jumble[1].search(query, 3).hits:
            edges = [0, *(edge for span in hit.snippet_highlights for edge in span)]
            assert edges == sorted(edges)
            assert edges[-1] <= len(hit.snippet)


def test_an_endless_query_and_a_negative_limit_are_refused(shop):
    with pytest.raises(InputError, match="1,000 characters"):
        shop.search("车" * 1001)
    with pytest.raises(InputError, match="limit"):
        shop.search("车床", -1)
