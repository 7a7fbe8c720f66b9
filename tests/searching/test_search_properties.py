"""Typed queries against obvious readings of the pages' text."""

import cProfile
import pstats
import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import product

import pytest

from chuisou.errors import InputError

# None has a synonym, or is made by two others in a row.
WORDS = ["卡盘", "齿轮", "模具", "阀门", "弹簧", "法兰", "6204", "ck6140", "servo"]
HOSTS = ["a.cn", "www.a.cn", "shop.a.cn", "ba.cn", *(f"s{n}.com" for n in range(8))]
ORDERS = ["relevance", "topic", "date"]
# Each is whole: a selection that splits a Latin word or a number is not expected to match.
UNITS = [
    *"数控车床主轴箱泵的了吧啊和一三號機𠮷〇のー，。、（）：/#×*+%°℃㎜①—–“”「」″'&~",
    *(" 3 ", "M8,", "6204;", "1.50、", "YE3-132M-4)", "GB/T 5783 ", "４ｋＷ。", "Φ20 ", " ", "\n"),
    *('1/2"，', "(20 × 30)", "(0.50㎜)", " OR ", "（６２０４－２ＲＳ）", "轴-", "(-5)", "(v1.0.2)"),
    *("(Ⅱ)", "(10.0x2)", "(1,000)", "　", "马达", "(CNC)", " -20℃", "(a_b)", "(m²)"),
]
HOSTILE = [
    *UNITS,
    *'"“-－\\.0_İ\ud800\u0301\u4dc0ﷺ\0\x1b½\U000e0041\U0002f800ªº',
    *("9" * 400, "site:", "title:", " -", "a.cn", "zhoucheng", "轴成", "x", "://", "[::", "ﬁ"),
]


def site(url):
    return url.split("/")[2].removeprefix("www.") if "//" in url else ""


def fill(indexed, pages):
    """In several commits, the first with text that is then replaced."""
    urls = list(pages)
    workspace = indexed(dict.fromkeys([*urls[::3], "http://gone.cn/"], "，".join(WORDS)))
    for part in (urls[::2], urls[1::2]):
        indexed({url: pages[url] for url in part}, workspace)
    assert workspace.remove("gone.cn") == 1
    return workspace


@pytest.fixture(scope="module")
def market(indexed):
    chance, pages = random.Random(0), {}
    for number in range(90):
        url = f"http://{chance.choice(HOSTS)}/{number}" if number % 15 else f"file{number}"
        title, text = ("，".join(chance.choices(WORDS, k=chance.randint(1, n))) for n in (2, 5))
        date = chance.choice([None, f"202{chance.randrange(4)}-03-1{chance.randrange(3)}"])
        pages[url] = {"title": title, "text": text + chance.choice(["", "，盘法"]), "date": date}
    return pages, fill(indexed, pages)


@pytest.fixture(scope="module")
def jumble(indexed):
    chance = random.Random(0)
    units = {str(n): [chance.choices(UNITS, k=size) for size in (12, 40)] for n in range(40)}
    pages = {n: {"title": "".join(a), "text": "".join(b)} for n, (a, b) in units.items()}
    return units, fill(indexed, pages)


def random_part(chance, pages):
    """What is typed, and the pages that have it."""
    kind, word = chance.randrange(6), chance.choice(WORDS)
    if kind == 0:
        name = chance.choice(["a.cn", "shop.a.cn", "s1.com", "com"])
        return f"site:{name}", {url for url in pages if f".{site(url)}".endswith(f".{name}")}
    if kind == 1:
        return f"title:{word}", {url for url, page in pages.items() if word in page["title"]}
    typed = word
    if kind == 2:
        word += f"，{chance.choice(WORDS)}"
        typed = chance.choice(['"{}"', "“{}”", "「{}」"]).format(word)
    return typed, {url for url, page in pages.items() if word in f"{page['title']} {page['text']}"}


def random_query(chance, pages):
    """With its full matches, and the pages that it rules out."""
    typed, full, barred = [], set(pages), set()
    for _ in range(chance.randint(1, 3)):
        texts, holders = zip(
            *(random_part(chance, pages) for _ in range(chance.randint(1, 2))), strict=True
        )
        typed.append(" OR ".join(texts))
        full &= set().union(*holders)
        if all(":" in text for text in texts):
            barred |= pages.keys() - set().union(*holders)
    if chance.random() < 0.5:
        text, holders = random_part(chance, pages)
        typed.insert(chance.randint(0, len(typed)), f"-{text}")
        barred |= holders
    return chance.choice(" 　").join(typed), full - barred, barred


def test_operators_agree_with_a_naive_reading(market, examples):
    (pages, workspace), chance = market, random.Random(1)
    for _ in examples(200):
        query, full, barred = random_query(chance, pages)
        found = workspace.search(query, 1000, count_sites=True)
        urls = [hit.url for hit in found.hits]
        assert set(urls[: len(full)]) == full, query
        kinds = ["full"] * len(full) + ["partial"] * (found.total - len(full))
        assert [hit.match for hit in found.hits] == kinds, query
        assert (found.full_matches, len(set(urls))) == (len(full), found.total)
        assert not barred.intersection(urls), query
        assert found.sites == Counter(map(site, full or urls))
        assert list(found.sites.values()) == sorted(found.sites.values(), reverse=True)


@pytest.mark.parametrize("order", ORDERS)
def test_pages_of_hits_join_up_to_the_whole_list(market, examples, order):
    (pages, workspace), chance, boundaries = market, random.Random(2), 0
    for query in ["卡盘 齿轮", *(random_query(chance, pages)[0] for _ in examples(12))]:
        whole, size = workspace.search(query, 1000, order=order), chance.choice([7, 10, 23])
        for offset in range(0, whole.total + size, size):
            part = workspace.search(query, size, offset=offset, order=order)
            assert part == replace(whole, hits=whole.hits[offset : offset + size]), query
        value = {"relevance": "score", "topic": "cosine", "date": "date"}[order]
        places = [(hit.match == "full", getattr(hit, value)) for hit in whole.hits]
        assert places == sorted(places, reverse=True)
        relevance = {hit.url: hit.score for hit in workspace.search(query, 1000).hits}
        assert {hit.url: hit.score for hit in whole.hits} == pytest.approx(relevance, rel=1e-5)
        boundaries += 0 < whole.full_matches < whole.total
    assert boundaries


def check_grouping(workspace, query, order):
    def named(hits):
        return [(hit.url, hit.match) for hit in hits]

    by_site = {}
    for hit in workspace.search(query, 10**4, order=order).hits:
        by_site.setdefault(hit.site, []).append(hit)
    firsts = [hits[0] for hits in by_site.values()]
    full = {name: [hit for hit in hits if hit.match == "full"] for name, hits in by_site.items()}
    siteless = len(full.pop("", []))
    rows = [(name, len(hits), named(hits[:3])) for name, hits in full.items() if hits]
    for offset, limit in ((0, 100), (0, 2), (2, 5)):
        found = workspace.search(query, limit, offset=offset, order=order, one_per_site=True)
        assert named(found.hits) == named(firsts[offset : offset + limit]), query
        assert (found.total, found.full_matches) == (len(firsts), len(rows) + bool(siteless))
        listed = workspace.suppliers(query, limit, offset=offset, order=order)
        shown = [(each.site, each.pages, named(each.hits)) for each in listed.suppliers]
        assert shown == rows[offset : offset + limit], query
        assert (listed.total, listed.siteless_pages) == (len(rows), siteless)


@pytest.mark.parametrize("order", ORDERS)
def test_grouping_by_site_agrees_with_grouping_the_whole_list(market, examples, order):
    (pages, workspace), chance = market, random.Random(3)
    for _ in examples(15):
        check_grouping(workspace, random_query(chance, pages)[0], order)


def test_a_site_that_fills_the_first_places_hides_no_other(indexed):
    portal = {f"http://portal.cn/{n}": {"title": "卡盘", "text": "卡盘"} for n in range(700)}
    others = {
        f"http://s{n % 7}.cn/{n}": ("卡盘" if n % 7 < 5 else "圆盘") + "，欢迎来电" * (n + 1)
        for n in range(21)
    }
    leader = {"http://s0.cn/best": {"title": "卡盘", "text": "卡盘，卡盘"}}
    workspace = indexed(portal | others | leader)
    assert {hit.site for hit in workspace.search("卡盘", 700, offset=1).hits} == {"portal.cn"}
    for order in ORDERS:
        check_grouping(workspace, "卡盘", order)


def test_a_chosen_site_takes_in_no_subdomain(market):
    _, workspace = market
    for name, count in workspace.search("卡盘", count_sites=True).sites.items():
        hits = workspace.search("卡盘", 100, exact=True, site=name).hits
        assert [hit.site for hit in hits] == [name] * count


def test_any_run_copied_from_a_page_is_a_full_match(jumble, examples):
    (units, workspace), chance = jumble, random.Random(4)
    for _ in examples(700):
        name = chance.choice(list(units))
        source = chance.choice(units[name])
        start = chance.randrange(len(source))
        run = "".join(source[start : start + chance.randint(1, 12)])
        if any(each.isalnum() and each != "①" for each in run):
            query = chance.choice(["{}", '"{}"', "“{}”"]).format(run)
            found = workspace.search(query, 99, suggest=False)
            assert (name, "full") in [(hit.url, hit.match) for hit in found.hits], query


def test_any_query_gives_sound_results_or_an_input_error(jumble, examples, capfd):
    (_, workspace), chance = jumble, random.Random(5)
    for turn in examples(600):
        pool = HOSTILE if turn % 4 else [chr(chance.randrange(0x34000)) for _ in range(9)]
        query = "".join(chance.choices(pool, k=chance.randint(0, 9)))
        with suppress(InputError):
            found = workspace.search(query, 3)
            assert len(found.hits) == min(found.total, 3), ascii(query)
            assert found.total >= found.full_matches, ascii(query)
            for hit, kind in product(found.hits, ("title", "snippet")):
                edges = [edge for span in getattr(hit, f"{kind}_highlights") for edge in span]
                assert edges == sorted(set(edges))
                assert all(0 <= edge <= len(getattr(hit, kind)) for edge in edges)
            if found.suggestion:
                assert workspace.search(found.suggestion).full_matches > found.full_matches
        assert len(workspace.complete(query, 4)) <= 4
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    "unit",
    ["车", "数控车床", "a", "a-", "1.", "0", '"', "“a", "-泵 ", "泵 OR ", "马达", "㎜", "zhou"],
)
def test_the_longest_queries_take_few_calls(jumble, unit):
    _, workspace = jumble
    workspace.search("轴成")  # The first suggestion may have tables to build.
    query = (unit * 1000)[:1000]
    with cProfile.Profile() as profile:
        assert workspace.search(query).total <= 40
        workspace.complete(query)
    assert pstats.Stats(profile).total_calls < 500 * len(query)
