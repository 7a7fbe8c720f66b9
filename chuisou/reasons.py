"""Why a page got its verdict. The values are what the store keeps and users read."""

from enum import StrEnum


class Reason(StrEnum):
    """A response with an error status has `http_reason` instead."""

    # Judging a text
    BELOW_THRESHOLD = "cosine below r"
    KEPT_SITE = "site kept whatever its cosine"
    NEAR_DUPLICATE = "near-duplicate"
    REPEATS_LIST = "repeats a list"

    # Fetching
    BAD_CERTIFICATE = "bad certificate"
    BAD_REDIRECT = "bad redirect"
    BROKEN_RESPONSE = "broken response"
    CANNOT_CONNECT = "cannot connect"
    DOWNLOAD_FAILED = "download failed"
    PRIVATE_ADDRESS = "private address"
    PROXY_FAILED = "proxy failed"
    REDIRECT = "redirect"
    REDIRECT_LOOP = "redirect loop"
    ROBOTS_FORBID = "robots.txt forbids it"
    ROBOTS_UNAVAILABLE = "robots.txt unavailable"
    TIMED_OUT = "timed out"
    UNKNOWN_HOST = "unknown host"

    # Reading
    BAD_RECORD = "bad record"
    BROKEN_ARCHIVE = "broken archive"
    BROKEN_COMPRESSION = "broken compression"
    BROKEN_JSON = "broken JSON"
    EMPTY_FILE = "empty file"
    LINK_LIST = "sitemap or feed"
    NEEDS_CAPTCHA = "needs a captcha"
    NEEDS_JAVASCRIPT = "needs JavaScript"
    NEEDS_LOGIN = "needs a login"
    NEEDS_OCR = "needs OCR"
    NO_TEXT = "no text"
    NOINDEX = "noindex"
    NOT_A_PAGE = "not a page"
    NOT_JSON_LINES = "not JSON Lines"
    PASSWORD = "password-protected"
    REPEATED_ID = "repeated id"
    TOO_DEEP = "too deeply nested"
    TOO_LARGE = "too large"
    UNREADABLE_FILE = "unreadable file"
    UNREADABLE_PAGE = "unreadable page"
    UNREADABLE_PDF = "unreadable PDF"
    UNREADABLE_PICTURE = "unreadable picture"
    WRONG_ENCODING = "wrong encoding"

    # Upkeep
    FILE_DELETED = "file deleted"
    FILE_MOVED = "file moved"
    LONG_FAILING = "failing for weeks"
    NOT_ASKED = "site down"
    NOTICE = "shows a notice"
    REMOVED = "removed"
    SITE_REMOVED = "site removed"


UNREQUESTED = (
    Reason.BAD_CERTIFICATE,
    Reason.CANNOT_CONNECT,
    Reason.PRIVATE_ADDRESS,
    Reason.PROXY_FAILED,
    Reason.ROBOTS_FORBID,
    Reason.ROBOTS_UNAVAILABLE,
    Reason.UNKNOWN_HOST,
)
"""With these, no request for the page ever reached its site."""


def http_reason(status: int) -> str:
    return f"HTTP {status}"
