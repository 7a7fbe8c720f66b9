import csv
import io
import json
import math
import re

import pytest

from chuisou.errors import InputError

FIELDS = ["url", "status", "reason", "cosine", "duplicate_of", "title", "text", "heading", "kind"]


def exported(run, *options):
    return [json.loads(line) for line in run("export", *options).stdout.splitlines()]


def csv_rows(done):
    return list(csv.reader(io.StringIO(done.stdout_bytes.decode("utf-8-sig"), newline="")))


def test_export_gives_kept_pages_in_order_of_first_reading(stocked, jsonl, run, texts):
    stocked.add(jsonl(anvil="锻造模具钢", lathe=texts.lathe + "另有立式车床。"))
    rows = exported(run)
    assert [row["url"] for row in rows] == ["lathe", "bearing", "anvil"]
    assert list(rows[1]) == FIELDS
    assert rows[1]["text"] == texts.bearing


def test_export_all_gives_every_verdict_with_its_evidence(stocked, write, run, texts):
    stocked.add(write("bad.jsonl", "oops"))
    lathe, reprint, _, recipe, bad = rows = exported(run, "--all")
    assert [row["status"] for row in rows] == ["kept", "duplicate", "kept", "off-topic", "failed"]
    assert (lathe["duplicate_of"], reprint["duplicate_of"]) == (None, "lathe")
    assert recipe["cosine"] < stocked.rules().threshold <= lathe["cosine"]
    assert recipe["text"] == texts.recipe
    assert bad["cosine"] is None
    assert bad["reason"].startswith("broken JSON")


def test_csv_has_the_mark_and_line_ends_that_excel_expects(workspace, jsonl, run):
    text = '1/2" 球阀,法兰\n阀体铸钢'
    workspace.add(jsonl(valve=text))
    done = run("export", "--format", "csv")
    assert done.stdout_bytes.startswith(f"\ufeff{','.join(FIELDS)}\r\n".encode())
    assert [row[6] for row in csv_rows(done)] == ["text", text]


@pytest.mark.parametrize("command", [["export"], ["search", "车床"]])
def test_no_csv_cell_becomes_a_formula(workspace, jsonl, run, command):
    starts = ["=", "+", "-", "@", "＝", " =", "\t=", "\r=", "\x1b=", "\n="]
    records = [
        {"id": f"={n}", "title": f"{start}1+1", "text": f"{start}SUM(1) 车床"}
        for n, start in enumerate(starts)
    ]
    workspace.add(jsonl(*records), threshold=0, dedup=False)
    rows = csv_rows(run(*command, "--format", "csv"))
    assert len(rows) == len(starts) + 1
    assert not [cell for row in rows for cell in row if re.match(r"\s*[=+@＝]|\s*-\D|\t", cell)]


def test_no_csv_cell_is_longer_than_excel_holds(workspace, jsonl, run):
    text = "𠮷田车床，" * 7000
    workspace.add(jsonl(long=text), threshold=0)
    cell = csv_rows(run("export", "--format", "csv"))[1][6]
    assert 32_000 < len(cell.encode("utf-16-le")) // 2 <= 32_767
    assert cell.endswith("…")
    assert exported(run)[0]["text"] == text


def test_status_counts_by_verdict_reason_and_host(stocked, jsonl, run):
    stocked.add(jsonl({"url": "https://a.example/1", "text": "锻造模具钢"}))
    lines = [" ".join(line.split()) for line in run("status").stdout.splitlines()]
    for start in (
        "Topic manufacturing, threshold ",
        "Pages 5;",
        "kept 3 ",
        "off topic not close enough to the topic 1 recipe",
        "duplicate near-duplicate 1 reprint",
        "Local files 4 2 50%",
        "a.example 1 1 100%",
    ):
        assert any(line.startswith(start) for line in lines), start
    overview = stocked.overview()
    assert min(overview.store_bytes, overview.index_bytes) > 0


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("lathe", [r"Verdict +kept", "reaches r", r"Terms .*车床", r"Copied by +reprint"]),
        ("reprint", [r"Verdict +duplicate", r"Copy of +lathe"]),
        ("recipe", [r"Verdict +off topic", "is below r"]),
    ],
)
def test_explain_gives_the_evidence(stocked, run, url, expected):
    shown = run("explain", url).stdout
    assert [pattern for pattern in expected if not re.search(pattern, shown)] == []


@pytest.mark.parametrize("digits", [2, 4, 5, 6, 9])
@pytest.mark.parametrize("rounding", [math.floor, math.ceil])
def test_a_cosine_is_shown_on_its_own_side_of_r(stocked, run, digits, rounding):
    cosine = stocked.page("lathe").verdict.cosine
    stocked.reindex(threshold=rounding(cosine * 10**digits) / 10**digits)
    line = re.search(r"Cosine +(\S+) (.*) r = (\S+)", run("explain", "lathe").stdout)
    assert line[2] == ("reaches" if rounding is math.floor else "is below")
    assert (float(line[1]) >= float(line[3])) == (line[2] == "reaches")


def test_seeds_takes_any_limit(stocked, run):
    assert run("seeds", "--limit", 10**20).stdout == run("seeds").stdout


@pytest.mark.parametrize("method", ["hubs", "similar"])
def test_a_negative_limit_is_refused(stocked, method):
    with pytest.raises(InputError, match="limit must be 0 or more"):
        getattr(stocked, method)(*["车床"] * (method == "similar"), -1)


@pytest.mark.parametrize("name", ["资料/a b.txt", "./资料/../资料/a b.txt"])
def test_explain_finds_a_file_by_its_path(run, write, texts, name):
    path = write("资料/a b.txt", texts.lathe)
    run("add", name)
    assert f"{path.parents[1].as_uri()}/资料/a%20b.txt" in run("explain", name).stdout


@pytest.mark.parametrize("name", ["http://a.example/", "", "http://[bad/", "\udcb3\udcb5.txt"])
def test_explain_says_when_it_has_not_seen_a_page(stocked, run, name):
    assert "never seen" in run("explain", name, status=1).stderr


@pytest.mark.parametrize(
    "command",
    [
        "search 车床",
        "search 车床 --format json",
        "search 车床 --format csv",
        "export --all",
        "export --all --format csv",
        "status",
        "explain a",
    ],
)
def test_control_characters_never_reach_the_terminal(workspace, jsonl, run, command):
    noise = "\x1b]0;x\x07\x9b2J\r\x0b\x0c\x08\u202e\u2028"
    page = {"title": f"车{noise}床", "text": f"数控{noise}车床{noise}"}
    workspace.add(jsonl({"id": "a", **page}, {"id": noise, **page}), dedup=False)
    shown = run(*command.split()).stdout_bytes.decode().replace("\r\n", "\n")
    assert "a" in shown
    assert not set(shown) & set("\x1b\x07\x9b\r\x0b\x0c\x08\u202e\u2028")


@pytest.mark.parametrize("command", ["search 车床", "export", "status", "explain a", "reindex"])
def test_a_missing_workspace_is_reported_and_not_made(run, workspace, command):
    assert "No workspace in" in run(*command.split(), status=1).stderr
    assert not workspace.folder.exists()


def test_inside_a_workspace_it_needs_no_naming(stocked, run, monkeypatch):
    monkeypatch.chdir(stocked.folder)
    assert len(exported(run)) == 2
