"""The cookies that sites set during a run."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote

from aiohttp import BytesPayload, ClientRequest, ClientResponse, CookieJar
from aiohttp.connector import Connection
from yarl import URL

_GUARD = "."
_ASCII = bytes(range(128))


class Cookies:
    """Gives each cookie back byte for byte, as browsers do. All text here is read as Latin-1.

    aiohttp's jar decides where a cookie goes and for how long. It would drop an unusual name and
    take the quotes off a value, so it gets names escaped, and values behind a guard character.
    """

    def __init__(self) -> None:
        self._jar = CookieJar(unsafe=True, quote_cookie=False)  # "Unsafe" admits IP addresses.

    def keep(self, url: URL, set_cookies: Iterable[str]) -> None:
        self._jar.update_cookies_from_headers(list(map(_disguised, set_cookies)), url)

    def header(self, url: URL, given: str = "") -> str:
        """The Cookie header for a request. What the site has set replaces a given cookie."""
        kept = {
            unquote(escaped.removeprefix(_GUARD), "latin-1"): cookie.value.removeprefix(_GUARD)
            for escaped, cookie in self._jar.filter_cookies(url).items()
        }
        given = given.encode().decode("latin-1")
        pairs = [pair.strip(" ") for pair in given.split(";") if _name_of(pair) not in kept]
        pairs += [f"{name}={value}" if name else value for name, value in kept.items()]
        return "; ".join(filter(None, pairs))


class RawCookieRequest(ClientRequest):
    """Sends each character of its Cookie header as one byte.

    aiohttp writes headers only in UTF-8 and has no option for that, so a cookie that is not ASCII,
    and no other, is put right in its private buffer.
    """

    async def send(self, conn: Connection) -> ClientResponse:
        if self._body is None and not self.headers.get("Cookie", "").isascii():
            self._body = BytesPayload(b"")  # With none, `write_bytes` would not be called.
        return await super().send(conn)

    async def write_bytes(self, writer: Any, *rest: Any, **options: Any) -> None:
        if not (cookie := self.headers.get("Cookie", "")).isascii():
            raw = cookie.encode("latin-1")
            writer._headers_buf = writer._headers_buf.replace(cookie.encode(), raw)
        await super().write_bytes(writer, *rest, **options)


def as_text(header: str) -> str:
    """For a library that sends only UTF-8. Other bytes are escaped, which ASP and PHP undo."""
    try:
        return header.encode("latin-1").decode()
    except UnicodeDecodeError:
        return quote(header, _ASCII, "latin-1")


def _name_of(pair: str) -> str:
    return pair.partition("=")[0].strip(" \t") if "=" in pair else ""


def _disguised(set_cookie: str) -> str:
    pair, _, attributes = set_cookie.partition(";")
    name, value = quote(_name_of(pair), encoding="latin-1"), pair.split("=", 1)[-1].strip(" \t")
    return f"{_GUARD}{name}={_GUARD}{value};{attributes}"
