import math
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from chuisou import Workspace
from chuisou.index import whoosh_segments
from chuisou.index.engine import Document, Phrase, Plan, Word, open_engine
from chuisou.index.whoosh_engine import K1, TITLE_WEIGHT, B

ATOMS = ["a", "b", "c", "床", "𠮷", "ｚ"]


def occurrences(document, feature):
    if isinstance(feature, Word):
        title, text = (words.count(feature.term) for words in document[3:])
    else:
        size = len(feature.atoms)
        title, text = (
            sum(tuple(atoms[at : at + size]) == feature.atoms for at in range(len(atoms)))
            for atoms in document[1:3]
        )
    return TITLE_WEIGHT * title + text


def brute_force(documents, plan):
    """Each match's key, with its score and whether it is full."""
    lengths = {each.key: len(each.title_atoms) + len(each.text_atoms) for each in documents}
    average = max(sum(lengths.values()), 1) / max(len(documents), 1)
    holders = {f: sum(occurrences(each, f) > 0 for each in documents) for f in plan.ranking}
    found = {}
    for each in documents:
        excluded, sufficient, *required = (
            any(occurrences(each, feature) for feature in alternatives)
            for alternatives in (plan.excluded, plan.sufficient, *plan.required)
        )
        if not excluded and (all(required) or sufficient):
            score = 0
            for feature, weight in plan.ranking.items():
                times, n = occurrences(each, feature), holders[feature]
                idf = math.log(1 + (len(documents) - n + 0.5) / (n + 0.5))
                damping = K1 * (1 - B + B * lengths[each.key] / average)
                score += weight * idf * times * (K1 + 1) / (times + damping)
            found[each.key] = pytest.approx(score), all(required)
    return found


def random_document(chance, key):
    return Document(key, *(chance.choices(ATOMS, k=chance.randint(0, n)) for n in (3, 20, 2, 5)))


def random_plan(chance):
    def features(least, most):
        return tuple(
            Word(chance.choice(ATOMS))
            if chance.random() < 0.3
            else Phrase(tuple(chance.choices([*ATOMS, "absent"], k=chance.randint(1, 3))))
            for _ in range(chance.randint(least, most))
        )

    ranking = {feature: chance.choice([1, 2]) for feature in features(1, 4)}
    return Plan([features(1, 2), features(1, 3)], features(0, 2), features(0, 1), ranking)


def check(engine, documents, plan):
    best, full, partial = engine.search(plan, 10**6)
    expected = brute_force(documents, plan)
    assert {key: (score, is_full) for key, score, is_full in best} == expected
    assert (full, full + partial) == (sum(match.is_full for match in best), len(best))
    assert best == sorted(best, key=lambda match: (not match.is_full, -match.score, match.key))
    assert engine.search(plan, 3).best == best[:3]


@pytest.mark.parametrize("seed", range(3))
def test_the_engine_agrees_with_brute_force_through_any_changes(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(whoosh_segments, "_BLOCK_POSTINGS", 4)
    chance, held, segment_counts = random.Random(seed), {}, []
    with (
        closing(open_engine("whoosh", tmp_path, create=True)) as writer,
        closing(open_engine("whoosh", tmp_path, create=False)) as reader,
    ):
        for step in range(30):
            removed = (
                list(held) if step == 25 else chance.sample(range(150), 90 if step == 20 else 2)
            )
            added = [key for key in chance.sample(range(150), 6) if key not in removed]
            held = {key: each for key, each in held.items() if key not in removed}
            held |= {key: random_document(chance, key) for key in added}
            writer.update(removed, added, lambda keys, held=held: map(held.get, keys))
            segment_counts.append(len(list(tmp_path.glob("*.trm"))))
            for engine in (writer, reader, reader):
                check(engine, held.values(), random_plan(chance))
    assert 5 < max(segment_counts) < 15, "segments should pile up and be rewritten"


@pytest.mark.parametrize("extra", [0, 1])
def test_posting_lists_of_a_full_block_and_more_are_read_whole(tmp_path, extra):
    keys = range(whoosh_segments._BLOCK_POSTINGS + extra)
    documents = [Document(key, [], ["a", "b"] * (1 + key % 3), [], ["w", "w"]) for key in keys]
    with closing(open_engine("whoosh", tmp_path, create=True)) as engine:
        engine.update([], keys, lambda _: documents)
        phrase = Phrase(("b", "a"))
        check(engine, documents, Plan([(phrase,)], (Word("w"),), (), {phrase: 1, Word("w"): 1}))


def test_whoosh_itself_opens_and_searches_the_index(indexed):
    from whoosh.index import open_dir
    from whoosh.query import Term

    workspace = indexed({"a": "数控车床", "b": "轴承", "c": "车床"})
    indexed({"b": "车床主轴", "d": "模具"}, workspace)
    (folder,) = (workspace.folder / "index").glob("*/")
    with open_dir(str(folder)).searcher() as searcher:
        assert searcher.doc_count() == 4
        assert len(list(searcher.docs_for_query(Term("text_atoms", "床")))) == 3
        assert len(list(searcher.docs_for_query(Term("text_atoms", "承")))) == 0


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


@pytest.mark.parametrize("reading", range(3))
def test_a_rebuild_just_after_a_search_reads_the_manifest_is_harmless(
    indexed, monkeypatch, reading
):
    writer, read_bytes, readings = indexed(["车床"]), Path.read_bytes, count()

    def read_then_rebuild(path):
        data = read_bytes(path)
        if path.name == "manifest.json" and next(readings) == reading:
            writer.reindex()
        return data

    with Workspace(writer.folder) as reader:
        monkeypatch.setattr(Path, "read_bytes", read_then_rebuild)
        assert reader.search("车床").total == 1
    assert next(readings) > reading
