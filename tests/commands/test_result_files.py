import csv
import json
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

PRINTING = {
    "search": "数控 车床",
    "products": "数控车床 功率7kW以上",
    "suppliers": "车床",
    "changes": "",
    "export": "",
    "history": "车床",
    "status": "",
    "explain": "车床",
    "seeds": "",
    "topic show": "",
    "dict mine": "",
    "segment": "文稿.txt",
    "dedup": "记录.jsonl",
    "similar": "文稿.txt",
}
# These have no results to print: they change a workspace, serve it, or show a tour.
WITHOUT_RESULTS = {"crawl", "add", "refresh", "reindex", "remove", "move", "serve", "demo"}


def test_every_command_with_results_takes_a_file(commands):
    lacking = {name for name, it in commands.items() if not any("-o" in p.opts for p in it.params)}
    assert lacking == WITHOUT_RESULTS


@pytest.mark.parametrize("name", PRINTING)
def test_the_file_gets_what_would_be_printed_in_the_format_of_its_suffix(
    stocked, run, commands, name
):
    line = f"{name} {PRINTING[name]}"
    choices = [it.type.choices for it in commands[name].params if "--format" in it.opts]
    for style in {*(choices[0] if choices else ["text"])} - {"xlsx", "warc", "trec"}:
        path = Path(f"结果.{style.replace('text', 'txt').upper()}")
        printed = run(line + f" --format {style}" * bool(choices)).stdout_bytes
        done = run(f"{line} -o {path}")
        assert printed
        assert (path.read_bytes(), done.stdout) == (printed, "")
        assert f"Wrote {path}." in done.stderr
    assert "Cannot write .pdf" in run(f"{line} -o 结果.pdf", 2).stderr


def test_csv_and_excel_files_hold_the_same_chinese(stocked, run):
    for suffix in ("csv", "xlsx", "json"):
        run(f"suppliers 车床 -o 供应商.{suffix} --language zh")
    raw = Path("供应商.csv").read_bytes()
    # Without the mark Excel would read GBK, and \r\r\n would give it empty rows.
    assert (raw[:3], raw.count(b"\n"), raw.count(b"\r\r")) == (
        b"\xef\xbb\xbf",
        raw.count(b"\r\n"),
        0,
    )
    rows = list(csv.DictReader(raw.decode("utf-8-sig").splitlines()))
    header, *cells = (
        CalamineWorkbook.from_path("供应商.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [it["company"] for it in rows] == [it[header.index("公司")] for it in cells]
    assert "虚构机床股份有限公司" in [it["company"] for it in rows]
    assert len(json.loads(Path("供应商.json").read_bytes())["suppliers"]) == len(rows)


@pytest.mark.parametrize(
    "line",
    [
        "segment 文稿.txt -o 文稿.txt",
        "segment 语料.txt --dict 文稿.txt -o ./文稿.txt",
        "dedup 记录.jsonl 文稿.txt -o 文稿.txt",
        "search --queries 文稿.txt --format trec -o 文稿.txt",
        "topic show 文稿.txt -o 文稿.txt",
        "report -o chuisou-workspace/store.sqlite",
    ],
)
def test_an_input_is_never_overwritten(stocked, run, line):
    before = (path := Path(line.split()[-1])).read_bytes()
    assert "also an input" in run(line, 2).stderr
    assert path.read_bytes() == before


def test_a_command_that_fails_leaves_the_earlier_file(stocked, run):
    Path("词.txt").write_text("earlier")
    assert "没有.txt" in run("segment 没有.txt -o 词.txt", 1).stderr
    assert Path("词.txt").read_text() == "earlier"


@pytest.mark.parametrize("name", ["search", "products", "suppliers", "changes"])
def test_words_need_no_quotes(stocked, run, name):
    quoted = run(f"{name} '车床 功率7kW以上 -重型' --format json").stdout
    assert "车床" in quoted
    assert run(f"{name} 车床 --format json 功率7kW以上 -重型").stdout == quoted


@pytest.mark.parametrize("order", ["relevance", "topic", "date"])
def test_trec_scores_fall_with_the_rank(stocked, run, order):
    Path("q.txt").write_text("1\t车床", "utf-8")
    lines = run(f"search --queries q.txt --format trec --exact --sort {order}").stdout.splitlines()
    scores = [float(line.split()[4]) for line in lines]
    assert len(scores) > 5
    assert scores == sorted(scores, reverse=True)
