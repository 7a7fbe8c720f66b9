"""The engine's answers at sizes where OpenSearch's defaults would cut them short."""

import math
import re
import uuid

import pytest

from chuisou.errors import InputError, WorkspaceError
from chuisou.index.engine import K1, AllOf, AnyOf, B, IndexedPage, Keys, Phrase

pytest.importorskip("opensearchpy", reason="the extra `opensearch` is not installed")

from chuisou.index.engines.opensearch.engine import OpenSearchEngine
from chuisou.index.engines.opensearch.server import Server

MANY = 10_500


def document(key, text="a", *, words="", site="", topic=0.0, date=0.0):
    return IndexedPage(key, text, "", words, site, site, topic, date)


def text(*terms):
    return Phrase("text", terms)


@pytest.fixture(scope="module")
def new_engine(opensearch):
    """Each index has three shards, by the means that a user has."""
    shards = {"settings": {"number_of_shards": 3, "number_of_replicas": 0}}
    template = {"index_patterns": ["sharded-*"], "template": shards}
    opensearch.ask("PUT", "/_index_template/sharded", template)

    def create(documents, on_left_out=lambda _, why: pytest.fail(why)):
        name = f"sharded-{uuid.uuid4().hex}"
        engine = OpenSearchEngine(Server(opensearch.url, None), name, on_left_out)
        engine.create()
        engine.update(documents, list)
        return engine

    yield create
    opensearch.ask("DELETE", "/sharded-*")


@pytest.fixture(scope="module")
def large(new_engine):
    return new_engine(
        document(key, "a " * (1 + key % 3), site=f"s{key}", topic=key % 7 / 7, date=2.0**52 + key)
        for key in range(MANY)
    ).snapshot()


def test_a_template_sets_the_shards(large, opensearch):
    indexes = opensearch.ask("GET", "/sharded-*/_settings").values()
    assert {each["settings"]["index"]["number_of_shards"] for each in indexes} == {"3"}


@pytest.mark.parametrize("order", ["relevance", "topic", "date"])
def test_any_limit_gives_the_true_total_and_the_same_order(large, order, opensearch):
    total, everything = large.best(text("a"), {text("a"): 1}, order, 10**6)
    assert total == len(dict(everything)) == MANY
    assert everything == sorted(everything, key=lambda match: (-match.value, match.key))
    for limit in (0, 7, 10_001):
        assert large.best(text("a"), {text("a"): 1}, order, limit) == (MANY, everything[:limit])
    assert not opensearch.ask("GET", "/_search/point_in_time/_all")["pits"]


def test_dates_stay_exact(large):
    assert large.best(text("a"), {}, "date", 2).best == [
        (key, 2**52 + key) for key in (MANY - 1, MANY - 2)
    ]


def test_every_site_is_counted(large):
    assert large.count_by_site(text("a")) == {f"s{key}": 1 for key in range(MANY)}


def test_a_condition_may_list_any_number_of_sites(large):
    sites = AnyOf(tuple(Phrase("sites", (f"s{key}",)) for key in range(5, 70_000)))
    assert large.count(sites) == MANY - 5
    assert large.count(AllOf((text("a"),), (sites,))) == 5
    assert large.count(AnyOf(())) == 0
    assert large.count(AllOf((text("a"),), (AnyOf(()),))) == MANY


@pytest.mark.parametrize("groups", [1, 2])
def test_a_query_with_too_many_clauses_says_so(large, groups):
    phrases = [text("a", str(number)) for number in range(1100)]
    with pytest.raises(InputError, match="too many parts"):
        large.count(AllOf(tuple(AnyOf(tuple(phrases[n::groups])) for n in range(groups))))


def test_scores_are_the_bm25_of_the_ranking_alone_across_shards(new_engine):
    texts = ["a b c", "a b a b c c", "b a c", "c", "a a a c", "b"]
    pages = [each.split() for each in texts]
    average = sum(map(len, pages)) / len(pages)

    def bm25(page, terms):
        holders = (sum(term in other for other in pages) for term in terms)
        idf = sum(math.log(1 + (len(pages) - n + 0.5) / (n + 0.5)) for n in holders)
        count = sum(tuple(page[at : at + len(terms)]) == terms for at in range(len(page)))
        return idf * count * (K1 + 1) / (count + K1 * (1 - B + B * len(page) / average))

    snapshot = new_engine(map(document, range(len(texts)), texts)).snapshot()
    found = snapshot.best(text("c"), {text("a"): 1, text("a", "b"): 0.5}, "relevance", 10)
    assert dict(found.best) == pytest.approx(
        {key: bm25(pages[key], ("a",)) + bm25(pages[key], ("a", "b")) / 2 for key in range(5)}
    )


def test_long_terms_stay_whole_and_none_stops_the_indexing(new_engine):
    long = "𠮷" * 200
    snapshot = new_engine([document(1, f"a {long}"), document(2, site="厂" * 20_000)]).snapshot()
    assert snapshot.count(text(long)) == snapshot.count(text("a", long)) == 1
    assert snapshot.count(text("a")) == 2


def test_a_page_above_a_tenth_of_the_heap_is_not_taken_for_a_busy_server(new_engine):
    left_out = {}
    engine = new_engine([document(1), document(7, "a " * 28_000_000)], left_out.__setitem__)
    assert list(left_out) == [7]
    assert re.search("56 MB.*larger heap", left_out[7])
    assert engine.snapshot().count(Keys((1, 7))) == 1


def test_words_come_commonest_first(new_engine):
    words = ["数控 数控车床", "数控车床 车床 1.5kw", "数控车床 数学 数学 105kw 𠮷田"]
    snapshot = new_engine(document(key, words=each) for key, each in enumerate(words)).snapshot()
    assert snapshot.words("数", 2) == ["数控车床", "数学"]
    assert snapshot.words("1.", 10**6) == ["1.5kw"]
    assert snapshot.words("𠮷", 5) == ["𠮷田"]
    assert snapshot.words('"(', 5) == snapshot.words("数", 0) == []


def test_changes_replace_and_remove(new_engine):
    engine = new_engine([document(1), document(2)])
    engine.update([document(1, "b"), 2, 404], list)
    engine.record_revision(5)
    engine.record_revision(3)
    assert engine.revision() == 5
    assert engine.snapshot().count_by_site(AnyOf((text("a"), text("b")))) == {"": 1}
    assert engine.snapshot().count(text("a")) == 0
    assert engine.size() > 0


@pytest.mark.parametrize("change", [document(1), 1])
def test_writing_does_not_bring_a_deleted_index_back(new_engine, opensearch, change):
    before = opensearch.ask("GET", "/sharded-*/_alias")
    engine = new_engine([])
    engine.delete()
    with pytest.raises(WorkspaceError, match="index_not_found"):
        engine.update([change], list)
    with pytest.raises(WorkspaceError, match="index_not_found"):
        engine.record_revision(1)
    assert opensearch.ask("GET", "/sharded-*/_alias") == before
