"""A workspace may come from a stranger, and none of it may run."""

import json
import os
import pickle

import pytest

from chuisou import ChuisouError, Workspace
from chuisou.index.engines.whoosh import segments


class Planted:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def in_schema(patch, code):
    schema = segments._schema()
    schema.planted = code
    patch.setattr(segments, "_schema", lambda: schema)


def in_segments(patch, code):
    write = segments.SegmentWriter.write

    def with_code(*given):
        (segment := write(*given)).planted = code
        return segment

    patch.setattr(segments.SegmentWriter, "write", with_code)


def in_postings(patch, code):
    patch.setattr(pickle, "TUPLE3", pickle.dumps(code) + pickle.TUPLE3)


def in_term_index(patch, code):
    dumps = pickle.dumps
    patch.setattr(
        pickle, "dumps", lambda it, *rest: dumps(it | {0: code} if type(it) is dict else it, *rest)
    )


@pytest.mark.parametrize("plant", [in_schema, in_segments, in_postings, in_term_index])
def test_a_pickle_in_the_index_does_not_run(tmp_path, monkeypatch, plant):
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "a", "text": "数控车床"}))
    with Workspace(tmp_path / "w", create=True) as theirs, monkeypatch.context() as patch:
        plant(patch, Planted(tmp_path / "ran"))
        theirs.add(tmp_path / "a.jsonl")
    assert any(b"mkdir" in path.read_bytes() for path in (tmp_path / "w" / "index").glob("*/*"))
    with Workspace(tmp_path / "w") as ours:
        if plant is in_segments:  # The others are never even unpickled.
            with pytest.raises(ChuisouError, match=r"holds code.*`chuisou reindex`"):
                ours.search("车床")
            ours.reindex()
        assert ours.search("车床").total == 1
    assert not (tmp_path / "ran").exists()


def test_a_table_of_contents_of_another_version_is_not_read(tmp_path):
    segments.write_commit(tmp_path, 0, [])
    (path,) = tmp_path.glob("*.toc")
    data = path.read_bytes()
    path.write_bytes(data[:7] + (-110).to_bytes(4, signed=True) + data[11:])
    with pytest.raises(ValueError, match="not a table of contents"):
        segments.IndexFolder(str(tmp_path)).read_commit(0)


def test_the_stores_url_cannot_name_a_library_to_load(tmp_path):
    pytest.importorskip("psycopg")
    with pytest.raises(ChuisouError, match="OpenSSL engine"):
        Workspace(tmp_path, create=True).crawl(store="postgresql:///d?sslkey=./planted.so:key")
