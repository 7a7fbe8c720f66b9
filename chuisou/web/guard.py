"""What every request must pass, and what every response carries."""

import re
from contextlib import suppress
from urllib.parse import unquote_to_bytes

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chuisou.messages import LANGUAGES, catalogue
from chuisou.search.query.syntax import LONGEST_QUERY
from chuisou.web.refusals import RefusalError
from chuisou.web.responses import refuse

_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    b"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),  # A crawled site must not learn the query.
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_LONGEST_QUERY_STRING = 32_000  # The longest URL, all in Chinese and escaped, fits.
_LOOPBACK_NAMES = r"localhost\.?|127(?:\.\d{1,3}){3}|\[::1\]"


class Guard:
    """Plain ASGI, outside the framework: it costs microseconds, and covers the 500 page too."""

    def __init__(self, app: ASGIApp, loopback_name: str | None) -> None:
        """With a `loopback_name`, only that and the usual names for this machine are answered.

        Any site can point a name of its own at 127.0.0.1, and then read what answers to it.
        """
        self._app = app
        self._hosts = loopback_name and re.compile(
            rf"(?ai)(?:{_LOOPBACK_NAMES}|{re.escape(loopback_name)})(?::\d+)?"
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        answer = self._objection(Request(scope)) or self._app
        # The server drops the body of its answer to HEAD, so the routes need only know GET.
        return await answer({**scope, "method": "GET"}, receive, send_with_headers)

    def _objection(self, request: Request) -> Response | None:
        if self._hosts and not self._hosts.fullmatch(request.headers.get("host", "")):
            # Not a page, since its style sheet would be refused as well.
            lines = (catalogue(each)("refusal_foreign_host") + "\n" for each in LANGUAGES)
            return PlainTextResponse("".join(lines), 403)
        if request.method not in ("GET", "HEAD"):
            response = refuse(request, RefusalError(405, "read_only"))
            response.headers["allow"] = "GET, HEAD"
            return response
        return _objection_to_query(request)


def _objection_to_query(request: Request) -> Response | None:
    """The framework would replace bad bytes, and the query would quietly find other things."""
    raw: bytes = request.scope["query_string"]
    if len(raw) > _LONGEST_QUERY_STRING:
        return refuse(request, RefusalError(414, "address_too_long", n=LONGEST_QUERY))
    with suppress(UnicodeDecodeError):
        if raw.isascii() and "\0" not in unquote_to_bytes(raw).decode():
            return None
    return refuse(request, RefusalError(400, "bad_text"))
