"""Reading the moment from which changes are wanted."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from typing import TypeAlias

from chuisou.errors import InputError
from chuisou.extract.dates import DAY
from chuisou.messages import Message

Since: TypeAlias = str | date | None

_DAY = re.compile(f"{DAY} ?[日号]?")
_DAYS_AGO = re.compile(r"(\d{1,4}) ?(?:d|days?|天)")


def read_since(since: str | date) -> datetime:
    """A day starts at midnight, and a time with no zone is local."""
    try:
        moment = _read(since) if isinstance(since, str) else since
        if not isinstance(moment, datetime):
            moment = datetime(moment.year, moment.month, moment.day)
        # Windows knows no local time before 1970.
        return (moment if moment.year > 1970 else datetime(1971, 1, 1)).astimezone()
    except (ValueError, OverflowError, OSError):
        raise InputError(Message("since_is_no_date", since=since)) from None


def _read(typed: str) -> datetime:
    text = unicodedata.normalize("NFKC", typed).strip()
    if ago := _DAYS_AGO.fullmatch(text):
        return datetime.now().replace(microsecond=0) - timedelta(int(ago[1]))
    if day := _DAY.fullmatch(text):
        return datetime(int(day[1]), int(day[2]), int(day[3]))
    return datetime.fromisoformat(text)
