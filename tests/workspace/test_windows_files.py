"""What Windows does with files, played on this system."""

import errno
import ntpath
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path, PureWindowsPath

import psutil
import pytest

from chuisou import Workspace, urls
from chuisou.files import replace_file
from chuisou.messages import catalogue
from chuisou.store.backends import sqlite_uri

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it plays Windows on Linux")
both = pytest.mark.parametrize("engine", ["whoosh", "tantivy"])

BEARING = "深沟球轴承采用轴承钢制造，适用于电机和减速机。"
LATHE = "数控车床主轴精度高，适合加工法兰和齿轮。"
AS_ON_WINDOWS = """
import os, sys, time
from pathlib import Path
from chuisou import Workspace

def refuse(*_):
    raise OSError(22, "A required privilege is not held by the client")

os.access, os.symlink = lambda path, _: os.path.exists(path), refuse
folder = Path(sys.argv[1])
"""


def run_as_on_windows(program, *arguments):
    """In a process that permissions bind, though `os.access` denies it, and that makes no links."""
    unprivileged = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
    line = [*unprivileged, sys.executable, "-c", AS_ON_WINDOWS + program, *arguments]
    done = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=100)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def set_modes(top, folders, files):
    for path in (top, *top.rglob("*")):
        path.chmod(folders if path.is_dir() else files)


@pytest.fixture
def hold(monkeypatch):
    """Makes a file impossible to replace for so many tries."""
    tries, real = {}, os.replace

    def replace(draft, target):
        if tries.get(name := Path(target).name):
            tries[name] -= 1
            raise PermissionError(errno.EACCES, "拒绝访问。")
        real(draft, target)

    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    return tries


@both
@pytest.mark.parametrize("folders", [0o555, 0o755], ids=["permissions", "read-only attribute"])
def test_a_read_only_workspace_is_searched(tmp_path, write, engine, folders):
    folder = tmp_path / "供应商 资料"
    search = "print(Workspace(folder).search('轴承').total)"
    for count in (1, 2):
        with Workspace(folder, create=True) as workspace:
            page = write(f"{count}.txt", (BEARING, LATHE + "轴承")[count - 1])
            workspace.add(page, engine=engine, threshold=0)
        set_modes(folder, folders, 0o444)
        try:
            assert run_as_on_windows(search, folder) == [str(count)]
        finally:
            set_modes(folder, 0o755, 0o644)


@both
def test_an_index_file_that_a_scanner_holds_is_waited_for(workspace, write, engine):
    workspace.add(write("a.txt", BEARING), engine=engine, threshold=0)
    workspace.close()
    program = """
from chuisou import files

def hold():
    held = [*folder.glob("index/*/meta.json"), *folder.glob("index/*/*.toc")]
    for path in held:
        path.chmod(0)

    class Scanner:
        def sleep(_):
            print("waited")
            for path in held:
                path.chmod(0o644)

    files.time = Scanner

hold()
print(Workspace(folder).search("轴承").total)
from chuisou.workspace import indexer
indexer._SHORT_RUN = 1000  # So that this process is the one to index.
hold()
Workspace(folder).add(sys.argv[2])
print(Workspace(folder).search("车床").full_matches)
"""
    said = run_as_on_windows(program, workspace.folder, write("b.txt", LATHE))
    assert said == ["waited", "1", "waited", "1"]


@both
@pytest.mark.parametrize("name", ["manifest.json", "checksums.json", "words.json"])
def test_a_held_file_is_replaced_once_it_is_let_go(workspace, write, hold, engine, name):
    workspace.add(write("a.txt", BEARING), engine=engine, threshold=0)
    hold[name] = 3
    workspace.reindex()
    assert (hold[name], workspace.search("轴承").total) == (0, 1)


def test_a_file_that_stays_open_in_excel_is_named_and_left_whole(tmp_path, hold, monkeypatch):
    replace_file(path := tmp_path / "候选.xlsx", b"old")
    hold[path.name] = 1000
    with pytest.raises(PermissionError) as raised:
        replace_file(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
    monkeypatch.setattr(sys, "platform", "win32")
    assert f"{path}：文件正被 Excel" in catalogue("zh").translate(raised.value)


def test_an_old_index_that_a_search_held_is_deleted_later(workspace, write, monkeypatch):
    workspace.add(write("a.txt", BEARING), threshold=0)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)
        workspace.reindex()
    assert len(list(workspace.folder.glob("index/*/"))) == 2
    workspace.add(write("b.txt", LATHE))
    assert len(list(workspace.folder.glob("index/*/"))) == 1
    assert workspace.search("轴承").full_matches == 1


def test_a_closed_workspace_holds_no_file_so_its_folder_can_go(tmp_path, write):
    for engine in ("whoosh", "tantivy"):
        with Workspace(tmp_path / engine, create=True) as workspace:
            workspace.add(write("a.txt", BEARING), engine=engine, threshold=0)
            assert workspace.search("轴承").total == 1
        process = psutil.Process()
        held = [each.path for each in (*process.open_files(), *process.memory_maps())]
        assert [path for path in held if str(tmp_path) in path] == []


def test_what_windows_keeps_in_a_folder_is_not_added(workspace, tmp_path):
    for name in ("a.txt", "$RECYCLE.BIN/$R1.txt", "desktop.ini", "Thumbs.db"):
        (path := tmp_path / "drive" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(BEARING, "utf-8")
    assert workspace.add(tmp_path / "drive").fetched == 1


@pytest.mark.parametrize("path", [r"D:\报价 单\100% #1.xlsx", r"\\server\采购\样本.pdf"])
def test_a_windows_path_comes_back_from_its_url(path, monkeypatch):
    from nturl2path import url2pathname

    monkeypatch.setattr("urllib.request.url2pathname", url2pathname)
    monkeypatch.setattr(urls, "Path", PureWindowsPath)
    monkeypatch.setattr(urls, "os", type("os", (), {"path": ntpath}))
    monkeypatch.setattr(ntpath, "realpath", lambda _: path)
    url = urls.file_url(path)
    assert str(urls.path_of(url)) == path
    assert urls.typed_file(path.swapcase()) == urls.typed_file(urls.readable(url)) == url


def test_sqlite_opens_a_store_on_a_share(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "库.sqlite")) as connection:
        connection.execute("CREATE TABLE shared (a)")
    uri = sqlite_uri(PureWindowsPath(f"/{path}"))  # Its first folder plays the server.
    with closing(sqlite3.connect(f"{uri}?immutable=1", uri=True)) as connection:
        assert connection.execute("SELECT count(*) FROM shared").fetchone() == (0,)


def test_no_file_is_read_or_written_in_the_systems_code_page(chuisou, write, monkeypatch):
    """Python says where it would use it, and on Chinese Windows that is 936."""
    monkeypatch.setenv("PYTHONWARNDEFAULTENCODING", "1")
    monkeypatch.setenv("PYTHONWARNINGS", "always::EncodingWarning")
    added = write("报价.txt", BEARING)
    for command in (["demo", "-w", "工作区"], ["add", added, "-w", "工作区"]):
        assert "EncodingWarning" not in chuisou(*command).stderr
