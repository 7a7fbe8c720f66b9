import os
import subprocess
import sys

import pytest

from chuisou.dictionaries import stack
from chuisou.dictionaries.cache import cached
from chuisou.dictionaries.characters import character_table
from chuisou.segmenter import Segmenter


@pytest.fixture
def folder(tmp_path, monkeypatch):
    character_table()  # Kept by the process, so that it is not built again for each folder.
    monkeypatch.setenv("CHUISOU_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_table_is_built_once_for_each_source(folder):
    assert cached("t", b"one", lambda: b"first") == b"first"
    assert cached("t", b"one", lambda: b"second") == b"first"
    assert cached("t", b"two", lambda: b"third") == b"third"


def test_an_edited_word_list_takes_effect_at_once(folder, tmp_path, monkeypatch):
    builds = []
    monkeypatch.setattr(stack, "general_words", lambda: builds.append(1) or {"供应": 50})
    path = tmp_path / "mine.txt"
    for word, expected in [("蓝鲸", "蓝鲸|云|杉"), ("云杉", "蓝|鲸|云杉"), ("蓝鲸", "蓝鲸|云|杉")]:
        path.write_text(word, encoding="utf-8")
        os.utime(path, (0, 0))  # Neither its size nor its time shows the edit.
        assert Segmenter(dictionary=path).cut("蓝鲸云杉") == expected.split("|")
    assert len(builds) == 2


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"!"],
    ids=["emptied", "cut short", "altered"],
)
def test_a_damaged_table_is_rebuilt_and_kept(folder, damage):
    cached("t", b"", lambda: b"table")
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cached("t", b"", lambda: b"rebuilt") == b"rebuilt"
    assert cached("t", b"", lambda: b"again") == b"rebuilt"


def test_a_cache_that_cannot_be_written_only_costs_time(folder):
    folder.write_text("in the way")  # Permissions would not stop root.
    assert cached("t", b"", lambda: b"first") == b"first"
    assert cached("t", b"", lambda: b"second") == b"second"


def test_old_tables_do_not_pile_up_or_push_out_other_kinds(folder):
    cached("other", b"", lambda: b"slow to build")
    for n in range(40):
        cached("t", bytes([n]), lambda: b"table")
    assert 1 < len(list(folder.iterdir())) < 30
    assert cached("other", b"", lambda: b"again") == b"slow to build"


def test_two_processes_can_fill_an_empty_cache_at_once(folder, chuisou):
    (chuisou.folder / "in.txt").write_text("供应数控车床\n", encoding="utf-8")
    line = chuisou.line("segment", chuisou.folder / "in.txt")
    both = [subprocess.Popen(line, stdout=subprocess.PIPE, encoding="utf-8") for _ in range(2)]
    assert [each.communicate(timeout=120)[0] for each in both] == ["供应 数控车床\n"] * 2
    written = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    names = sorted(path.name.partition("-")[0] + path.suffix for path in written)
    assert names == ["characters.table", "glossary.table", "layers.table", "terms.table"]
    assert chuisou("segment", "in.txt").stdout == "供应 数控车床\n"
    assert {path: path.stat().st_mtime_ns for path in folder.iterdir()} == written


def heavy_imports(code):
    report = "import sys; print(*sorted({'jieba', 'numba', 'numpy'} & set(sys.modules)))"
    done = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], input=b"", capture_output=True, check=True
    )
    return done.stdout.decode().splitlines()[-1].split()


def test_a_short_text_loads_no_compiler_and_no_jieba():
    code = "from chuisou import Segmenter; Segmenter().tokenize('供应数控车床')"
    assert heavy_imports(code) == []


def test_the_segment_command_starts_as_lightly():
    code = "from chuisou.cli import chuisou; chuisou(['segment'], standalone_mode=False)"
    assert heavy_imports(code) == []


def test_a_long_text_is_compiled():
    code = "from chuisou import Segmenter; Segmenter().cut('数控车床' * 50_000)"
    assert heavy_imports(code) == ["numba", "numpy"]


def test_the_general_words_and_idf_are_read_without_importing_jieba():
    code = "from chuisou.dictionaries.general import *; general_idf(); jieba_words()"
    assert heavy_imports(code) == []
