"""Dates as YYYY-MM-DD, or "" for what is no date of a page."""

import re
from datetime import date, timedelta

EARLIEST = date(1990, 1, 1)

DAY = r"(\d{4}) ?[-/.年－／] ?(\d\d?) ?[-/.月－／] ?(\d\d?)"
_VALUE = re.compile(rf"\s*(?:{DAY}(?!\d)|(\d{{4}})(\d\d)(\d\d)(?:$|[T ]))")


def read_date(value: object) -> str:
    found = _VALUE.match(str(value)) if isinstance(value, str | int) else None
    return checked_date(found) if found else ""


def checked_date(found: re.Match[str]) -> str:
    try:
        day = date(*map(int, filter(None, found.groups())))
    except ValueError:
        return ""
    # Tomorrow may have begun where the site is.
    return day.isoformat() if EARLIEST <= day <= date.today() + timedelta(1) else ""
