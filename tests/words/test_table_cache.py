import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from chuisou.dictionaries import building
from chuisou.dictionaries.cache import cached, claim_first_run
from chuisou.dictionaries.characters import character_table
from chuisou.dictionaries.vocabulary import Vocabulary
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
    few = Vocabulary.of(["供应"]), [50]
    monkeypatch.setattr(building, "general_words", lambda: builds.append(1) or few)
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
    (path,) = folder.glob("*.table")
    path.write_bytes(damage(path.read_bytes()))
    assert cached("t", b"", lambda: b"rebuilt") == b"rebuilt"
    assert cached("t", b"", lambda: b"again") == b"rebuilt"


def test_a_cache_that_cannot_be_written_only_costs_time(folder):
    folder.write_text("in the way")  # Permissions would not stop root.
    assert cached("t", b"", lambda: b"first") == b"first"
    assert cached("t", b"", lambda: b"second") == b"second"


def test_whoever_wants_a_table_that_is_being_built_waits_for_it(folder):
    has_begun, is_built_again = threading.Event(), threading.Event()

    def slowly():
        has_begun.set()
        is_built_again.wait(0.2)
        return b"first"

    with ThreadPoolExecutor() as pool:
        first = pool.submit(cached, "t", b"", slowly)
        has_begun.wait()
        assert cached("t", b"", lambda: is_built_again.set() or b"second") == first.result()


def test_only_one_run_is_the_first_and_none_without_a_cache(folder):
    folder.write_text("in the way")
    assert not claim_first_run()
    folder.unlink()
    assert [claim_first_run(), claim_first_run()] == [True, False]


def test_the_first_run_s_second_process_builds_all_that_adding_a_file_needs(folder, chuisou):
    subprocess.run([sys.executable, "-m", "chuisou.cli.first_run"], check=True)
    built = set(folder.glob("*.table"))
    (chuisou.folder / "in.txt").write_text("供应数控车床\n", encoding="utf-8")
    chuisou("add", "in.txt", "-w", "parts")
    later = {path.name.partition("-")[0] for path in set(folder.glob("*.table")) - built}
    assert later - {"first_run"} == {"rules"}


def test_old_tables_do_not_pile_up_or_push_out_other_kinds(folder):
    cached("other", b"", lambda: b"slow to build")
    for n in range(40):
        cached("t", bytes([n]), lambda: b"table")
    assert 1 < len(list(folder.glob("*.table"))) < 30
    assert cached("other", b"", lambda: b"again") == b"slow to build"


def test_two_processes_can_fill_an_empty_cache_at_once(folder, chuisou):
    (chuisou.folder / "in.txt").write_text("供应数控车床\n", encoding="utf-8")
    line = chuisou.line("segment", chuisou.folder / "in.txt")
    both = [subprocess.Popen(line, stdout=subprocess.PIPE, encoding="utf-8") for _ in range(2)]
    assert [each.communicate(timeout=120)[0] for each in both] == ["供应 数控车床\n"] * 2
    written = {path: path.stat().st_mtime_ns for path in folder.glob("*.table")}
    names = sorted(path.name.partition("-")[0] + path.suffix for path in written)
    assert names == ["characters.table", "glossary.table", "layers.table", "terms.table"]
    assert chuisou("segment", "in.txt").stdout == "供应 数控车床\n"
    assert {path: path.stat().st_mtime_ns for path in folder.glob("*.table")} == written


def heavy_imports(code):
    Segmenter()  # Building its tables takes NumPy.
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
    assert heavy_imports(code) == ["numpy"]
