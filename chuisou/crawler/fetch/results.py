"""What an HTTP response, or the lack of one, means for a crawl."""

import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TypeAlias
from urllib.parse import quote

from w3lib.encoding import html_to_unicode

from chuisou.crawler.fetch.messages import FetchError, Request, Response
from chuisou.extract import NotReadable
from chuisou.ingest.pipeline import verdict_on
from chuisou.store import Status, Verdict
from chuisou.urls import absolute

NOT_MODIFIED = 304
CONDITIONS = ("If-None-Match", "If-Modified-Since")
"""The headers that quote a page's validators."""

_REDIRECTS = (301, 302, 303, 307, 308)
_BUSY_WAIT = 5.0  # For a 429 that names no time.
_CAPTCHA = re.compile("captcha|challenge-platform|验证码|安全验证|人机验证", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Redirect:
    url: str
    is_permanent: bool


@dataclass(frozen=True, slots=True)
class Problem:
    verdict: Verdict
    is_final: bool = False
    """The site has withdrawn the page, so a stored version goes too."""
    may_pass: bool = False
    """The next run tries again."""
    retry: bool = False
    """This run tries again."""
    wait: float = 0
    """The seconds for which the host asks to be left alone."""


Result: TypeAlias = Response | Redirect | Problem


def interpret(request: Request, outcome: Response | FetchError | NotReadable) -> Result:
    """A Response comes back only if it is a success."""
    if isinstance(outcome, NotReadable):
        return Problem(verdict_on(outcome))
    if isinstance(outcome, FetchError):
        verdict = Verdict(Status.FAILED, outcome.reason, outcome.detail)
        return Problem(verdict, may_pass=True, retry=outcome.retry)
    status = outcome.status
    if 200 <= status < 300 or (status == NOT_MODIFIED and request.headers.keys() & CONDITIONS):
        return outcome
    if status in _REDIRECTS and (location := outcome.header("location")):
        # Old sites send raw GBK here; the same bytes must go back.
        escaped = re.sub("[\x80-\xff]", lambda byte: quote(byte[0], encoding="latin-1"), location)
        if target := absolute(escaped, request.url):
            return Redirect(target, status in (301, 308))
        return Problem(Verdict(Status.FAILED, "bad redirect", "not to an http or https address"))
    return _failure(outcome)


def _failure(response: Response) -> Problem:
    status = response.status
    verdict = Verdict(Status.FAILED, f"HTTP {status}")
    if status in (408, 429) or status >= 500:
        wait = _retry_after(response.header("retry-after"))
        default = _BUSY_WAIT if status == 429 else 0
        return Problem(verdict, may_pass=True, retry=True, wait=default if wait is None else wait)
    if status == 407:
        return Problem(Verdict(Status.FAILED, "proxy failed", "HTTP 407"), may_pass=True)
    if status == 401:
        verdict = Verdict(Status.SKIPPED, "needs a login", "HTTP 401")
    elif status == 403 and _CAPTCHA.search(
        html_to_unicode(response.header("content-type"), response.body)[1]
    ):
        verdict = Verdict(Status.SKIPPED, "needs a captcha", "HTTP 403")
    return Problem(verdict, is_final=status in (404, 410))


def _retry_after(value: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", value.strip(), re.ASCII):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
