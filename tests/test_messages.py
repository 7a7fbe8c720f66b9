import ast
import errno
import pickle
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

import chuisou
from chuisou import Workspace
from chuisou.errors import InputError
from chuisou.files import open_text, replace_file
from chuisou.messages import Message, catalogue, section
from chuisou.reasons import Reason
from chuisou.settings import CrawlSettings, Settings, read_settings

PACKAGE = Path(chuisou.__file__).parent
NAMES = [path.stem for path in (PACKAGE / "messages").glob("*.toml")]
PAIRS = [each for name in NAMES for each in section(name).items()]
GAP = re.compile(r"{(\w+)[^}]*}")
CHINESE = catalogue("zh")


def calls(*, outside=()):
    """Each call in the package, with the name of what it calls and its place."""
    for path in PACKAGE.rglob("*.py"):
        if path.relative_to(PACKAGE).parts[0] not in outside:
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Call):
                    yield ast.unparse(node.func), node, f"{path}:{node.lineno}"


def is_prose(node):
    """Whether the expression writes out words of its own."""
    return any(
        isinstance(it, ast.Constant) and re.search(r"[a-z] [a-z]", str(it.value))
        for it in ast.walk(node)
    )


def english_words(text):
    return re.findall(r"[A-Za-z]+ [a-z]+ [a-z]+", re.sub("`.*?`", "", text))


def test_both_languages_have_the_same_gaps():
    for key, (english, chinese) in PAIRS:
        assert set(re.findall("{.*?}", english)) == set(re.findall("{.*?}", chinese)), key


def test_a_key_is_in_one_file_only():
    assert [key for key, count in Counter(key for key, _ in PAIRS).items() if count > 1] == []


def test_every_key_that_is_used_exists_with_its_gaps():
    known, wrong = {"Message": dict(PAIRS), "english": section("reasons")}, []
    for name, call, place in calls():
        if name in known and call.args and isinstance(key := call.args[0], ast.Constant):
            given, pair = {it.arg for it in call.keywords}, known[name].get(key.value)
            if not pair or (None not in given and given != set(GAP.findall(pair[0]))):
                wrong.append(place)
    assert wrong == []


def test_no_key_is_unused():
    sources = [path for kind in ("py", "html", "js", "atom") for path in PACKAGE.rglob(f"*.{kind}")]
    text = "\n".join(path.read_text("utf-8") for path in sources)
    words = set(re.findall(r"\w+", text))
    composed = re.findall(r"""["'](\w+_)(?:{|["'] *[~+])""", text)
    endings = re.findall(r"""(?:}|~ *["'])(_\w+)["']""", text)
    by_wording = ("reason_", "library_")
    unused = [
        key
        for key, _ in PAIRS
        if not (
            key in words or key.startswith((*composed, *by_wording)) or key.endswith((*endings,))
        )
    ]
    assert unused == []


def test_every_error_for_users_carries_a_message():
    errors = {"ChuisouError"}
    classes = [
        node
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ClassDef)
    ]
    for _ in range(3):
        errors |= {it.name for it in classes if errors & set(map(ast.unparse, it.bases))}
    made = [each for each in calls(outside=("cli", "web")) if each[0] in errors - {"_SettingError"}]
    assert len(made) > 50
    assert [
        at for _, call, at in made if not ast.unparse(call.args[0]).startswith("Message(")
    ] == []


def test_details_and_notes_have_no_words_of_their_own():
    takers = ("NotReadable", "FetchError", "Verdict", "line_error", "notes.append", "announce")
    found = [each for each in calls(outside=("cli", "web")) if each[0].endswith(takers)]
    assert len(found) > 50
    assert [place for _, call, place in found if is_prose(call)] == []


def test_every_reason_has_a_translation_and_no_other_does():
    listed = [pair[0] for key, pair in section("reasons").items() if key.startswith("reason_")]
    assert sorted(listed) == sorted(Reason)


def test_every_stored_text_is_recognised_whatever_fills_its_gaps():
    for key, pair in section("reasons").items():
        for value in ("1,024", "https://a.example/报价 (1).pdf?a={b}"):
            english, chinese = (
                GAP.sub(rf"\g<1>{value}", re.sub(r"{\w+:d}", "7", side)) for side in pair
            )
            assert CHINESE.reason(english) == chinese, key
            assert CHINESE.reason(f"too large: {english}") == f"文件过大：{chinese}", key


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("HTTP 418", "HTTP 418"),
        ("never: heard of", "never: heard of"),
        ("needs a login: HTTP 401", "需要登录：HTTP 401"),
        (
            "too large: 样本/a.pdf: a PDF may have 2,000 pages",
            "文件过大：样本/a.pdf：PDF 最多 2,000 页",
        ),
        ("报价.xls is left out: password-protected", "未收录 报价.xls：文件有密码保护"),
        (
            "it answers HTTP 503, so the host is put off until the next run",
            "它返回 HTTP 503，该网站暂停抓取，下次运行时再试",
        ),
        ("a: " * 5000, "a: " * 5000),
    ],
    ids=range(7),
)
def test_stored_texts_are_translated_in_their_parts(stored, said):
    assert (CHINESE.reason(stored), catalogue("en").reason(stored)) == (said, stored)


def test_an_error_reads_as_english_and_can_be_said_in_chinese(tmp_path):
    with pytest.raises(InputError) as raised:
        open_text(path := tmp_path / "报价.txt")
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error) == f"Cannot read {path}: No such file or directory."
    assert CHINESE.translate(error) == f"无法读取 {path}：找不到文件或文件夹。"


def test_an_error_within_a_message_is_translated_with_it():
    note = Message("index_will_catch_up", error=InputError(Message("reading_was_stopped")))
    assert CHINESE.translate(note) == "页面解析已停止。先继续运行，索引稍后会补上。"


def test_errors_of_the_system_are_translated(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError) as raised:
        replace_file(path := tmp_path / "no" / "a.csv", b"")
    assert CHINESE.translate(raised.value) == f"{path}：找不到文件或文件夹"
    assert CHINESE.translate(OSError(errno.ENOSPC, "Kein Platz")) == "磁盘已满"
    assert CHINESE.translate(OSError(errno.EXDEV, "Something rare")) == "Something rare"
    monkeypatch.setattr(sys, "platform", "win32")
    held = PermissionError(errno.EACCES, "Permission denied", "a.xlsx")
    assert all("Excel" in catalogue(it).translate(held) for it in ("en", "zh"))


@pytest.mark.parametrize(
    "text",
    [
        *(f"{name} = 1979-05-27" for name in Settings.__struct_fields__),
        *(f"[crawl]\n{name} = 1979-05-27" for name in CrawlSettings.__struct_fields__),
        *(f"[crawl]\n{it}" for it in ("delay = -1", "allow_networks = ['x']", "sites = ['a b']")),
        *("[crawl]\nheaders = {a = 1}", "[crawl]\nproxy = 'x'", "[crawl]\ntopic = 'x'"),
        *("topic = 轴承", "topic ＝ 'x'", 'topic = "D:\\x"', 'topic = "x\n', "r = 1\nr = 2\n"),
        *("keep_sites = ['a'，'b']", "topik = 1", "delay = 1", "store = 'x'"),
    ],
)
def test_bad_settings_are_explained_in_chinese(tmp_path, text):
    (path := tmp_path / "chuisou.toml").write_text(text, "utf-8")
    with pytest.raises(InputError) as raised:
        read_settings(path)
    said = CHINESE.translate(raised.value).removeprefix(str(path))
    assert not re.search("Expected|Invalid|Illegal", said)
    assert english_words(said) == []


def test_what_a_run_says_of_bad_files_is_chinese(tmp_path):
    (folder := tmp_path / "files").mkdir()
    for name, body in {
        "a.pdf": b"%PDF-1.4 and no more",
        "b.zip": b"PK\x03\x04 and no more",
        "d.jsonl": b'{"id": 1}\n[]\n{"id": 2, "text": "bearing", "date": "03/04/2020"}\n',
    }.items():
        (folder / name).write_bytes(body)
    stats = Workspace(tmp_path / "workspace", create=True).add(folder)
    verdicts = (stats.failures | stats.skips).values()
    said = [
        *(CHINESE.reason(it.explanation) for it in verdicts),
        *map(CHINESE.translate, stats.notes),
    ]
    assert len(said) == 5
    assert "d.jsonl 第 3 行：日期" in said[-1]
    assert english_words("\n".join(said)) == []
