"""The Retry-After header (RFC 9110, section 10.2.3), which sites and index servers both send."""

import re
import time
from datetime import UTC
from email.utils import parsedate_to_datetime


def seconds_to_wait(value: str) -> float | None:
    """None if it is neither a number nor a date."""
    if re.fullmatch(r"\d+(\.\d+)?", value.strip(), re.ASCII):
        return float(value)
    try:
        moment = parsedate_to_datetime(value)  # It has no zone if that is -0000, or missing.
        return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
