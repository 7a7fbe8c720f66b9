import json
from xml.etree import ElementTree

import pytest
from prose import ARTICLE, BLURB, ENGLISH, NOTICE, OTHER_ENGLISH, OTHER_RUSSIAN, RUSSIAN
from selectolax.lexbor import LexborHTMLParser

from chuisou.dedup.passages import body_only

TEXTS = {
    "zh": ARTICLE,
    "en": ENGLISH,
    "ru": RUSSIAN,
    "zh-other": BLURB,
    "en-other": OTHER_ENGLISH,
    "ru-other": OTHER_RUSSIAN,
    "zh-copy": ARTICLE.replace("明显", "大大"),
    "en-copy": ENGLISH.upper().replace("NOBODY", "NO ONE"),
    "ru-copy": RUSSIAN.replace("холодно", "прохладно"),
}


def write_lines(path, labelled=False):
    rows = ({"id": name, "text": text} for name, text in TEXTS.items())
    rows = (row | {"group": row["id"].removesuffix("-copy")} if labelled else row for row in rows)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--method simhash",
        "--method shingles",
        "--method shingles --unit character --shingle-size 6",
        "--method descriptive",
    ],
)
def test_each_method_groups_chinese_english_and_russian(chuisou, tmp_path, options):
    done = chuisou("dedup", write_lines(tmp_path / "t.jsonl"), "--format", "json", *options.split())
    groups = {
        g["first"]: [copy["url"] for copy in g["copies"]] for g in json.loads(done.stdout)["groups"]
    }
    assert groups == {name: [f"{name}-copy"] for name in ("zh", "en", "ru")}


def test_files_of_different_kinds_are_grouped_and_a_bad_one_is_named(chuisou, tmp_path):
    (tmp_path / "a.txt").write_text(ARTICLE, encoding="gbk")
    (tmp_path / "b.html").write_text(f"<p>{ARTICLE}</p>", encoding="utf-8")
    (tmp_path / "c.pdf").write_bytes(b"%PDF-1.4 nothing")
    done = chuisou("dedup", ".")
    first, copy = done.stdout.splitlines()
    assert first.endswith("a.txt")
    assert copy.endswith("b.html  (jaccard 1)")
    assert "c.pdf: unreadable PDF" in done.stderr


def test_labelled_input_gives_a_curve_and_a_threshold_that_works(chuisou, tmp_path):
    arguments = ("dedup", write_lines(tmp_path / "t.jsonl", labelled=True), "--method", "shingles")
    report = json.loads(chuisou(*arguments, "--chart", "c.svg", "--format", "json").stdout)
    curve = {row["threshold"]: (row["precision"], row["recall"]) for row in report["accuracy"]}
    assert curve[1.0] == (1, 0)
    assert curve[report["recommended_threshold"]] == (1, 1)
    assert len(ElementTree.parse(tmp_path / "c.svg").findall("{*}polyline")) == 2
    done = chuisou(*arguments, "--threshold", report["recommended_threshold"])
    assert "3 copies in 3 groups" in done.stderr
    assert "Recommended: --threshold" in done.stdout


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [("--threshold 6", 2, "from 0.2 to 1"), ("--chart c.svg", 1, "needs labelled input")],
)
def test_options_that_cannot_work_are_refused(chuisou, tmp_path, options, status, message):
    done = chuisou("dedup", write_lines(tmp_path / "t.jsonl"), *options.split(), status=status)
    assert message in done.stderr


BORROWED = ARTICLE.split("。")[2]


def test_similar_finds_whole_copies_and_borrowed_passages(chuisou, added, tmp_path):
    added.records({"id": name, "text": TEXTS[name]} for name in ("zh", "zh-other", "en"))
    (tmp_path / "paper.txt").write_text(f"{BLURB}\n{BORROWED}。", encoding="utf-8")
    whole, part = json.loads(chuisou("similar", "paper.txt", "-w", "w", "--format", "json").stdout)
    assert (whole["url"], whole["passages"]) == ("zh-other", [BLURB[:-1]])
    assert (part["url"], part["passages"]) == ("zh", [BORROWED])
    assert whole["distance"] < part["distance"]
    assert whole["jaccard"] > 0.7 > 0.2 > part["jaccard"]
    assert f"> {BORROWED}" in chuisou("similar", "paper.txt", "-w", "w").stdout


def test_similar_says_when_nothing_is(chuisou, added, tmp_path):
    added.texts(ARTICLE)
    (tmp_path / "paper.txt").write_text(NOTICE, encoding="utf-8")
    assert chuisou("similar", "paper.txt", "-w", "w").stdout.startswith("No kept page")


def test_the_html_report_marks_passages_and_keeps_text_as_text(chuisou, added, tmp_path):
    added.records([{"id": "javascript:alert(1)", "title": "<img src=x>", "text": ARTICLE}])
    (tmp_path / "paper.txt").write_text(f"<script>x</script>{BORROWED}", encoding="utf-8")
    report = LexborHTMLParser(chuisou("similar", "paper.txt", "-w", "w", "--format", "html").stdout)
    assert [mark.text() for mark in report.css("mark")] == [BORROWED]
    assert not report.css("script, img, a[href^=javascript]")


def test_body_only_ignores_a_shared_reference_list(chuisou, added, tmp_path):
    references = f"\n参考文献\n[1] {ENGLISH}"
    added.texts(ARTICLE + references)
    (tmp_path / "paper.txt").write_text(BLURB + references, encoding="utf-8")
    arguments = ("similar", "paper.txt", "-w", "w", "--format", "json")
    assert len(json.loads(chuisou(*arguments).stdout)) == 1
    assert json.loads(chuisou(*arguments, "--body-only").stdout) == []


@pytest.mark.parametrize("heading", ["参考文献", "5. References", "Список литературы:"])
def test_body_only_drops_running_headers_and_keeps_an_appendix(heading):
    pages = [
        f"某某学报 第 {page} 页\n{text}" for page, text in enumerate([ARTICLE, BLURB, NOTICE], 9)
    ]
    paper = "\n".join([*pages, heading, "[1] 某书", "附录 A", "数据"])
    assert body_only(paper).split("\n") == [ARTICLE, BLURB, NOTICE, "附录 A", "数据"]
