"""An HTTP client that checks each address as it connects, and limits size and time."""

import asyncio
import socket
import time
from collections.abc import Container, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from chuisou.crawler.fetch.addresses import AddressPolicy
from chuisou.crawler.fetch.cookies import Cookies, RawCookieRequest
from chuisou.crawler.fetch.exchange import Answer, Question, decoded_headers
from chuisou.crawler.fetch.failures import FAILURES, explain, is_failed_handshake, is_malformed
from chuisou.crawler.fetch.messages import FetchError
from chuisou.crawler.fetch.tls import TlsOffers
from chuisou.extract import LARGEST_PAGE, NotReadable, Response
from chuisou.extract.codings import decoded_body, decoded_start
from chuisou.extract.formats.registry import ACCEPT, TEXT, format_of_body, is_unread_type
from chuisou.extract.link_lists import LARGEST_LIST, SAMPLE, check_size
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.settings import CrawlSettings
from chuisou.urls import belongs_to, host_of, typed_site

_SAFE_TO_REPEAT = ("GET", "HEAD")


class HttpClient:
    """Sends a run's requests, and holds its cookies. Make it in the event loop, and close it.

    Only `trusted_hosts`, ports included, may lead to a private address that is not allowed.
    """

    def __init__(self, settings: CrawlSettings, trusted_hosts: Container[str]) -> None:
        self._settings = settings
        self._trusted = trusted_hosts
        self._policy = AddressPolicy(self._settings.allow_networks)
        self._insecure = set(map(typed_site, self._settings.insecure_hosts))
        self._tls = TlsOffers()
        self._cookies = Cookies()
        self._usual = _usual_headers(settings.contact)
        self._sloppy: set[str] = set()
        """The hosts that are asked with the lenient library."""
        # Two pools, so that a connection opened for a seed is never lent to another host.
        self._open = self._session(_SeedResolver(self._policy), None)
        self._guarded = self._session(aiohttp.ThreadedResolver(), self._checked_socket)

    async def send(
        self,
        url: str,
        headers: Mapping[str, str],
        *,
        method: str = "GET",
        body: bytes | None = None,
        any_type: bool = False,
        first_bytes: int | None = None,
    ) -> Response:
        """Gives a whole response, or raises FetchError or NotReadable. It follows no redirect.

        The body of a picture, sound, video or font is left empty, unless `any_type` is set.
        With `first_bytes`, a longer body is cut there, where it would be refused as too large.
        """
        target = URL(url, encoded=True)
        question = Question(method, target, self._all_headers(target, headers), body)
        with self._explained():
            async with asyncio.timeout(self._settings.timeout), AsyncExitStack() as stack:
                answer = await self._ask(question, host_of(url), stack)
                came = Response(url, time.time(), answer.status, answer.headers, b"")
                if set_cookies := came.headers.get("set-cookie"):
                    self._cookies.keep(target, set_cookies)
                if not any_type and is_unread_type(came.content_type):
                    return came
                if first_bytes is None:
                    content = await _read(answer)
                else:  # Compression can make a body a little longer.
                    content = await _read_start(answer, 2 * first_bytes)
        codings = {"content-encoding": came.headers.get("content-encoding", [])}
        if first_bytes is None:
            return came._replace(body=decoded_body(content, codings))
        return came._replace(body=decoded_start(content, codings, first_bytes))

    async def close(self) -> None:
        await self._open.close()
        await self._guarded.close()

    def _all_headers(self, url: URL, given: Mapping[str, str]) -> dict[str, str]:
        headers = self._usual | {name.title(): value for name, value in given.items()}
        if cookie := self._cookies.header(url, headers.pop("Cookie", "")):
            headers["Cookie"] = cookie
        return headers

    async def _ask(self, question: Question, host: str, stack: AsyncExitStack) -> Answer:
        """By aiohttp, and again by the lenient library if the response is malformed."""
        if host not in self._sloppy:
            try:
                response = await stack.enter_async_context(await self._start(question, host))
                headers, pieces = decoded_headers(response.raw_headers), response.content.iter_any()
                return Answer(question.url, response.status, headers, pieces)
            except aiohttp.ClientResponseError as error:
                if not is_malformed(error) or question.method not in _SAFE_TO_REPEAT:
                    raise
        from chuisou.crawler.fetch import lenient  # Few runs need it.

        addresses = await self._look_up(question.url, host)
        is_tls = question.url.scheme == "https"
        tls = self._tls.taken(host, verify=self._verifies(host)) if is_tls else None
        asking = lenient.ask(question, addresses, self._settings.proxy, tls)
        self._sloppy.add(host)
        try:
            return await stack.enter_async_context(asking)
        except FetchError:
            self._sloppy.discard(host)  # Each library reads a few responses that the other cannot.
            raise

    async def _start(self, question: Question, host: str) -> aiohttp.ClientResponse:
        if proxy := self._settings.proxy:
            await self._look_up(question.url, host)
        request = partial(
            (self._open if proxy or host in self._trusted else self._guarded).request,
            question.method,
            question.url,
            headers=question.headers,
            data=question.body,
            allow_redirects=False,
            proxy=proxy or None,
        )
        if question.url.scheme == "http":
            return await request()
        for context in self._tls.contexts(host, verify=self._verifies(host)):
            try:
                return await request(ssl=context)
            except aiohttp.ClientConnectorError as error:
                if not is_failed_handshake(error):
                    raise
                refusal = error
                self._tls.note_refusal(host, context)
        raise refusal

    def _verifies(self, host: str) -> bool:
        return not belongs_to(host, self._insecure)

    def _session(
        self, resolver: aiohttp.ThreadedResolver, socket_factory: Any
    ) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            limit=0,
            # The system's resolver knows the hosts file and VPNs on every platform.
            resolver=resolver,
            ttl_dns_cache=300,
            keepalive_timeout=5,
            socket_factory=socket_factory,
        )
        return aiohttp.ClientSession(
            connector=connector,
            request_class=RawCookieRequest,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            max_field_size=65536,
            max_headers=256,
        )

    def _checked_socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        family, kind, protocol, _, address = address_info
        self._policy.check(address[0])
        return socket.socket(family, kind, protocol)

    async def _look_up(self, url: URL, host: str) -> list[str]:
        """Its addresses, checked. A proxy does the connecting, so then no more can be checked."""
        is_trusted = host in self._trusted
        if is_trusted and self._settings.proxy:
            return []
        found = await asyncio.get_running_loop().getaddrinfo(url.raw_host, None)
        addresses = list(dict.fromkeys(str(address[0]) for *_, address in found))
        if is_trusted:
            return self._policy.for_seed(url.raw_host or "", addresses)
        for address in addresses:
            self._policy.check(address)
        return addresses

    @contextmanager
    def _explained(self) -> Iterator[None]:
        deadline = time.monotonic() + self._settings.timeout
        try:
            yield
        except TimeoutError as error:
            detail = english("no_whole_answer_in_time", seconds=self._settings.timeout)
            # An alarm that rings late shows that we were busy, as when compiling, not the site.
            was_busy = time.monotonic() > deadline + 1
            raise FetchError(Reason.TIMED_OUT, detail, retry=was_busy) from error
        except FAILURES as error:
            raise explain(error) from error


class _SeedResolver(aiohttp.ThreadedResolver):
    def __init__(self, policy: AddressPolicy) -> None:
        super().__init__()
        self._policy = policy

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        usable = self._policy.for_seed(host, [each["host"] for each in found])
        return [each for each in found if each["host"] in usable]


def _usual_headers(contact: str) -> dict[str, str]:
    about = f"focused crawler; +{contact}" if contact else "focused crawler"
    return {
        "User-Agent": f"Chuisou/{version('chuisou')} ({about})",
        "Accept": ACCEPT,
        "Accept-Encoding": "gzip, deflate, br, zstd",
        "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.5",
    }


async def _read_start(answer: Answer, size: int) -> bytes:
    body = bytearray()
    async for piece in answer.pieces:
        body += piece
        if len(body) >= size:
            break
    return bytes(body)


async def _read(answer: Answer) -> bytes:
    """The body as it was sent. Only a sitemap may be larger than a page."""
    length, label = (answer.headers.get(it, [""])[-1] for it in ("content-length", "content-type"))
    is_stated = length.strip().isdecimal() and "transfer-encoding" not in answer.headers
    stated = int(length) if is_stated else 0
    if stated > LARGEST_PAGE and (
        stated > LARGEST_LIST or format_of_body(b"", label) not in (None, TEXT)
    ):
        raise NotReadable.too_large()
    body = bytearray()
    async for piece in answer.pieces:
        body += piece
        if (size := max(stated, len(body))) > LARGEST_PAGE and len(body) >= SAMPLE:
            check_size(bytes(body[:SAMPLE]), size)
    return bytes(body)
