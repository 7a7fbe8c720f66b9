"""Whatever a user's file holds, it is read, or an InputError names the file."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chuisou.crawler.seed_lists import read_seeds
from chuisou.dictionaries.layers import LONGEST_WORD
from chuisou.dictionaries.wordlists import read_words
from chuisou.errors import InputError
from chuisou.segmenter.gold import read_gold
from chuisou.settings import CrawlSettings, Settings, read_settings, with_changes
from chuisou.topic.files import read_topic

PIECES = [
    *' \t\n\r,;，:=#"-./\ufeff\u3000\0㎜ﷺ２²',
    *"车床 GB/T n 0 12 0.5 1e+99 nan [idf] threshold r domain-terms http:// a.cn [".split(),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join)
FILES = st.binary() | st.builds(str.encode, TEXTS, st.sampled_from(["utf-8", "gb18030", "utf-16"]))
VALUES = [
    *"0 -1 0.5 nan inf true 2024-01-01 [] {} [1] '' '(' ['('] ['*'] ['10.0.0.0/99']".split(),
    *"['a{99999999999999999999}'] {'a.cn'={a='b'}} {''={}} 'postgresql://[' \"\\u0000\"".split(),
    "9" * 5000,
    "[" * 5000,
    f"['{'(' * 5000}']",
]
NAMES = [*Settings.__struct_fields__, *(f"crawl.{n}" for n in CrawlSettings.__struct_fields__)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "file.txt"

    def result_or_none(reader, content):
        path.write_bytes(content)
        try:
            return reader(path)
        except InputError as error:
            message = str(error)
        assert str(path) in message
        return None

    return result_or_none


@settings(max_examples=300)
@given(FILES)
def test_any_dictionary(read, content):
    for word, count in (read(lambda path: read_words([path]), content) or {}).items():
        assert 0 < len(word) <= LONGEST_WORD
        assert count >= 0


@settings(max_examples=300)
@given(FILES)
def test_any_topic(read, content):
    if topic := read(read_topic, content):
        assert 0 <= topic.threshold <= 1
        assert all(map(math.isfinite, topic.weights.values()))


@given(FILES)
def test_any_seeds_gold_text_or_settings(read, content):
    assert all(url.isascii() for url in read(lambda path: read_seeds(path, print), content) or ())
    assert all(read(read_gold, content) or ())
    assert isinstance(read(read_settings, content), Settings | None)


@pytest.mark.parametrize("value", VALUES, ids=lambda value: value[:12])
def test_any_value_of_any_setting(read, value):
    for name in NAMES:
        if found := read(read_settings, f"{name} = {value}".encode()):
            assert with_changes(found, {}) == found
