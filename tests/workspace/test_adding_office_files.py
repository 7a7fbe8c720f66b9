"""Zip files, saved pages, and what `add` says of the files that it does not read."""

import json
import subprocess
import sys
import zipfile
from contextlib import closing
from email.message import EmailMessage
from urllib.parse import quote

import pytest
from file_entries import read_file
from office_files import word, xlsx_of, zipped

from chuisou.extract import Response, worker_client
from chuisou.ingest.stats import LISTED_SKIPS
from chuisou.store import Status
from chuisou.urls import readable, typed_file


def mhtml(*pages):
    message = EmailMessage()
    message["MIME-Version"], message["Subject"] = "1.0", "saved"
    for page in pages:
        message.add_related(page, "html", charset="gbk", cte="quoted-printable")
    message.add_related(b"GIF89a", "image", "gif")
    return message.as_bytes()


def test_each_member_of_a_zip_is_a_page_that_goes_with_it(workspace, write, run, found, texts):
    inner = zipped({"车床.docx": word(lambda it: it.add_paragraph(texts.lathe))})
    record = json.dumps({"id": "r1", "text": texts.recipe})
    members = {
        "报价/轴承.xlsx": xlsx_of(甲=[[texts.bearing]]),
        "附件.zip": inner,
        "a.jsonl": record,
    }
    path = write("资料.zip", zipped(members | {"图纸.dwg": b"\0", "__MACOSX/._a": b"\0"}, "gbk"))
    said = run("add", "资料.zip").stderr
    assert "skipped: 资料.zip, 图纸.dwg: not a page" in said
    assert "read 4  kept 2" in said
    for _ in range(2):
        assert found("保持架") == [f"{path.as_uri()}#{quote('报价/轴承.xlsx')}"]
        assert found("刀架") == [f"{path.as_uri()}#{quote('附件.zip/车床.docx')}"]
        assert [page.title for page in workspace.pages([Status.KEPT])] == ["轴承", "车床"]
        workspace.reindex(reread=True)
    run("remove", "资料.zip")
    assert not any(page.text for page in workspace.pages(Status))


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", None])
@pytest.mark.parametrize(
    "name", ["报价单.txt", "样本.txt", "2024年价格表.txt", "液压阀/说明书.txt"]
)
def test_member_names_are_chinese(write, encoding, name):
    (entry,) = read_file(write("a.zip", zipped({name: "轴承"}, encoding)))
    assert entry.place.endswith(f"a.zip, {name}")


def test_a_bad_member_costs_only_itself(write):
    body = bytearray(
        zipped({"a.txt": "甲", "b.txt": "yi", "c.txt": "丙"}, None, zipfile.ZIP_STORED)
    )
    body[body.index(b"PK\x01\x02") + 8] |= 1
    locked, damaged, sound = read_file(write("a.zip", bytes(body).replace(b"yi", b"er")))
    assert locked.document.reason == "password-protected"
    assert damaged.document.reason == "broken archive"
    assert sound.document.text == "丙"


def test_zip_bombs_are_refused(write):
    bomb, deep = zipped({"a.txt": b" " * (200 << 20)}), zipped({"a.txt": "轴承"})
    for _ in range(3):
        deep = zipped({"a.zip": deep})
    for body, cause in (bomb, "zip bomb"), (zipped({"a.zip": bomb}), "zip bomb"), (deep, "levels"):
        (entry,) = read_file(write("a.zip", body))
        assert cause in entry.document.detail


def test_a_file_that_takes_too_much_memory_costs_only_itself(monkeypatch):
    monkeypatch.setattr("chuisou.extract.worker_client.MOST_MEMORY", 150 << 20)
    with closing(worker_client.ReaderProcess()) as reader:
        large, small = (
            reader.read(Response("file:///a.csv", 0, 0, {}, b"10,20\n" * rows))
            for rows in (1_400_000, 1)
        )
    assert large.args == ("too large", "reading it takes over 150 MiB of memory")
    assert small.text == "10\t20"


@pytest.mark.parametrize("name", ["车床.mhtml", "车床.doc"])
@pytest.mark.parametrize("line_end", [b"\r\n", b" \n"])
def test_mhtml_is_its_page(write, texts, name, line_end):
    body = mhtml(f"<title>数控车床</title><p>{texts.lathe}</p>", "<p>广告</p>")
    (entry,) = read_file(write(name, body.replace(b"\n", line_end)))
    assert (entry.document.title, entry.document.text) == ("数控车床", texts.lathe)


def test_mhtml_with_frames_is_its_frames(write, texts):
    body = mhtml("<frameset><frame src=a.htm></frameset>", f"<p>{texts.lathe}</p>")
    assert [it.document.text for it in read_file(write("a.mht", body))] == [texts.lathe]


@pytest.mark.parametrize("packed", [False, True])
def test_side_files_are_named_and_not_judged(workspace, write, texts, packed):
    files = {
        "车床.html": f"<p>{texts.lathe}</p>",
        "车床_files/ad.html": f"<p>{texts.recipe}</p>",
        "车床_files/a.js": "document.write('<p>a</p>')",
        "old_files/轴承.txt": texts.bearing,
        "~$报价.xlsx": b"\x05Admin\0",
    }
    for name, content in ({"a.zip": zipped(files)} if packed else files).items():
        write(f"in/{name}", content)
    stats = workspace.add(write("in/.hidden", "").parent)
    assert stats.statuses == {Status.KEPT: 2, Status.SKIPPED: 2}
    assert {verdict.detail for verdict in stats.skips.values()} == {
        "the pictures and scripts of a saved page",
        "Office's lock on an open file",
    }


def test_a_long_list_of_skipped_files_ends_in_a_count(run, write):
    for number in range(LISTED_SKIPS + 3):
        write(f"in/照片{number}.jpg", b"\xff\xd8\xff")
    said = run("add", "in").stderr
    assert said.count("照片") == LISTED_SKIPS
    assert "and 3 more" in said


def test_file_names_are_shown_in_chinese_and_can_be_pasted_back(run, write, texts):
    path = write("Φ20轴承（新）(2).txt", texts.bearing)
    shown = f"{path.parent.as_uri()}/{path.name}"
    run("add", path)
    for command in ("search", "轴承"), ("status",), ("explain", shown), ("history", shown):
        assert shown in run(*command).stdout
    assert path.as_uri() in run("search", "轴承", "--format", "json").stdout
    run("remove", shown)
    assert "No matches" in run("search", "轴承").stdout


def test_only_what_can_be_read_and_typed_back_is_unescaped():
    assert readable("http://a.cn/%E8%BD%B4%20%2F?q=%C4%A3") == "http://a.cn/轴%20%2F?q=%C4%A3"
    for url in "file:///a%E2%80%AEb", "file:///%D6%E1", "file:///%25E8%23":
        assert typed_file(readable(url)) == readable(url) == url


def test_searching_loads_no_office_library(stocked, tmp_path):
    script = (
        "import sys; from chuisou import cli; "
        "cli.chuisou(['search', '轴承'], standalone_mode=False); "
        "assert not {'python_calamine', 'office_oxide', 'xlrd'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
