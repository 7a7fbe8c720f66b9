from functools import reduce
from itertools import count

import pytest
from prose import ARTICLE, BLURB, NOTICE

from chuisou import Workspace
from chuisou.dedup.hashing import mix

SITES = pytest.mark.parametrize("site", [None, "example.com"])
SENTENCES = ARTICLE.split("。")[:-1]


@SITES
@pytest.mark.parametrize(
    "copy",
    [
        ARTICLE,
        ARTICLE.replace("，", ",").replace("。", ". "),
        f"来源：某某网 发布时间：2025-03-08\n{ARTICLE}\n本文转载，侵权请告知。",
        "。".join(SENTENCES[:-1]),
        "。".join(SENTENCES[::-1]),
        ARTICLE.replace("经验", "经念").replace("角落", "角洛"),
        ARTICLE.replace("车间", "車間").replace("经验", "經驗"),
    ],
    ids=["same", "punctuation", "reprint", "trimmed", "reordered", "typos", "traditional"],
)
def test_a_reprint_is_marked_as_a_copy(added, copy, site):
    assert added.texts(ARTICLE, copy, site=site) == ["kept", "duplicate"]


@SITES
def test_a_short_notice_with_one_character_changed_is_a_copy(added, site):
    assert added.texts(NOTICE, NOTICE.replace("周三", "周四"), site=site) == ["kept", "duplicate"]


def test_visit_counts_do_not_make_a_new_page(added):
    pages = [f"浏览次数：{count}\n{ARTICLE}" for count in (1287, 1302)]
    assert added.texts(*pages, site="example.com") == ["kept", "duplicate"]


@SITES
@pytest.mark.parametrize("in_title", [True, False])
@pytest.mark.parametrize(
    "names",
    [
        ("6204", "6205"),
        ("6204-2RS", "6204"),
        ("6204", "6204-ZZ"),
        ("内径 20", "内径 25"),
        ("球阀", "闸阀"),
    ],
)
def test_products_that_share_a_blurb_are_both_kept(added, names, in_title, site):
    pages = [(name, BLURB) if in_title else ("产品", f"{name}\n{BLURB}") for name in names]
    assert added.texts(*pages, site=site) == ["kept", "kept"]


def test_a_blurb_that_names_both_models_keeps_both_products(added):
    blurb = f"本系列有 6204 和 6205。{BLURB}"
    pages = [("产品", f"型号 {model}\n{blurb}") for model in ("6204", "6205")]
    assert added.texts(*pages) == ["kept", "kept"]


@SITES
def test_a_rating_is_not_taken_for_a_visit_count(added, site):
    pages = [f"行程次数：{strokes}\n{BLURB}" for strokes in (120, 150)]
    assert added.texts(*pages, site=site) == ["kept", "kept"]


def test_a_product_is_not_lost_to_the_bare_blurb(added):
    assert added.texts(BLURB, f"型号 YE3-132M-4\n{BLURB}") == ["kept", "kept"]


def test_names_outside_the_dictionary_keep_a_sites_pages_apart(added):
    pages = [(name, f"{name}\n{BLURB}") for name in ("果酱瓶", "蜂蜜瓶")]
    assert added.texts(*pages, site="example.com") == ["kept", "kept"]


def test_thin_pages_whose_sidebar_names_them_all_stay_apart(added):
    names = ["果酱瓶", "蜂蜜瓶", "香水瓶", "墨水瓶", "试剂瓶", "罐头瓶", "牛奶瓶", "酱油瓶"]
    pages = [("瓶厂", "\n".join([*names, "欢迎选购", "地址 江边工业园", name])) for name in names]
    assert added.texts(*pages, site="example.com") == ["kept"] * len(names)


def test_a_much_repeated_slogan_makes_no_copy(added):
    slogan = "厂家直销" * 300
    assert added.texts(ARTICLE + slogan, BLURB + slogan) == ["kept", "kept"]


def test_pages_with_no_text_are_not_copies_of_each_other(added):
    assert added.texts("", "  ", "……", "……") == ["skipped"] * 4


def test_the_first_spelling_of_an_address_is_kept_and_counts_its_copies(added):
    urls = [f"{scheme}://{host}/a" for scheme in ("http", "https") for host in ("a.cn", "www.a.cn")]
    verdicts = added.records({"url": url, "text": ARTICLE} for url in urls)
    assert [verdicts[url].duplicate_of for url in urls] == [None, *[urls[0]] * 3]
    (hit,) = added.workspace.search("交接班").hits
    assert (hit.url, hit.copies) == (urls[0], 3)
    assert added.workspace.explain(urls[0]).copies == urls[1:]
    assert "Jaccard 1.00" in verdicts[urls[1]].detail


def test_copies_are_found_after_a_restart(added):
    added.records([{"id": "first", "text": ARTICLE}])
    added.workspace.close()
    added.workspace = Workspace(added.folder / "w")
    assert added.records([{"id": "later", "text": ARTICLE}])["later"].duplicate_of == "first"


def test_a_copy_takes_over_when_its_original_changes(added):
    added.records({"id": name, "text": ARTICLE} for name in "abc")
    verdicts = added.records([{"id": "a", "text": BLURB}])
    assert [verdicts[name].duplicate_of for name in "abc"] == [None, None, "b"]


def test_a_copy_is_found_among_many_pages_of_its_template(added):
    pages = [(f"型号 AB{number}", BLURB) for number in [*range(100, 400), 333]]
    assert added.texts(*pages) == ["kept"] * 300 + ["duplicate"]
    assert added.verdicts()["300"].duplicate_of == "233"


HEADLINES = [
    f"{place}举行{event}"
    for place in ("城东园区", "江北新区", "滨海开发区", "南山镇")
    for event in ("招聘会", "安全演练", "技能比赛", "读书活动")
]


def list_page(heading, items):
    links = "".join(f'<li><a href="/{i}">{item}</a>' for i, item in enumerate(items))
    return f"<title>{heading}</title><h1>{heading}</h1><ul>{links}</ul>"


def test_a_list_that_repeats_another_is_a_copy_and_stays_one(added):
    lists = (HEADLINES[:8], HEADLINES[3:11], HEADLINES[6:14])
    first, repeat, other = added.html(*map(list_page, ("全部文章", "标签 园区", "归档"), lists))
    assert (first.status, other.status) == ("kept", "kept")
    assert repeat.explanation == "repeats a list: Jaccard 0.45 of their items"
    added.workspace.reindex()
    assert list(added.verdicts().values()) == [first, repeat, other]


@pytest.mark.parametrize("names", [("CK6140", "CK6150"), ("卧式镗床", "龙门铣床"), HEADLINES[:2]])
def test_thin_product_pages_are_not_taken_for_the_list_beside_them(added, names):
    verdicts = added.html(*(list_page(name, HEADLINES[:8]) for name in names))
    assert [verdict.status for verdict in verdicts] == ["kept", "kept"]


def test_a_product_named_only_by_a_line_of_its_sidebar_is_kept(added):
    pages = (list_page("某厂", HEADLINES[:12]) + f"<div>{name}</div>" for name in HEADLINES[:2])
    assert [verdict.status for verdict in added.html(*pages)] == ["kept", "kept"]


def test_model_numbers_whose_hashes_collide_are_told_apart(added):
    def hash_of(name):  # As among a fingerprint's figures.
        return reduce(mix, map(ord, name), 0) >> 1

    first = {}
    names = (f"ab{number}" for number in count())
    twin = next(name for name in names if first.setdefault(hash_of(name), name) != name)
    assert added.texts((first[hash_of(twin)], BLURB), (twin, BLURB)) == ["kept", "kept"]
