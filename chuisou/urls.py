"""One spelling for each web address, resolved as a browser would."""

import os
import re
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from ada_url import join_url, normalize_url

from chuisou.errors import InputError
from chuisou.messages import Message

if TYPE_CHECKING:
    from tldextract import TLDExtract

LONGEST_URL = 2000

_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)
_TRACKING = re.compile(r"(?:utm_\w+|jsessionid|phpsessid|gclid|fbclid|bd_vid)=", re.IGNORECASE)
_LOWER_ESCAPE = re.compile(r"%(?:[a-f][0-9a-fA-F]|[0-9A-F][a-f])")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_HIGH_BYTE = re.compile("[\x80-\xff]")
_ESCAPED_TEXT = re.compile("(?:%[89A-F][0-9A-F])+")
_ESCAPED_IN_FILE = re.compile("(?:%[89A-F][0-9A-F]|%2[89])+")  # Windows names a copy 报价 (2).
_SHOWN_IN_FILE = re.compile(r"(?:[^\x00-\x7f]|[() ])+")
_ROUTE = re.compile(r"(!?/)([^#]*)")
_HISTORY_KEY = re.compile(r"[?&]_k=\w{6}\Z")  # Older routers draw a new one for each visit.
_CREDENTIALS = re.compile(r"\A(\w+://)[^/?#]*@")


def absolute(href: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """The http or https address that a link leads to, without password.

    A fragment stays only if it is a route, `#/…` or `#!/…`, which scripts show as a page.
    """
    href, _, fragment = href.partition("#")
    path, mark, query = href.partition("?")
    if not query.isascii():  # Browsers send a query in the encoding of the page that holds it.
        codec = "utf-8" if encoding.startswith("utf") else encoding
        query = _NON_ASCII.sub(lambda m: quote(m[0], "", codec, "xmlcharrefreplace"), query)
    route = _ROUTE.match(fragment.rstrip()) if fragment else None
    href = path + mark + query + (f"#{route[0]}" if route and route[2] else "")
    try:
        url: str = join_url(base, href) if base else normalize_url(href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")) or len(url) > LONGEST_URL:
        return None
    return _CREDENTIALS.sub(r"\1", url) if "@" in url else url


def redirect_target(location: str, base: str) -> str | None:
    """From a header read as Latin-1. Old sites send raw GBK, and the same bytes must go back."""
    if "#" not in location:  # The server never saw the route, which a browser carries over.
        location += base.removeprefix(without_route(base))
    return absolute(_HIGH_BYTE.sub(lambda m: quote(m[0], encoding="latin-1"), location), base)


def has_route(url: str) -> bool:
    return url.partition("#")[2].startswith(("/", "!/"))


def without_route(url: str) -> str:
    """What the server is asked for."""
    return url.partition("#")[0]


def canonical(url: str) -> str:
    """An absolute address without the parts that make no new page."""
    if "#" in url:
        served, _, route = url.partition("#")
        route = canonical(_HISTORY_KEY.sub("", route.partition("#")[0]))
        return canonical(served) + ("" if route in ("/", "!/") else f"#{route}")
    path, _, query = url.partition("?")
    if ";" in path:
        path = _SESSION_IN_PATH.sub("", path)
    query = query and "&".join(pair for pair in query.split("&") if not _TRACKING.match(pair))
    url = f"{path}?{query}" if query else path
    return _LOWER_ESCAPE.sub(lambda m: m[0].upper(), url) if "%" in url else url


def typed_url(text: str) -> str:
    """The canonical form of an address that a person gave."""
    text = text.strip()
    if "://" not in text:
        raise InputError(Message("url_needs_scheme", text=text))
    if _CREDENTIALS.search(text):
        shown = _CREDENTIALS.sub(r"\1…@", text)
        raise InputError(Message("url_holds_login", url=shown))
    url = absolute(text)
    if url is None or re.search(r"\s+\w+://", text):
        raise InputError(Message("url_is_invalid", text=text[:200]))
    return canonical(url)


def page_name(given: str) -> str:
    """A web address as a crawl would spell it, with any fragment. Any other id stays as it is."""
    if not given[:8].lower().startswith(("http://", "https://")) or not (url := absolute(given)):
        return given
    _, mark, fragment = given.partition("#")  # It may be all that tells two records apart.
    if has_route(given):
        _, mark, fragment = fragment.partition("#")
    return canonical(url) + mark + fragment


def file_url(path: Path) -> str:
    given = os.path.abspath(path)  # noqa: PTH100 (resolving would follow links)
    if os.path.normcase("A") == "a":  # On Windows d:\QUOTES and D:\Quotes are one, with one URL.
        real = os.path.realpath(given)
        given = real if real.lower() == given.lower() else given
    return Path(given).as_uri()


def typed_file(text: str) -> str:
    """The URL of a file that a person names by its path, or by its URL as `readable` shows it."""
    if not text.startswith("file:"):
        return file_url(Path(text))
    return _SHOWN_IN_FILE.sub(lambda run: quote(run[0]), text)


def readable(text: str) -> str:
    """A URL, or a message with one, for a person: Chinese is shown as Chinese."""
    if "%" not in text:
        return text
    is_file = "file:/" in text

    def unescaped(run: re.Match[str]) -> str:
        shown = unquote(run[0], errors="surrogateescape")
        # A site's GBK can pass for two-byte UTF-8: 模 would be shown as ģ.
        return shown if shown.isprintable() and (is_file or max(shown) > "\u07ff") else run[0]

    return (_ESCAPED_IN_FILE if is_file else _ESCAPED_TEXT).sub(unescaped, text)


def path_of(url: str) -> Path:
    """The reverse of `file_url`."""
    from urllib.request import url2pathname

    _, server, path, *_ = urlsplit(url)
    return Path(f"//{server}{unquote(path)}" if server else url2pathname(path))


def host_of(url: str) -> str:
    """The host with any port, or "" for a file or a bare id."""
    return url.split("/", 3)[2] if url.startswith(("http://", "https://")) else ""


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def hostname_of(host: str) -> str:
    return re.sub(r":\d+$", "", host)


def site_of(host: str) -> str:
    return host.removeprefix("www.")


def split_domain(hostname: str) -> tuple[str, str]:
    """Its registered name and its public suffix, either of which may be empty."""
    parts = _public_suffixes()(hostname)
    return parts.domain, parts.suffix


@cache
def _public_suffixes() -> "TLDExtract":
    """The copy of the Public Suffix List that comes with tldextract, which fetches nothing."""
    from tldextract import TLDExtract

    return TLDExtract(None, (), include_psl_private_domains=True)


def typed_site(text: str) -> str:
    """The site that a person means by a host name or any URL on it."""
    url = absolute(text.strip() if "://" in text else f"http://{text.strip()}")
    if url is None or "*" in url:
        raise InputError(Message("not_a_host_name", text=text))
    return site_of(host_of(url))


def sites_above(host: str) -> Iterator[str]:
    """The host and each domain that it lies under, with its port and without."""
    while host:
        yield from dict.fromkeys((host, hostname_of(host)))
        host = host.partition(".")[2]


def belongs_to(host: str, sites: Container[str]) -> bool:
    """Whether a host is one of the sites or under one. A site with no port covers every port."""
    return any(site in sites for site in sites_above(host))
