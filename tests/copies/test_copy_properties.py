"""Searches among random copies, against a workspace that keeps every page whole."""

import random
from collections import defaultdict
from contextlib import closing
from itertools import product

import pytest
from prose import ARTICLE, BLURB, ENGLISH, NOTICE

from chuisou.index.analysis import atoms_of
from chuisou.index.copies.delta import delta, signs_of_gain, signs_of_loss
from chuisou.index.engine import IndexedPage, Phrase

MODELS = "型号 CK-6140，功率 4.0kW，规格 20×30㎜，Ⅱ型。"
TEXTS = [BLURB + MODELS, ARTICLE, NOTICE + ENGLISH, MODELS + ARTICLE[::-1]]
INSERTS = [
    "已停产召回",
    "货到付款",
    "NSK",
    "厂家供应",
    "江苏",
    " new stock ",
    "，",
    "。",
    "\n",
    "車間",
    "甲",
    " ",
]


def edited(rng, text):
    for _ in range(rng.randrange(4)):
        start, other = rng.randrange(len(text)), rng.randrange(len(text))
        new = rng.choice(["", rng.choice(INSERTS), text[other : other + rng.randrange(8)]])
        text = text[:start] + new + text[start + rng.randrange(6) :]
    clauses = text.split("。")
    return "。".join(rng.sample(clauses, len(clauses))) if rng.random() < 0.2 else text


def random_pages(rng, numbers):
    return {
        (url := f"http://s{number % 7}.example/{number}"): {
            "url": url,
            "title": rng.choice(["厂里的事", "厂里的事", "FAG 厂里的事", "转载：厂里的事"]),
            "text": edited(rng, rng.choice(TEXTS)),
        }
        for number in numbers
    }


def random_run(rng, pages, longest):
    """Mostly one that few pages have, since copies differ in those."""

    def one():
        text = rng.choice(pages)[rng.choice(["title", *["text"] * 9])]
        start = rng.randrange(len(text))
        return text[start : start + rng.randint(1, longest)]

    def holders(run):
        return sum(run in page["text"] or run in page["title"] for page in pages)

    while True:
        run = min((one() for _ in range(rng.choice([1, 10]))), key=holders).strip()
        if atoms_of(run):
            return run


def has_run(page, run):
    wanted = f" {' '.join(atoms_of(run))} "
    return any(wanted in f" {' '.join(atoms_of(page[part]))} " for part in ("title", "text"))


def check(rng, workspace, whole, pages, verdicts, rounds):
    listed = list(pages.values())
    family = {url: verdicts[url].duplicate_of or url for url in pages}
    assert len(set(family.values())) < 0.7 * len(pages)

    def matches(among, query):
        return [hit.url for hit in among.search(query, 1000, exact=True, suggest=False).hits]

    for _ in range(rounds):
        run = random_run(rng, listed, 30)
        holding = {url for url in matches(whole, run) if has_run(pages[url], run)}
        shown = holding.intersection(matches(workspace, run))
        assert {family[url] for url in shown} == {family[url] for url in holding}, run
        assert len(shown) == len({family[url] for url in shown}), run

        a, b = (f'"{random_run(rng, listed, 6)}"' for _ in "ab")
        site = f"site:s{rng.randrange(7)}.example"
        forms = [a, f"{a} {b}", f"{a} -{b}", f"{a} OR {b}", f"{a} {site}", f"{a} -{site}"]
        query = rng.choice([*forms, f"厂里 -{a}", f"title:fag {a}", "ck6140 4kw 30mm", a[1:-1]])
        expected, hits = matches(whole, query), matches(workspace, query)
        assert set(hits) <= set(expected), query
        assert {family[url] for url in hits} == {family[url] for url in expected}, query
        texts_by_site = defaultdict(set)
        for url in expected:
            texts_by_site[url.split("/")[2]].add(family[url])
        counts = workspace.search(query, exact=True, count_sites=True, suggest=False).sites
        assert counts == {site: len(texts) for site, texts in texts_by_site.items()}, query

        results = workspace.search(query, 1000, suggest=False)
        assert results.total == len(results.hits) == workspace.search(query, 0).total, query
        near = {family[hit.url] for hit in whole.search(query, 1000, suggest=False).hits}
        assert {family[hit.url] for hit in results.hits} == near, query


@pytest.mark.parametrize("seed", range(2))
def test_any_run_of_any_page_finds_it_or_a_page_with_that_run(
    on_engine, tmp_path, monkeypatch, seed
):
    if seed:  # As among many copies, the index rules out all that it can.
        monkeypatch.setattr("chuisou.index.copies.matching.FEW", 0)
    rng, workspace = random.Random(seed), on_engine.workspace
    rounds = 8 if "opensearch" in on_engine.settings else 30
    (tmp_path / "whole").mkdir()
    whole, pages = type(on_engine)(tmp_path / "whole", dedup=False), {}
    with closing(whole.workspace):
        for numbers in (range(50), range(5)):  # Then the first pages, mostly originals, change.
            pages |= (new := random_pages(rng, numbers))
            whole.records(new.values())
            check(rng, workspace, whole.workspace, pages, on_engine.records(new.values()), rounds)
        removed = sorted({it.duplicate_of for it in on_engine.verdicts().values()} - {None})[:2]
        for each in (workspace, whole.workspace):
            each.remove(removed)
        pages = {url: page for url, page in pages.items() if url not in removed}
        check(rng, workspace, whole.workspace, pages, on_engine.verdicts(), rounds)


def test_a_phrase_that_only_one_of_two_pages_has_leaves_a_sign():
    rng = random.Random(0)

    def phrases(terms):
        return {tuple(terms[a:b]) for b in range(len(terms) + 1) for a in range(b)}

    for _ in range(300):
        original = rng.choices("abcd"[: rng.randint(1, 4)], k=rng.randrange(50))
        copy = list(original)
        for _ in range(rng.randrange(3)):
            start = rng.randint(0, len(copy))
            copy[start : start + rng.randrange(3)] = rng.choices("abcde", k=rng.randrange(3))
        pages = (IndexedPage(1, " ".join(it), "", "", "", "", 0, 0) for it in (copy, original))
        indexed = phrases(delta(*pages).text.split())
        ours, theirs = phrases(copy), phrases(original)
        for terms in ours ^ theirs:
            signs = (signs_of_gain if terms in ours else signs_of_loss)(Phrase("text", terms))
            assert any(sign.terms in indexed for sign in signs)
        for terms in [*product("abcde"), *product("abcde", repeat=2)]:
            assert terms in ours or signs_of_gain(Phrase("text", terms))[0].terms not in indexed
