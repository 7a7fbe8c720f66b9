"""The date field of a record, as programs and people write one."""

import json
import re
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from chuisou.extract.dates import EARLIEST, read_date
from chuisou.messages import english

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4})(?!\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_IN_WORDS = (
    re.compile(rf"{_WEEKDAY}{_DAY}[ /-]{_MONTH},?[ /-]{_YEAR}"),
    re.compile(rf"{_WEEKDAY}{_MONTH} {_DAY},? (?:[\d:]+ (?:[a-z]+ )?)?{_YEAR}"),
)
_YEAR_LAST = re.compile(r"(\d\d?) ?[-/.] ?(\d\d?) ?[-/.] ?(\d{4})(?!\d)")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")  # pandas writes milliseconds.
_CHINA = timezone(timedelta(hours=8))
_LONGEST_SHOWN = 40


class RecordDate(NamedTuple):
    """A day as YYYY-MM-DD, or why there is none. Both are empty if no date was given."""

    day: str = ""
    problem: str = ""


def record_date(value: object) -> RecordDate:
    if value is None or not (text := " ".join(str(value).lower().split())):
        return RecordDate()
    days = sorted(set(map(read_date, _readings(text))) - {""})
    if len(days) == 1:
        return RecordDate(days[0])
    shown = json.dumps(value, ensure_ascii=False)[:_LONGEST_SHOWN].encode(errors="replace").decode()
    if days:
        one, other = " or ".join(days[:-1]), days[-1]
        problem = english("date_is_ambiguous", date=shown, one=one, other=other)
    else:
        problem = english("date_is_out_of_range", date=shown, year=EARLIEST.year)
    return RecordDate(problem=problem)


def _readings(text: str) -> list[str]:
    """Each day that it might mean, with the year first."""
    if found := _YEAR_LAST.match(text):
        first, second, year = found.groups()
        return [f"{year}-{first}-{second}", f"{year}-{second}-{first}"]
    if found := _UNIX_TIME.fullmatch(text):
        return [datetime.fromtimestamp(int(found[1]), _CHINA).isoformat()]
    if found := next(filter(None, (form.match(text) for form in _IN_WORDS)), None):
        return [f"{found['year']}-{_MONTHS.index(found['month']) + 1}-{found['day']}"]
    return [text.upper()]
