"""What an HTTP response, or the lack of one, means for a crawl."""

import re
from dataclasses import dataclass, field
from typing import TypeAlias

from w3lib.encoding import html_to_unicode

from chuisou.crawler.fetch.messages import FetchError, Request
from chuisou.extract import Document, NotReadable, Response
from chuisou.ingest.pipeline import verdict_on
from chuisou.messages import english
from chuisou.reasons import Reason, http_reason
from chuisou.retry_after import seconds_to_wait
from chuisou.store import Status, Verdict
from chuisou.urls import redirect_target

NOT_MODIFIED = 304
VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
"""Each with the header that quotes it in a conditional request."""

_REDIRECTS = (301, 302, 303, 307, 308)
_REFUSALS = (403, 412, 418, 444)  # Firewalls answer with the last three too.
_BUSY_WAIT = 5.0  # For a 429 that names no time.
_CAPTCHA = re.compile("captcha|challenge-platform|验证码|安全验证|人机验证", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Success:
    response: Response
    document: Document | NotReadable = field(default_factory=lambda: NotReadable(Reason.NO_TEXT))


@dataclass(frozen=True, slots=True)
class Redirect:
    response: Response
    url: str
    is_permanent: bool


@dataclass(frozen=True, slots=True)
class Problem:
    verdict: Verdict
    response: Response | None = None
    is_final: bool = False
    """The site says that the page is no longer there."""
    may_pass: bool = False
    """The next run tries again."""
    is_refusal: bool = False
    """The site turns the crawler away, perhaps only for now. The next run tries again."""
    retry: bool = False
    """This run tries again."""
    wait: float = 0
    """The seconds for which the host asks to be left alone."""


Result: TypeAlias = Success | Redirect | Problem


def interpret_error(error: FetchError | NotReadable) -> Problem:
    if isinstance(error, NotReadable):
        return Problem(verdict_on(error))
    verdict = Verdict(Status.FAILED, error.reason, error.detail)
    return Problem(verdict, may_pass=True, retry=error.retry)


def interpret(request: Request, response: Response) -> Result:
    """A success comes back unread."""
    status, is_conditional = response.status, request.headers.keys() & VALIDATORS.values()
    if 200 <= status < 300 or (status == NOT_MODIFIED and is_conditional):
        return Success(response)
    if status in _REDIRECTS and (location := response.header("location")):
        if target := redirect_target(location, request.url):
            return Redirect(response, target, status in (301, 308))
        detail = english("redirect_is_not_to_the_web")
        return Problem(Verdict(Status.FAILED, Reason.BAD_REDIRECT, detail), response)
    return _failure(response)


def _failure(response: Response) -> Problem:
    status = response.status
    verdict = Verdict(Status.FAILED, code := http_reason(status))
    if status in (408, 429) or status >= 500:
        asked = seconds_to_wait(response.header("retry-after"))
        wait = _BUSY_WAIT * (status == 429) if asked is None else asked
        return Problem(verdict, response, may_pass=True, retry=True, wait=wait)
    if status == 407:
        return Problem(Verdict(Status.FAILED, Reason.PROXY_FAILED, code), may_pass=True)
    if status == 401:
        verdict = Verdict(Status.SKIPPED, Reason.NEEDS_LOGIN, code)
    elif status == 403 and _CAPTCHA.search(
        html_to_unicode(response.content_type, response.body)[1]
    ):
        verdict = Verdict(Status.SKIPPED, Reason.NEEDS_CAPTCHA, code)
    return Problem(verdict, response, is_final=status in (404, 410), is_refusal=status in _REFUSALS)
