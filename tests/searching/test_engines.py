"""What every engine must do, checked against brute force."""

import math
import random
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path

import pytest

from chuisou import Workspace
from chuisou.index.engine import K1, AllOf, AnyOf, B, IndexedPage, Phrase
from chuisou.index.engines import tantivy as tantivy_engine
from chuisou.index.engines.whoosh import inversion
from chuisou.index.storage import FolderStorage
from chuisou.store import Store

ATOMS = ["a", "1.5", "|", "床", "𠮷", "φ"]
WORDS = ["车床", "车床主轴", "车刀", "轴承", "6204", "62042rs", "1.5", "1x5", "𠮷田"]
SITES = ["", "a.cn", "b.a.cn", "c.cn:8080"]
EVERYTHING = 10**6

whoosh_only = pytest.mark.parametrize("engine", ["whoosh"], indirect=True)


@pytest.fixture
def ends(engine, tmp_path):
    """An empty build, opened twice as two processes would: one to write, and one to read."""
    with ExitStack() as stack:
        storage, build = FolderStorage(tmp_path), uuid.uuid4().hex
        if "opensearch" in engine:
            from chuisou.index.engines.opensearch.storage import OpenSearchStorage

            store = stack.enter_context(closing(Store(tmp_path / "store.sqlite")))
            storage = OpenSearchStorage(engine["opensearch"], None, store)
        yield [
            stack.enter_context(closing(storage.open(build, engine["engine"], create=create)))
            for create in (True, False)
        ]


def occurrences(document, phrase):
    terms, size = getattr(document, phrase.field).split(), len(phrase.terms)
    return sum(tuple(terms[at : at + size]) == phrase.terms for at in range(len(terms)))


def holds(document, condition):
    if isinstance(condition, Phrase):
        return occurrences(document, condition) > 0
    found = [holds(document, part) for part in condition.parts]
    if isinstance(condition, AnyOf):
        return any(found)
    return all(found) and not holds(document, AnyOf(condition.unwanted))


def bm25(documents, ranking):
    scores = dict.fromkeys((each.key for each in documents), 0.0)
    for phrase, weight in ranking.items():
        fields = [getattr(each, phrase.field).split() for each in documents]
        holders = [sum(term in terms for terms in fields) for term in phrase.terms]
        idf = sum(math.log(1 + (len(fields) - n + 0.5) / (n + 0.5)) for n in holders)
        total = sum(map(len, fields))
        for each, terms in zip(documents, fields, strict=True):
            if times := occurrences(each, phrase):
                damping = K1 * (1 - B + B * len(terms) * len(fields) / total)
                scores[each.key] += weight * idf * times * (K1 + 1) / (times + damping)
    return scores


def random_document(chance, key, shortest=0):
    text, title, words = (
        " ".join(chance.choices(terms, k=chance.randint(shortest, most)))
        for terms, most in ((ATOMS, 20), (ATOMS, 4), (WORDS, 5))
    )
    site, day = chance.choice(SITES), chance.choice([0, 738_000, 739_001])
    topic = chance.choice([0.0, 0.25, chance.random()])
    return IndexedPage(
        key, text, title, words, f"={site} {site}", site, topic, float(day << 32 | key)
    )


def random_phrase(chance, fields=("text", "text", "title", "words", "sites")):
    field = chance.choice(fields)
    if field in ("text", "title"):
        return Phrase(field, tuple(chance.choices([*ATOMS, "absent"], k=chance.randint(1, 3))))
    return Phrase(field, (chance.choice(WORDS if field == "words" else ["=", "=a.cn", "a.cn"]),))


def random_condition(chance, depth=3):
    def parts(least, most):
        return tuple(
            random_condition(chance, depth - 1) for _ in range(chance.randint(least, most))
        )

    if not depth or chance.random() < 0.25:
        return random_phrase(chance)
    return AnyOf(parts(0, 4)) if chance.random() < 0.5 else AllOf(parts(1, 2), parts(0, 1))


def random_ranking(chance, condition):
    """As in a real query, it often has the condition's own phrases."""
    phrases = [random_phrase(chance, ("text", "words")) for _ in range(chance.randint(0, 4))]
    if chance.random() < 0.7:
        phrases += getattr(condition, "parts", [condition])
    return {
        each: chance.choice([0.5, 1, 2])
        for each in phrases
        if isinstance(each, Phrase) and each.field != "sites"
    }


def check(snapshot, documents, condition, ranking):
    """Returns the scores."""
    expected = [each for each in documents if holds(each, condition)]
    assert snapshot.count(condition) == len(expected)
    assert snapshot.count_by_site(condition) == Counter(each.site for each in expected)
    for order in ("topic", "date", "relevance"):
        total, best = snapshot.best(condition, ranking, order, EVERYTHING)
        assert total == len(best) == len(expected)
        assert dict(best).keys() == {each.key for each in expected}
        assert best == sorted(best, key=lambda match: -match.value)
        if order != "relevance":
            assert dict(best) == {each.key: getattr(each, order) for each in expected}
        for limit in (0, 3):
            assert snapshot.best(condition, ranking, order, limit) == (total, best[:limit])
    return dict(best)


@pytest.mark.parametrize("seed", range(2))
def test_an_engine_agrees_with_brute_force_through_any_changes(
    engine, ends, examples, tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(inversion, "_BYTES_PER_SLOT", 1000)
    chance, held, segment_counts = random.Random(seed), {}, []
    for step in range(26):
        removed = list(held) if step == 22 else chance.sample(range(120), 80 if step == 18 else 2)
        keys = [] if step == 22 else [k for k in chance.sample(range(120), 7) if k not in removed]
        added = {key: random_document(chance, key) for key in keys}
        held = {key: each for key, each in held.items() if key not in removed} | added
        ends[0].update([*removed, *added.values()], lambda keys, held=held: map(held.get, keys))
        segment_counts.append(len(list(tmp_path.glob("*/*.trm"))))
        for turn in examples(6):
            condition, snapshot = random_condition(chance), ends[(step + turn) % 2].snapshot()
            ranking = random_ranking(chance, condition)
            scores = check(snapshot, held.values(), condition, ranking)
            if engine["engine"] == "whoosh":  # The others count removed documents too.
                expected = bm25(held.values(), ranking)
                assert scores == pytest.approx({key: expected[key] for key in scores})
        live = {word for each in held.values() for word in each.words.split() if word[0] == "车"}
        assert live <= set(snapshot.words("车", 10)) <= {"车床", "车床主轴", "车刀"}
    if engine["engine"] == "whoosh":
        assert 5 < max(segment_counts) < 15, "segments should pile up and be rewritten"


def test_scores_are_bm25(engine, ends, examples):
    chance = random.Random(0)
    documents = [random_document(chance, key, shortest=1) for key in range(60)]
    for part in (documents[:25], documents[25:]):
        ends[0].update(part, lambda keys: [documents[key] for key in keys])
    for _ in examples(200):
        condition = random_condition(chance, chance.randint(0, 2))
        ranking = random_ranking(chance, condition)
        expected = bm25(documents, ranking)
        scores = check(ends[1].snapshot(), documents, condition, ranking)
        assert scores == pytest.approx({key: expected[key] for key in scores}, rel=1e-4)


def test_words_are_listed_by_prefix_and_the_commonest_first(ends):
    documents = [
        IndexedPage(n, "", "", " ".join(WORDS[n:]), "=", "", 0, n) for n in range(len(WORDS))
    ]
    for part in (documents[::2], documents[1::2]):
        ends[0].update(part, lambda keys: [documents[key] for key in keys])
    snapshot = ends[1].snapshot()
    for prefix in ("车", "车床", "6204", "1.", "1", "𠮷", "床", "(", ".*", "\U00030000"):
        expected = [word for word in reversed(WORDS) if word.startswith(prefix)]
        for limit in (1, 2, 10):
            assert snapshot.words(prefix, limit) == expected[:limit]


@pytest.mark.parametrize("engine", ["tantivy"], indirect=True)
def test_more_sites_than_one_answer_holds_are_counted_exactly(ends, monkeypatch):
    monkeypatch.setattr(tantivy_engine, "_MOST_BUCKETS", 2)
    segments = [["a.cn"] * 9 + ["b.cn"], [f"s{n % 40}.cn" for n in range(80)] + ["a.cn"]]
    keys = count()
    for sites in segments:
        ends[0].update(
            [IndexedPage(next(keys), "a", "", "", "=", each, 0, 0) for each in sites], None
        )
    found = ends[1].snapshot().count_by_site(Phrase("text", ("a",)))
    assert found == Counter(segments[0] + segments[1])


def test_an_empty_index_finds_nothing(ends):
    phrase = Phrase("text", ("a", "b"))
    assert check(ends[1].snapshot(), [], phrase, {phrase: 1}) == {}
    assert ends[1].snapshot().words("a", 5) == []


@whoosh_only
def test_rare_and_common_terms_are_matched_and_scored_alike(ends):
    """Each term is half as common as the last, so their lists meet in every proportion."""
    chance = random.Random(0)

    def terms(count):
        return " ".join(f"t{int(chance.expovariate(0.7))}" for _ in range(count))

    documents = [IndexedPage(n, terms(5), "", terms(2), "=", "", 0, n) for n in range(2000)]
    documents[700] = documents[700]._replace(text=f"{'t0 ' * 70_000}t9 t1")
    for part in (documents[:1500], documents[1500:]):
        ends[0].update(part, lambda _: [])
    pairs = [Phrase("text", (f"t{a}", f"t{b}")) for a, b in [(0, 1), (5, 0), (9, 1), (2, 2)]]
    singles = [Phrase(field, (f"t{n}",)) for field in ("text", "words") for n in range(12)]
    ranking = dict.fromkeys([*pairs, Phrase("text", ("t0", "t3", "t0")), *singles], 1)
    expected = bm25(documents, ranking)
    for condition in [*pairs, *singles[:10]]:
        scores = check(ends[1].snapshot(), documents, condition, ranking)
        assert scores
        assert scores == pytest.approx({key: expected[key] for key in scores})


@whoosh_only
def test_whoosh_itself_opens_and_searches_the_index(indexed):
    from whoosh.index import open_dir
    from whoosh.query import Term

    workspace = indexed({"a": "数控车床", "b": "轴承", "c": "车床"})
    indexed({"b": "车床主轴", "d": "模具"}, workspace)
    (folder,) = (workspace.folder / "index").glob("*/")
    with open_dir(str(folder)).searcher() as searcher:
        assert searcher.doc_count() == 4
        assert len(list(searcher.docs_for_query(Term("text", "床")))) == 3
        assert len(list(searcher.docs_for_query(Term("text", "承")))) == 0


def test_threads_search_while_the_index_changes(indexed):
    writer, done = indexed({"0": "车床 0"}), threading.Event()

    def watch(workspace):
        totals = []
        while not done.wait(0.002):
            totals.append(workspace.search("车床", 3).total)
        return [*totals, workspace.search("车床").total]

    with Workspace(writer.folder) as reader, ThreadPoolExecutor() as pool:
        watchers = [pool.submit(watch, each) for each in (writer, reader, reader)]
        try:
            for number in range(1, 13):
                indexed({str(number): f"车床 {number}"}, writer)
                if number in (1, 2, 12):
                    writer.reindex()
        finally:
            done.set()
        for totals in (watcher.result() for watcher in watchers):
            assert totals == sorted(totals)
            assert (totals[0] > 0, totals[-1]) == (True, 13)


@pytest.mark.parametrize("engine", ["whoosh", "tantivy"], indirect=True)
def test_a_rebuild_just_after_a_search_reads_the_manifest_is_harmless(indexed, monkeypatch):
    writer, read_bytes, readings = indexed(["车床"]), Path.read_bytes, count()

    def read_then_rebuild(path):
        data = read_bytes(path)
        if path.name == "manifest.json" and next(readings) == 0:
            writer.reindex()
        return data

    with Workspace(writer.folder) as reader:
        monkeypatch.setattr(Path, "read_bytes", read_then_rebuild)
        assert reader.search("车床").total == 1
    assert next(readings) > 1
