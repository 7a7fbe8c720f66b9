import json

import pytest
from file_entries import read_file

from chuisou import Workspace
from chuisou.extract import Document
from chuisou.extract.record_dates import RecordDate, record_date

TEXT = "本厂生产卧式数控车床，床身导轨经过淬火和精密磨削，主轴采用高精度轴承"


@pytest.mark.parametrize(
    "value",
    [
        "03/25/2024",
        "25/3/2024 14:30",
        "25.03.2024",
        "2024-03-25T08:00:00Z",
        "20240325T0800",
        "March 25th, 2024",
        "25-Mar-2024",
        "Mon, 25 Mar 2024 08:00:00 GMT",
        "Mon Mar 25 08:00:00 CST 2024",
        1711296000,
        1711324800000,
    ],
)
def test_a_date_with_one_meaning_is_read(value):
    assert record_date(value) == RecordDate("2024-03-25")


def test_a_date_is_not_ambiguous_if_both_readings_agree():
    assert record_date("03/03/2024") == RecordDate("2024-03-03")


@pytest.mark.parametrize("value", [None, "", " "])
def test_no_date_is_no_problem(value):
    assert record_date(value) == RecordDate()


@pytest.mark.parametrize("value", ["昨天", "3/25/24", "31/02/2024", "2999-01-01", 45376, [2024]])
def test_an_unreadable_date_is_named(value):
    day, problem = record_date(value)
    assert not day
    assert json.dumps(value, ensure_ascii=False) in problem


def test_ambiguous_dates_are_named_up_to_a_limit_and_their_texts_kept(tmp_path):
    records = ({"id": number, "text": TEXT, "date": "01/02/2024"} for number in range(1, 14))
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    with Workspace(tmp_path / "w", create=True) as workspace:
        stats = workspace.add(path)
        assert [page.text for page in workspace.pages()] == [TEXT]
    assert not stats.failed
    assert stats.notes[0].startswith(
        f'{path}, line 1: the date "01/02/2024" may be 2024-01-02 or 2024-02-01'
    )
    assert stats.notes[10:] == ["There are more such warnings."]


@pytest.mark.parametrize(
    ("encoding", "damage"), [("gbk", b"\xb3"), ("gbk", b"\x80"), ("utf-8", b"\xe8\xbd")]
)
@pytest.mark.parametrize("damaged", [0, 50, 99])
def test_a_bad_byte_costs_one_line_at_most(tmp_path, encoding, damage, damaged):
    lines = [
        b'{"id": %d, "text": "%s%s"}'
        % (number, TEXT.encode(encoding), damage * (number == damaged))
        for number in range(100)
    ]
    (tmp_path / "a.jsonl").write_bytes(b"\n".join(lines))
    documents = [entry.document for entry in read_file(tmp_path / "a.jsonl")]
    assert sum(isinstance(it, Document) and it.text == TEXT for it in documents) == 99
