import re
from pathlib import Path

import pytest

import chuisou.settings
from chuisou.errors import InputError
from chuisou.settings import CrawlSettings, Settings, read_settings, write_settings

TEMPLATE = Path(chuisou.settings.__file__).with_name("template.toml")


def test_the_template_holds_the_defaults_and_shows_every_setting(write):
    assert read_settings(TEMPLATE) == Settings()
    text = TEMPLATE.read_text(encoding="utf-8")
    names = {*Settings.__struct_fields__, *CrawlSettings.__struct_fields__} - {"crawl", "headers"}
    assert names <= set(re.findall(r"(?m)^(?:# )?(\w+) = ", text))
    uncommented = write("a.toml", re.sub(r"(?m)^# (?=\w+ = |\[crawl\.)", "", text))
    assert read_settings(uncommented).crawl.max_depth == 5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("treshold = 0.1", "line 2: unknown setting `treshold`. Did you mean `threshold`?"),
        ("r = 0.1", "line 2: unknown setting `r`. Did you mean `threshold`?"),
        ("delay = 2", "line 2: `delay` belongs under [crawl]"),
        ("[crawl]\nthreshold = 0.1", "line 3: `threshold` belongs above [crawl]"),
        ("[crawl]\nmax-pages = 5", "line 3: unknown setting `max-pages`. Did you mean `max_pages`"),
        *(
            (f"threshold = {value}", "line 2: bad setting `threshold`: it must be a number from 0")
            for value in ("1.5", "-0.1", "nan", "inf", '"0.1"', "true")
        ),
        ('dedup = "no"', "line 2: bad setting `dedup`"),
        ('dictionaries = "a.txt"', "line 2: bad setting `dictionaries`"),
        ("dictionaries = [1]", "line 2: bad setting `dictionaries`"),
        ('engine = "lucene"', "choose from whoosh"),
        ("[crawl]\ndelay = nan", "line 3: bad setting `delay`"),
        ('[crawl]\ninclude = ["("]', "not a regular expression"),
        ('[crawl]\nallow_networks = ["lan"]', "'lan'"),
        ('removed_sites = ["*.example"]', "not a host name"),
        ("topic = manufacturing", "not valid TOML"),
        ('topic = "D:\\words.txt"', "Windows paths"),
        ('topic = "D:\\topics\\new.txt"', "Windows paths"),
        ('dictionaries = ["D:\\terms.txt"]', "Windows paths"),
    ],
)
def test_a_bad_setting_is_named_with_its_place(write, text, expected):
    path = write("chuisou.toml", f"# Mine\n{text}\n")
    with pytest.raises(InputError, match=re.escape(expected)) as raised:
        read_settings(path)
    assert str(raised.value).startswith(str(path))


@pytest.mark.parametrize("command", ["add stock.jsonl", "reindex", "status", "explain lathe"])
def test_a_bad_setting_gives_one_message(stocked, write, run, command):
    write("chuisou-workspace/chuisou.toml", "treshold = 0.1")
    (message,) = run(*command.split(), status=1).stderr.strip().splitlines()
    assert "line 1: unknown setting `treshold`" in message


def test_a_missing_word_list_does_not_stop_a_search(stocked, write, run):
    write("chuisou-workspace/chuisou.toml", 'dictionaries = ["gone.txt"]')
    done = run("search", "车床")
    assert done.stdout.startswith("1 full")
    assert "gone.txt" in done.stderr


@pytest.mark.parametrize("value", ["1.5", "-1", "nan", "high"])
def test_a_bad_threshold_option_is_wrong_usage(run, jsonl, workspace, value):
    assert "threshold" in run("add", jsonl(a="车床"), "--threshold", value, status=2).stderr
    assert not workspace.folder.exists()


@pytest.mark.parametrize("changes", [{"treshold": 0}, {"threshold": 2}, {"topic": "missing.txt"}])
def test_a_refused_change_is_not_saved(stocked, changes):
    with pytest.raises(InputError):
        stocked.reindex(**changes)
    assert stocked.settings == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_saving_options_keeps_comments_however_the_file_was_saved(stocked, write, run, encoding):
    text = "# 轴承项目的设置\r\ndedup = true  # 去掉转载\r\n\r\n[crawl]\r\ndelay = 3  # 慢一点\r\n"
    path = write("chuisou-workspace/chuisou.toml", text.encode(encoding))
    assert "Saved the new" in run("reindex", "--threshold", "0.02", "--no-dedup").stderr
    assert stocked.settings == Settings(threshold=0.02, dedup=False, crawl=CrawlSettings(delay=3))
    assert re.findall("# .*", path.read_text("utf-8")) == [
        "# 轴承项目的设置",
        "# 去掉转载",
        "# 慢一点",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# threshold = 0.05 was too strict\n",
        "[crawl]\n# threshold = 0.05\n",
        "# threshold = 0.05",
        "dedup = true",
    ],
)
def test_a_comment_that_looks_like_a_setting_stays_a_comment(write, text):
    path = write("chuisou.toml", text)
    write_settings(path, {"threshold": 0.02})
    assert read_settings(path) == Settings(threshold=0.02)
    assert set(text.splitlines()) <= set(path.read_text("utf-8").splitlines())


def test_setting_and_unsetting_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "chuisou.toml"
    write_settings(path, {"threshold": 0.5})
    write_settings(path, {"threshold": None})
    assert path.read_text("utf-8") == TEMPLATE.read_text("utf-8")


def test_crawl_options_are_not_saved(workspace, jsonl):
    workspace.add(jsonl(a="车床"), delay=9)
    assert workspace.settings == Settings()
