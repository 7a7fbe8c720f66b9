import csv
import json
import subprocess
import sys

import pytest

FIELDS = ["url", "title", "snippet", "score", "match", "copies", "site", "date", "cosine"]
FIELDS += ["kind", "page", "sheet", "file", "missing"]


@pytest.fixture(autouse=True)
def _pages(workspace, jsonl):
    pages = jsonl(
        {"id": "new lathe", "title": "数控车床", "text": "全新数控车床 new China"},
        used="二手数控车床 wood",
        plain="普通车床",
    )
    workspace.add(pages, threshold=0, dedup=False)


def searched(run, *arguments):
    return json.loads(run("search", *arguments, "--format", "json").stdout)


def test_text_output_counts_and_marks_the_matches(run):
    shown = run("search", "数控车床").stdout
    assert shown.startswith("2 full and 1 partial matches\n\n1. [数控车床]\n   new lathe\n")
    assert "3. (no title) (partial: no 数控车床)\n   plain\n   普通[车床]" in shown


def test_no_hits_is_no_failure(run):
    assert run("search", "红烧肉").stdout == "No matches.\n"
    assert [searched(run, "红烧肉")[name] for name in ("total", "hits")] == [0, []]


def test_json_output_has_the_total_and_the_limited_hits(run):
    results = searched(run, "数控车床", "--limit", "2")
    assert results["total"] == 3
    assert [list(hit) for hit in results["hits"]] == [FIELDS] * 2
    assert searched(run, "数控车床", "--exact")["total"] == 2


def test_csv_output_has_the_same_hits(run):
    shown = run("search", "数控车床", "--format", "csv").stdout_bytes.decode("utf-8-sig")
    hits = searched(run, "数控车床")["hits"]
    assert list(csv.DictReader(shown.splitlines())) == [
        {name: str(value) for name, value in hit.items()} | {"missing": "".join(hit["missing"])}
        for hit in hits
    ]


@pytest.mark.parametrize(
    ("word", "left_out"),
    [("-二手", "used"), ("-wood", "used"), ("-new", "new lathe"), ("-china", "new lathe")],
)
def test_an_excluded_word_is_not_taken_for_options(run, word, left_out):
    urls = {hit["url"] for hit in searched(run, "车床", word)["hits"]}
    assert urls == {"new lathe", "used", "plain"} - {left_out}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_queries_file_gives_a_trec_run(run, write, encoding):
    write("q.tsv", "q1\t数控车床\r\n\r\nq2\t红烧肉\r\nq3\t车床 -数控\r\n".encode(encoding))
    shown = run("search", "--queries", "q.tsv", "--format", "trec", "--limit", "2").stdout
    rows = [line.split() for line in shown.splitlines()]
    assert [[*row[:4], *row[5:]] for row in rows] == [
        ["q1", "Q0", "new%20lathe", "1", "chuisou"],
        ["q1", "Q0", "used", "2", "chuisou"],
        ["q3", "Q0", "plain", "1", "chuisou"],
    ]
    assert float(rows[0][4]) > float(rows[1][4])


@pytest.mark.parametrize(
    "line",
    [
        "q2",
        "q1\t轴承",
        "q2,数控 车床",
        "数控 车床",
        "q 2\t车床",
        "q2\t车床\t备注",
        "q2\t" + "车" * 1001,
    ],
    ids=lambda line: ascii(line[:12]),
)
def test_a_bad_queries_line_is_named_before_any_output(run, write, line):
    write("q.tsv", f"q1\t车床\n{line}\n")
    done = run("search", "--queries", "q.tsv", "--format", "trec", status=1)
    assert "q.tsv, line 2" in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "车床 --limit -1",
        "车床 --limt 3",
        "车床 --format trec",
        "--queries q",
        "车床 --format x",
    ],
)
def test_wrong_usage_exits_with_2(run, arguments):
    assert "Usage:" in run("search", *arguments.split(), status=2).stderr


def test_searching_loads_no_crawler_or_compiler_and_prints_no_warning(tmp_path):
    line = [sys.executable, "-X", "importtime", "-m", "chuisou", "search", "车床"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    lines = done.stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "whoosh" in loaded
    assert not loaded & {"scrapy", "twisted", "numba", "jieba", "alembic"}
    assert all(line.startswith("import time:") for line in lines)


@pytest.mark.parametrize(
    ("line", "count"),
    [('q\t"车床 数控"', 0), ('"q"\t"车床 数控"', 2), ('q\t"""数控车床"" -二手"', 1)],
    ids=["a phrase", "every cell quoted", "a phrase in a quoted cell"],
)
def test_a_spreadsheets_quotes_are_told_from_a_phrase(run, write, line, count):
    write("q.tsv", line)
    shown = run("search", "--queries", "q.tsv", "--format", "trec", "--exact").stdout
    assert [row.split()[0] for row in shown.splitlines()] == ["q"] * count


def test_an_empty_queries_file_is_refused(run, write):
    write("q.tsv", "\n")
    assert "no query" in run("search", "--queries", "q.tsv", "--format", "trec", status=1).stderr


@pytest.mark.parametrize("command", ["export", "export --format csv", "search 车床"])
def test_a_closed_output_pipe_ends_the_command_quietly(chuisou, command):
    line = chuisou.line(*command.split())
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, cwd=chuisou.folder, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.fixture
def _sites(workspace, jsonl):
    pages = jsonl(
        {"url": "http://a.cn/old", "title": "卡盘", "text": "卡盘和茶叶", "date": "2019-05-01"},
        {"url": "http://www.a.cn/new", "text": "周末散步时看见一个卡盘", "date": "2024-02-03"},
        {"url": "http://b.cn/", "text": "数控机床的主轴、轴承、刀具和液压卡盘"},
        {"url": "http://c.cn/", "text": "卡爪", "date": "2025-01-01"},
    )
    workspace.add(pages, threshold=0, dedup=False)


@pytest.mark.usefixtures("_sites")
def test_each_order_keeps_partial_matches_last(run):
    def urls(order):
        return [hit["url"] for hit in searched(run, "卡盘", "--sort", order)["hits"]]

    assert urls("date") == [
        "http://www.a.cn/new",
        "http://a.cn/old",
        "http://b.cn/",
        "http://c.cn/",
    ]
    assert urls("relevance")[::3] == ["http://a.cn/old", "http://c.cn/"]
    assert urls("topic")[::3] == ["http://b.cn/", "http://c.cn/"]
    assert "http://a.cn/old  2019-05-01" in run("search", "卡盘").stdout


def test_a_later_page_goes_on_with_the_ranks(run):
    shown = run("search", "数控车床", "--limit", "2", "--page", "2").stdout
    assert shown.startswith("2 full and 1 partial matches\n\n3. (no title) (partial")
    beyond = searched(run, "数控车床", "--page", 10**30)
    assert (beyond["total"], beyond["hits"]) == (3, [])


@pytest.mark.usefixtures("_sites")
def test_sites_are_grouped_and_counted(run):
    shown = run("search", "卡盘", "--one-per-site").stdout
    assert shown.startswith("2 sites with full matches and 1 with only partial ones\n")
    assert "a.cn/old" in shown
    assert "a.cn/new" not in shown
    table = run("search", "卡盘", "--count-sites", "--limit", "0").stdout.splitlines()[2:]
    assert list(map(str.split, table)) == [["Site", "Matches"], ["a.cn", "2"], ["b.cn", "1"]]
    assert searched(run, "卡盘", "--count-sites")["sites"] == {"a.cn": 2, "b.cn": 1}


def test_a_suggestion_stays_out_of_the_results(run):
    done = run("search", "shukongchechuang")
    assert (done.stdout, done.stderr) == ("No matches.\n", "Did you mean: 数控车床\n")
    assert searched(run, "shukongchechuang")["suggestion"] == "数控车床"


def test_a_bad_synonyms_line_is_named(run, workspace):
    (workspace.folder / "synonyms.txt").write_text("马达, 电机\n车床\n", encoding="utf-8")
    assert "synonyms.txt, line 2" in run("search", "车床", status=1).stderr


@pytest.mark.parametrize("command", ["search", "suppliers"])
@pytest.mark.parametrize("style", ["text", "json", "csv"])
def test_a_page_can_neither_steer_the_terminal_nor_compute(run, workspace, jsonl, command, style):
    controls = "\x1b]0;x\x07\x9b2J\u202e\x08"
    page = {"url": "http://a.cn/", "title": f"=1+1{controls}卡盘", "text": f"@SUM(1){controls}卡盘"}
    workspace.add(jsonl(page), threshold=0)
    shown = run(command, "卡盘", "--format", style).stdout
    assert "=1+1" in shown
    assert not set(shown) & set("\x1b\x07\x9b\u202e\x08")
    if style == "csv":
        assert not [
            cell for row in csv.reader(shown.splitlines()) for cell in row if cell[:1] in ("=", "@")
        ]


def engine_files(workspace):
    return {path.suffix for path in workspace.folder.glob("index/*/*")} & {".trm", ".term"}


def test_the_engine_is_switched_by_reindex_or_by_add(run, workspace, jsonl):
    before = [(hit["url"], hit["match"]) for hit in searched(run, "数控车床")["hits"]]
    run("reindex", "--engine", "tantivy")
    assert engine_files(workspace) == {".term"}
    assert [(hit["url"], hit["match"]) for hit in searched(run, "数控车床")["hits"]] == before
    run("add", jsonl(more="立式车床"), "--engine", "whoosh")
    assert engine_files(workspace) == {".trm"}
    done = run("search", "车床")
    assert (done.stdout[:6], done.stderr) == ("4 full", "")


@pytest.mark.parametrize("name", ["meta.json", "*.term", "*.idx", "*.pos", "*.fast", "*.fieldnorm"])
@pytest.mark.parametrize("damage", ["cut", "overwritten", "deleted"])
def test_a_damaged_tantivy_file_is_met_with_advice(run, workspace, capfd, name, damage):
    run("reindex", "--engine", "tantivy")
    (path,) = workspace.folder.glob(f"index/*/{name}")
    data = path.read_bytes()
    path.unlink()
    if damage != "deleted":
        half = len(data) // 2
        path.write_bytes(data[:half] if damage == "cut" else b"\xff" * half + data[half:])
    assert "chuisou reindex" in run("search", "数控车床", status=1).stderr
    if damage != "overwritten":  # Tantivy checks only a file's end, and Rust reports the rest too.
        assert "panicked" not in capfd.readouterr().err
    run("reindex")
    assert searched(run, "数控车床")["total"] == 3


def test_status_suggests_tantivy_once_whoosh_is_outgrown(run, monkeypatch):
    assert "tantivy" not in run("status").stderr
    monkeypatch.setattr("chuisou.workspace.reports.WHOOSH_PAGES", 2)
    assert "reindex --engine tantivy" in run("status").stderr
    run("reindex", "--engine", "tantivy")
    assert "reindex" not in run("status").stderr
