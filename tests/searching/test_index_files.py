"""What becomes of the two local engines' files."""

import os
import random
import shutil
import stat
import tempfile
from collections import Counter

import pytest

from chuisou.index.engine import IndexedPage, Phrase
from chuisou.index.engines import checksums
from chuisou.index.engines import tantivy as tantivy_engine
from chuisou.index.storage import FolderStorage

both = pytest.mark.parametrize("name", ["whoosh", "tantivy"])


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "build"


@pytest.fixture
def opened(folder):
    """Opens the build as another process would."""
    return lambda name: FolderStorage(folder.parent).open("build", name, create=not folder.exists())


@pytest.fixture
def read_only(monkeypatch, tmp_path):
    """Permissions do not bind root. Gives the folder for temporary files."""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(os, "access", lambda *_: False)
    return scratch


def add(engine, *keys, text="a b"):
    engine.update([IndexedPage(key, text, "", "", "=", "", 0, key) for key in keys], lambda _: [])


def held(engine):
    _, best = engine.snapshot().best(Phrase("text", ("a", "b")), {}, "date", 99)
    return sorted(match.key for match in best)


def test_a_program_that_seeds_random_overwrites_no_segment(opened):
    engine = opened("whoosh")
    for key in (1, 2):
        random.seed(0)
        add(engine, key)
    assert held(opened("whoosh")) == [1, 2]


def test_whoosh_syncs_a_commit_before_it_drops_the_last(opened, folder, monkeypatch):
    engine, synced = opened("whoosh"), set()
    (last,) = folder.iterdir()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda file: last.exists() and synced.add(os.fstat(file).st_ino))
        add(engine, 1)
    assert synced == {path.stat().st_ino for path in (folder, *folder.glob("*MAIN*"))}


def test_whoosh_reads_every_term_as_it_was_written(opened, folder):
    from whoosh.index import open_dir

    chance = random.Random(0)
    pages = [
        Counter(["床", "床", *(f"t{int(chance.expovariate(1 / n))}" for n in [3, 3000] * 20)])
        for _ in range(400)
    ]
    pages[3]["t1"], pages[300]["t2"] = 256, 65536  # Counts too need wider arrays.
    documents = [
        IndexedPage(key, " ".join(page.elements()), "", "", "=", "", 0, key)
        for key, page in enumerate(pages)
    ]
    opened("whoosh").update(documents, lambda _: [])
    with open_dir(str(folder)).reader() as reader:
        terms = sorted(set().union(*pages))
        assert list(reader.lexicon("text")) == [term.encode() for term in terms]
        for term in terms:
            counts = {key: page[term] for key, page in enumerate(pages) if term in page}
            matcher, found = reader.postings("text", term.encode()), {}
            while matcher.is_active():
                found[matcher.id()] = matcher.weight()
                matcher.next()
            assert found == counts
            info = reader.term_info("text", term.encode())
            assert (info.min_id(), info.max_id()) == (min(counts), max(counts))
            assert (info.doc_frequency(), info.weight()) == (len(counts), sum(counts.values()))
            assert info.max_weight() == max(counts.values())
            assert ("title", term.encode()) not in reader


def test_tantivy_repeats_a_commit_that_was_killed_at_its_last_step(opened, folder):
    engine = opened("tantivy")
    add(engine, 1, 2, 3)
    before = {path: path.read_bytes() for path in folder.glob("[!.]*.json")}
    engine.update([2], None)
    for path, content in before.items():
        path.write_bytes(content)
    opened("tantivy").update([2], None)
    assert held(opened("tantivy")) == [1, 3]


def test_tantivy_deletes_files_that_another_process_wrote(opened, folder):
    first, second = opened("tantivy"), opened("tantivy")
    add(first, 1)
    add(second, 2)
    first.update([1, 2], None)
    assert not list(folder.glob("*.term"))


@both
def test_files_are_as_readable_as_the_umask_allows(opened, folder, name):
    previous = os.umask(0o027)
    try:
        engine = opened(name)
        for key in range(9 if name == "tantivy" else 1):  # Enough for it to merge.
            add(engine, key)
            assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o640}
    finally:
        os.umask(previous)


def test_tantivy_reads_a_read_only_folder_without_making_files(opened, folder, read_only):
    writer = opened("tantivy")
    add(writer, 1)
    (folder / ".tantivy-meta.lock").unlink()
    before, reader = set(folder.iterdir()), opened("tantivy")
    assert held(reader) == [1]
    assert set(folder.iterdir()) == before
    add(writer, 2)
    assert held(reader) == [1, 2]
    assert not list(read_only.rglob("meta.json"))


@pytest.mark.usefixtures("read_only")
def test_a_commit_while_a_read_only_folder_is_opened_is_harmless(opened, monkeypatch):
    writer, original = opened("tantivy"), tantivy_engine._open

    def commit_then_open(folder):
        monkeypatch.setattr(tantivy_engine, "_open", original)
        add(writer, 1)
        return original(folder)

    monkeypatch.setattr(tantivy_engine, "_open", commit_then_open)
    assert held(opened("tantivy")) == [1]


@both
def test_any_overwritten_segment_file_is_named(opened, folder, name):
    engine = opened(name)
    add(engine, 1, 2, 3)
    engine.update([2], lambda _: [])
    for path in set(folder.glob("[!.]*")) - set(folder.glob("*.json")):
        whole, later = path.read_bytes(), path.stat().st_mtime + 1
        damaged = bytearray(whole)
        damaged[len(whole) // 2] ^= 1
        path.write_bytes(damaged)
        os.utime(path, (later, later))  # A coarse clock may not have moved yet.
        for use in (lambda: opened(name), lambda: add(engine, 4)):
            with pytest.raises(ValueError, match=f"{path.name} has changed"):
                use()
        path.write_bytes(whole)
    assert held(opened(name)) == [1, 3]


@both
def test_a_copy_is_hashed_only_once(opened, folder, tmp_path, monkeypatch, name):
    add(opened(name), 1)
    shutil.copytree(folder.rename(tmp_path / "original"), folder, copy_function=shutil.copy)
    opened(name)
    monkeypatch.delattr(checksums, "xxh3_64")
    assert held(opened(name)) == [1]
