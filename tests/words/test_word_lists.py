import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from chuisou.dictionaries.characters import normalize
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.wordlists import (
    DEFAULT_COUNT,
    domain_terms,
    read_words,
    split_number,
    subjectless_words,
)
from chuisou.errors import InputError
from chuisou.segmenter import Segmenter

LIST = "# 我们的词\n蓝鲸夹头 10 n\n\n云杉导套\n星轮卡座 5\n"


@pytest.fixture
def read(tmp_path):
    def read(*contents):
        paths = [tmp_path / f"list{n}.txt" for n in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_words(paths)

    return read


@pytest.mark.parametrize(
    ("line", "word", "count"),
    [
        ("夹头", "夹头", None),
        ("夹头 30", "夹头", 30),
        ("夹头 30 nz", "夹头", 30),
        ("夹头 30 product", "夹头", 30),
        ("夹头 n", "夹头", None),
        ("  夹头\t30\tn ", "夹头", 30),
        ("夹头\u3000３０", "夹头", 30),
        ("夹头,30,", "夹头", 30),
        ('"夹头","30","n"', "夹头", 30),
        ("夹头,3.0E+01", "夹头", 30),
        ("夹头：30", "夹头", 30),
        ("夹头、", "夹头", None),
        ("夹头 30  # 弹簧夹头，5 件", "夹头", 30),
        ("夾頭ＥＲ", "夹头er", None),
        ("45#钢", "45#钢", None),
        ('1/2"', '1/2"', None),
        ("速比1:10", "速比1:10", None),
        ("6204", "6204", None),
        ("CK6140 nz", "ck6140", None),
        ("C++ 3 nz", "c++", 3),
        ("ball nut", "ball nut", None),
        ("grade 8 bolt", "grade 8 bolt", None),
        ("ball nut 7", "ball nut", 7),
        ("GB/T 5783", "gb/t 5783", None),
        ("GB/T 5783 n", "gb/t 5783", None),
        ("GB/T 5783 30", "gb/t 5783", 30),
        ("ISO 9001", "iso 9001", None),
        ("ISO 3", "iso", 3),
    ],
)
def test_an_entry_is_a_word_with_an_optional_count_and_tag(read, line, word, count):
    assert read(line) == {word: count or DEFAULT_COUNT}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_list_reads_the_same_however_it_was_saved(read, encoding, newline):
    expected = {"蓝鲸夹头": 10, "云杉导套": DEFAULT_COUNT, "星轮卡座": 5}
    assert read(LIST.replace("\n", newline).encode(encoding)) == expected


def test_a_later_entry_wins_within_and_across_files(read):
    assert read("夹头 1\n夹头 2\n导套 3", "導套 4") == {"夹头": 2, "导套": 4}


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("夹头 -3", "whole number"),
        ("夹头 1.5", "whole number"),
        ("夹头 导套", "not one word"),
        ("夹头、导套", "not one word"),
        ("夹头,导套,卡座", "not one word"),
        (",夹头,10", "not one word"),
        ("夹头 1,000", "not one word"),
        ("轴" * 64, "at most 63"),
        ("轴 " * 5000, "at most 63"),
        ("夹\0头", "unreadable"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_line_is_named_by_number(read, line, problem):
    with pytest.raises(InputError, match=rf"list0\.txt, line 6: .*{problem}"):
        read(LIST + line)


def test_a_missing_list_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.txt"):
        read_words([tmp_path / "absent.txt"])


def test_an_empty_spreadsheet_row_does_no_harm(read, only):
    assert only(read("夹头,10,n\n,,\n")).cut("夹头,,") == ["夹头", ",", ","]


def test_the_punctuation_in_published_stop_lists_is_accepted(read):
    entries = ["，", "、", "；", "。", '"', "）、", "，也", "……"]
    assert {",", "、", ";", "。", '"', ",也", "……"} <= read("\n".join(entries)).keys()


@given(st.text('轴an1 \t,，、:."#-e+', min_size=1).map(str.strip).filter(bool))
@example('"",')
def test_no_line_gives_an_empty_word(line):
    assert split_number(line)[0]


def test_a_users_list_adds_words_and_removes_those_with_count_zero(tmp_path, segmenter):
    path = tmp_path / "mine.txt"
    path.write_text("蓝鲸夹头\n数控车床 0\n供应 0\n", encoding="utf-8")
    text = "供应蓝鲸夹头和数控车床"
    assert {"供应", "数控车床", "蓝鲸"} <= set(segmenter.cut(text))
    assert "|".join(Segmenter(dictionary=path).cut(text)) == "供|应|蓝鲸夹头|和|数控|车床"
    assert Segmenter("domain", dictionary=[str(path)]).cut(text) == ["蓝鲸夹头", "数控", "车床"]


@given(st.sets(st.text("轴承座", min_size=1, max_size=4)), st.text("轴承座\U0010ffff", max_size=5))
def test_a_dictionary_holds_its_words_and_no_others(words, asked):
    dictionary = Dictionary(dict.fromkeys(words, 5), general=False, domain=False)
    assert (asked in dictionary) == (asked in words)


def test_every_built_in_term_is_cut_whole_and_can_score(segmenter):
    assert [term for term in domain_terms() if segmenter.cut(term) != [term]] == []
    assert [term for term in domain_terms() if normalize(term) != term.strip()] == []
    assert not domain_terms() & subjectless_words()
