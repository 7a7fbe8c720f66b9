import pytest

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
    "零点 -273.15℃",
    "色谱-质谱仪",
    "宁波岚岳精工（慈溪）",
]


@pytest.fixture(scope="module")
def shop(indexed):
    return indexed(PAGES)


def matches(workspace, query, **options):
    return {hit.url: hit.match for hit in workspace.search(query, 1000, **options).hits}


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
        ("零点 -273.15℃", "零点 -273.15℃"),
        ("-质谱仪", "色谱-质谱仪"),
        ("岚岳精工", "宁波岚岳精工（慈溪）"),
        ("慈溪", "宁波岚岳精工（慈溪）"),
        ("「数控车床」　配件", "供应数控车床配件"),
        ("铣床　ＯＲ　球阀", "二手铣床"),
        ("低温阀 -20℃", "低温阀 -196℃ 到 -20℃"),
        ("低温阀 -196℃", "低温阀 -196℃ 到 -20℃"),
    ],
)
def test_a_full_match(shop, query, page):
    assert matches(shop, query).get(page) == "full"


@pytest.mark.parametrize("query", ["-二手", " －二手", '-"二手"', "-二手 -车床"])
def test_an_exclusion_alone_does_not_find_what_it_excludes(shop, query):
    assert matches(shop, "二手")
    assert matches(shop, query) == {}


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


@pytest.mark.parametrize("query", ["(", "", " ", '""', "-", "-二手 -铣床", "-site:a.cn", "*", "\0"])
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
    assert [hit.match for hit in results.hits] == ["full"] * 2 + ["partial"] * 2
    scores = [hit.score for hit in results.hits]
    assert scores == sorted(scores, reverse=True)
    assert shop.search("数控车床", exact=True).hits == results.hits[:2]


def test_a_broader_kind_is_a_partial_match_and_a_particle_is_none(shop):
    (hit,) = shop.search("真空泵的").hits
    assert (hit.url, hit.match, hit.snippet_highlights) == ("液压泵维修", "partial", [(2, 3)])


def test_a_match_in_the_title_ranks_higher(indexed):
    workspace = indexed(
        {"text": {"title": "产品", "text": "卡盘"}, "title": {"title": "卡盘", "text": "产品"}}
    )
    first, second = workspace.search("卡盘").hits
    assert (first.url, first.title_highlights) == ("title", [(0, 2)])
    assert first.score > second.score


def test_overlapping_matches_make_one_highlight(shop):
    hit = shop.search("数控车床 车床配件").hits[0]
    assert hit.snippet_highlights == [(len("供应"), len("供应数控车床配件"))]


def test_the_snippet_shows_a_match_far_into_the_page(indexed):
    text = "蜗轮。" + "厂家直销，\n" * 7000 + "蜗轮蜗杆减速机" + "欢迎来电。" * 100
    (hit,) = indexed({"long": text}).search("蜗轮蜗杆").hits
    assert [hit.snippet[a:b] for a, b in hit.snippet_highlights] == ["蜗轮蜗杆"]
    assert len(hit.snippet) < 110
    assert "\n" not in hit.snippet


def test_an_endless_query_and_a_negative_limit_are_refused(shop):
    with pytest.raises(InputError, match="1,000 characters"):
        shop.search("车" * 1001)
    with pytest.raises(InputError, match="limit"):
        shop.search("车床", -1)


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("中小型模具", "成型模具，中小型模具", ["模具", "中小型模具"]),
        ("数控车床", "监控车间里的车床", ["车床"]),
        ("深沟球轴承", "供应深沟球轴承", ["深沟球轴承"]),
        ("哪里有液压泵", "所有的液压泵", ["液压泵"]),
        ("厂家", "生产线的生产商", ["生产商"]),
        ("3号主轴", "13号和3号主轴", ["3号主轴"]),
        ("钢筋弯曲机", "钢筋弯曲机，扭曲机构", ["钢筋弯曲机"]),
        ("液压泵", "液压泵和高压泵", ["液压泵"]),
    ],
)
def test_only_what_means_the_same_is_highlighted(indexed, query, text, marked):
    (hit,) = indexed([text]).search(query).hits
    assert [hit.snippet[a:b] for a, b in hit.snippet_highlights] == marked


def test_a_snippet_repeats_the_title_only_for_want_of_another_match(indexed):
    text = "精密卡盘\n" + "欢迎来电。" * 40
    pages = {"more": f"{text}卡盘夹持直径200。", "only": text}
    workspace = indexed({name: {"title": "精密卡盘", "text": each} for name, each in pages.items()})
    snippets = {hit.url: hit.snippet for hit in workspace.search("精密卡盘").hits}
    assert snippets["more"].endswith("卡盘夹持直径200。")
    assert snippets["only"].startswith("精密卡盘")


@pytest.fixture(scope="module")
def sites(indexed):
    pages = {"www.a.cn": "液压钻机", "shop.a.cn": "液压泵", "b.com": "液压磨床", "c.com": "钻机"}
    return indexed({f"http://{host}/": text for host, text in pages.items()})


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("液压 site:.cn", {"a.cn", "shop.a.cn"}),
        ("液压 site:*.a.cn", {"a.cn", "shop.a.cn"}),
        ("液压 -site:*.a.cn", {"b.com"}),
        ("site:b.com， 液压", {"b.com"}),
        ("液压 site:(b.com)", {"b.com"}),
        ("液压site:b.com", {"b.com"}),
        ("液压 (site:shop.a.cn OR site:b.com)", {"shop.a.cn", "b.com"}),
        ("液压 website:b.com", set()),
        ("液压 AND 钻机", {"a.cn"}),
        ("钻机 OR 磨床 AND 液压", {"a.cn", "b.com"}),
        ("钻机 AND -液压", {"c.com"}),
        ("液压 and 钻机", set()),
        ('液压 "AND" 钻机', set()),
    ],
)
def test_operators_as_people_write_them_for_other_engines(sites, query, found):
    assert {hit.site for hit in sites.search(query, exact=True).hits} == found


def test_a_match_in_the_title_alone_marks_no_stray_character_in_the_text(indexed):
    text = "欢迎来电。" * 40 + "矿床"
    (hit,) = indexed({"page": {"title": "磨床", "text": text}}).search("磨床").hits
    assert (hit.snippet[:4], hit.snippet_highlights) == ("欢迎来电", [])


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("叉车 -3吨", {"叉车2.5T"}),
        ("叉车 -2.5t", {"叉车1 -3吨"}),
        ("叉车1 -3吨", {"叉车1 -3吨"}),
    ],
)
def test_a_minus_before_what_cannot_be_negative_excludes(indexed, query, found):
    assert set(matches(indexed(["叉车1 -3吨", "叉车2.5T"]), query, exact=True)) == found
