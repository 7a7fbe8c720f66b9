import json
from dataclasses import replace

import pytest
from file_entries import read_file

from chuisou.errors import InputError

ENCODINGS = ["utf-8", "utf-8-sig", "gbk", "utf-16"]


def html(text, head=""):
    return f"<html><head>{head}<title>车床简介</title></head><body><p>{text}</p></body></html>"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_text_and_json_lines_read_alike_however_saved(workspace, write, texts, encoding, newline):
    record = json.dumps({"id": "轴承", "title": "喆镕", "text": texts.bearing}, ensure_ascii=False)
    write("in/a.txt", f"车床简介{newline}{texts.lathe}{newline}".encode(encoding))
    path = write("in/b.jsonl", f"{newline}{record}{newline}{newline}".encode(encoding))
    assert workspace.add(path.parent).fetched == 2
    assert [(page.title, page.text) for page in workspace.pages()] == [
        ("车床简介", f"车床简介\n{texts.lathe}"),
        ("喆镕", texts.bearing),
    ]


@pytest.mark.parametrize(
    ("encoding", "head"),
    [*((each, "") for each in ENCODINGS), ("gbk", '<meta charset="gb2312">')],
)
def test_html_is_stored_under_its_file_url(workspace, write, texts, encoding, head):
    path = write("lathe.HTML", html(texts.lathe, head).encode(encoding))
    workspace.add(path)
    assert [(page.url, page.title, page.text) for page in workspace.pages()] == [
        (path.as_uri(), "车床简介", texts.lathe)
    ]


def test_folders_are_read_in_order_without_hidden_files(workspace, write, texts, verdicts):
    paths = [
        write("in/a/lathe.htm", html(texts.lathe)),
        write("in/b.md", texts.recipe),
        write("in/c.png", b"\x89PNG\r\n\x1a\n\0\0"),
        write("in/empty.txt", ""),
    ]
    write("in/.git/note.txt", texts.bearing)
    write("in/.note.txt", texts.bearing)
    workspace.add(paths[1].parent)
    assert list(verdicts()) == [path.as_uri() for path in paths]
    assert list(verdicts().values()) == ["kept", "off-topic", "skipped", "skipped"]


@pytest.mark.parametrize("folder", [".", "chuisou-workspace"])
def test_a_workspace_never_reads_its_own_store_or_index(stocked, tmp_path, verdicts, write, folder):
    note = write("chuisou-workspace/note.txt", "液压油缸的活塞杆镀硬铬。")
    stocked.add(tmp_path / folder)
    assert {url for url in verdicts() if url.startswith("file:")} <= {note.as_uri()}


def test_a_file_named_in_two_ways_is_read_once(run, write, texts, tmp_path):
    write("in/a.txt", texts.lathe)
    assert "read 1 " in run("add", "in", tmp_path / "in" / "a.txt").stderr


def test_chinese_paths_with_spaces_work(chuisou, write, texts):
    path = write("产品 资料/车床 #1 100%.txt", texts.lathe)
    chuisou("add", "产品 资料", "-w", "我的 库 100%")
    shown = f"{path.parents[1].as_uri()}/产品%20资料/车床%20%231%20100%25.txt"
    assert shown in chuisou("search", "车床", "-w", "我的 库 100%").stdout


def test_a_missing_file_stops_the_run_before_anything_is_made(run, write, texts, workspace):
    write("a.txt", texts.lathe)
    message = run("add", "a.txt", "missing.txt", status=1).stderr
    assert message.startswith("Error: Cannot read missing.txt")
    assert not workspace.folder.exists()


@pytest.mark.parametrize("name", ["a.jsonl", "a.warc.gz"])
def test_an_empty_collection_is_a_failure(run, write, name):
    assert f"{name}: empty file" in run("add", write(name, ""), status=1).stderr


def test_an_empty_folder_is_refused(workspace, tmp_path):
    with pytest.raises(InputError, match="holds no files"):
        workspace.add(tmp_path)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"id": "x", "text": "车床', "broken JSON: Unterminated string starting at column 21"),
        ("车床", "broken JSON"),
        ("[" * 100_000, "broken JSON"),
        ('["x", "车床"]', "not a JSON object"),
        ('{"text": "车床"}', '"id" or a "url"'),
        ('{"id": true, "text": "车床"}', '"id" or a "url"'),
        ('{"id": "x", "body": "车床"}', '"text"'),
        ('{"id": "x", "text": ["车床"]}', '"text"'),
        ('{"id": "%s", "text": "车床"}' % ("x" * 3000), "2,000 bytes"),
        ('{"id": "%s", "text": "车床"}' % ("轴" * 667), "2,000 bytes"),
    ],
    ids=lambda value: ascii(value[:25]),
)
def test_a_bad_line_is_listed_by_number_and_the_rest_are_read(run, write, line, problem):
    good = '{"id": "a", "text": "数控车床"}\n%s\n{"id": "b", "text": "车床主轴轴承"}'
    write("pages.jsonl", good % line)
    summary, failure = run("add", "pages.jsonl").stderr.strip().splitlines()
    assert "kept 2" in summary
    assert "failed 1" in summary
    assert "pages.jsonl, line 2" in failure
    assert problem in failure
    assert run("search", "车床").stdout.startswith("2 full")


def test_failures_beyond_the_first_few_are_counted_and_exported(run, write):
    write("pages.jsonl", "oops\n" * 25)
    assert "and 15 more" in run("add", "pages.jsonl", status=1).stderr
    rows = list(map(json.loads, run("export", "--all").stdout.splitlines()))
    assert [row["url"].partition("#")[2] for row in rows] == [f"line={n}" for n in range(1, 26)]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_gets_one_message(workspace, write, indent):
    stats = workspace.add(
        write("a.json", json.dumps([{"id": 1, "text": "车床"}] * 3, indent=indent))
    )
    assert [verdict.reason for verdict in stats.failures.values()] == ["not JSON Lines"]


def test_records_are_read_as_other_programs_write_them(workspace, write):
    lines = [
        '{"id": 0, "text": "数控车床", "title": null}',
        '{"ID": "7", " Text": "轴承\\ud800\\u0000座", "Title": 6204}',
        '{"id": "x", "url": "http://a.example/", "text": "液压泵\u2028阀", "extra": {}}',
        '{"id": "pandas", "url": NaN, "title": NaN, "text": "齿轮箱"}',
    ]
    workspace.add(write("a.jsonl", "\n".join(lines)), threshold=0)
    assert [(page.url, page.title, page.text) for page in workspace.pages()] == [
        ("0", "", "数控车床"),
        ("7", "6204", "轴承座"),
        ("http://a.example/", "", "液压泵\u2028阀"),
        ("pandas", "", "齿轮箱"),
    ]


def test_chinese_after_a_long_ascii_start_is_intact(write):
    filler = json.dumps({"id": "a", "text": "lathe " * 200_000})
    path = write("a.jsonl", filler + '\n{"id": "b", "text": "数控车床"}')
    assert list(read_file(path))[1].document.text == "数控车床"


def test_an_oversized_line_or_file_fails_alone(workspace, write, jsonl, monkeypatch, found):
    monkeypatch.setattr("chuisou.extract.formats.entries.LARGEST_PAGE", 100)
    monkeypatch.setattr("chuisou.extract.formats.json_lines.LARGEST_PAGE", 100)
    stats = workspace.add([write("a.txt", "车床" * 50), jsonl(big="车床" * 150, small="数控车床")])
    assert [verdict.reason for verdict in stats.failures.values()] == ["too large"] * 2
    assert found("车床") == ["small"]


def test_a_repeated_id_keeps_the_first_text_and_names_the_line(workspace, jsonl, texts):
    records = [{"id": "a", "text": text} for text in (texts.lathe, texts.bearing, texts.lathe)]
    path = jsonl(*records)
    ((place, verdict),) = workspace.add(path).failures.items()
    assert (place, verdict.reason) == (f"{path}, line 2", "repeated id")
    assert [page.text for page in workspace.pages()] == [texts.lathe]


def test_adding_again_changes_nothing(stocked, tmp_path, found):
    before = list(stocked.pages(["kept", "duplicate", "off-topic"]))
    stocked.add(tmp_path / "stock.jsonl")
    after = stocked.pages(["kept", "duplicate", "off-topic"])
    assert [replace(page, last_checked=page.first_seen) for page in after] == before
    assert found("轴承") == ["bearing", "lathe"]


def test_a_changed_text_replaces_the_old_one(stocked, jsonl, found):
    stocked.add(jsonl(bearing="齿轮减速机的箱体用球墨铸铁铸造。"))
    assert (found("不锈钢"), found("球墨铸铁")) == ([], ["bearing"])


def test_a_copy_takes_the_place_of_a_page_that_changed(stocked, jsonl, texts, found):
    stocked.add(jsonl(lathe=texts.recipe))
    assert found("数控车床") == ["reprint"]


def test_a_mended_line_is_no_longer_a_failure(workspace, write, jsonl, verdicts, found):
    other = write("other.jsonl", "oops")
    lines = '{"id": "a", "text": "数控车床"}\n{"id": "a", "text": "轴承"}\noops'
    assert workspace.add([other, write("pages.jsonl", lines)]).failed == 3
    workspace.add(jsonl(a="数控车床"))
    assert verdicts() == {f"{other.as_uri()}#line=1": "failed", "a": "kept"}
    workspace.add(jsonl(b="车床主轴轴承"))
    assert found("车床") == ["a", "b"]


def test_the_filter_and_dedup_can_be_switched_off(run, jsonl, texts):
    run("add", jsonl(**vars(texts)), "--threshold", "0", "--no-dedup")
    assert len(run("export").stdout.splitlines()) == 4


def test_a_removed_site_is_erased_and_stays_out(workspace, jsonl, texts, found):
    pages = {"http://shop.a.example/1": texts.lathe, "http://b.example/1": texts.bearing}
    workspace.add(jsonl(**pages))
    assert workspace.remove("a.example") == 1
    workspace.add(jsonl(**pages))
    assert found("轴承") == ["http://b.example/1"]
