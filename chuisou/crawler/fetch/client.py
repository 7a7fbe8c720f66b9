"""An HTTP client that checks each address as it connects, and limits size and time."""

import asyncio
import os
import socket
import ssl
import time
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import aiohttp
import certifi
from yarl import URL

from chuisou.crawler.fetch.addresses import REFUSAL, AddressPolicy, PrivateAddressError
from chuisou.crawler.fetch.messages import FetchError
from chuisou.extract import LARGEST_PAGE, NotReadable, Response
from chuisou.extract.formats.registry import ACCEPT, is_unread_type
from chuisou.extract.response import headers_of
from chuisou.reasons import Reason
from chuisou.settings import CrawlSettings
from chuisou.urls import belongs_to, host_of, hostname_of, typed_site


class HttpClient:
    """Sends a run's requests, and holds its cookies. Make it in the event loop, and close it.

    Only `trusted_hostnames` may lead to a private address that the settings do not allow.
    """

    def __init__(self, settings: CrawlSettings, trusted_hostnames: Container[str]) -> None:
        self._settings = settings
        self._trusted = trusted_hostnames
        self._policy = AddressPolicy(self._settings.allow_networks)
        self._insecure = set(map(typed_site, self._settings.insecure_hosts))
        self._tls: ssl.SSLContext | None = None
        # "Unsafe" admits hosts named by address. Browsers send values back unquoted.
        self._cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        # Two pools, so that a connection opened for a seed is never lent to another host.
        self._open = self._session(None)
        self._guarded = self._session(self._checked_socket)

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
        host, proxy = host_of(url), self._settings.proxy
        is_trusted = hostname_of(host) in self._trusted
        target = URL(url, encoded=True)
        with self._explained():
            async with asyncio.timeout(self._settings.timeout):
                if proxy and not is_trusted:
                    await self._check_name(target.raw_host or "")
                async with (self._open if is_trusted or proxy else self._guarded).request(
                    method,
                    target,
                    headers=headers,
                    data=body,
                    allow_redirects=False,
                    proxy=proxy or None,
                    ssl=target.scheme == "http"
                    or (not belongs_to(host, self._insecure) and self._context()),
                ) as response:
                    if not any_type and is_unread_type(response.headers.get("Content-Type", "")):
                        content = b""
                    elif first_bytes is None:
                        content = await _read(response)
                    else:
                        content = await _read_start(response, first_bytes)
        raw = (
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, value in response.raw_headers
        )
        return Response(url, time.time(), response.status, headers_of(raw), content)

    async def close(self) -> None:
        await self._open.close()
        await self._guarded.close()

    def _session(self, socket_factory: Any) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            limit=0,
            # The system's resolver knows the hosts file and VPNs on every platform.
            resolver=aiohttp.ThreadedResolver(),
            ttl_dns_cache=300,
            keepalive_timeout=5,
            socket_factory=socket_factory,
        )
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=self._cookies,
            headers=_usual_headers(self._settings.contact),
            timeout=aiohttp.ClientTimeout(),
            max_field_size=65536,
        )

    def _context(self) -> ssl.SSLContext:
        if self._tls is None:
            self._tls = ssl.create_default_context()
            self._tls.load_verify_locations(certifi.where())  # Python on macOS may have no others.
        return self._tls

    def _checked_socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        family, kind, protocol, _, address = address_info
        self._policy.check(address[0])
        return socket.socket(family, kind, protocol)

    async def _check_name(self, name: str) -> None:
        """A proxy does the connecting, so the most that can be checked is our own look-up."""
        for *_, address in await asyncio.get_running_loop().getaddrinfo(name, None):
            self._policy.check(str(address[0]))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        deadline = time.monotonic() + self._settings.timeout
        try:
            yield
        except TimeoutError as error:
            detail = f"no whole answer in {self._settings.timeout:g} seconds"
            # An alarm that rings late shows that we were busy, as when compiling, not the site.
            was_busy = time.monotonic() > deadline + 1
            raise FetchError(Reason.TIMED_OUT, detail, retry=was_busy) from error
        except aiohttp.ClientConnectorCertificateError as error:
            problem = getattr(error.certificate_error, "verify_message", "")
            detail = f"{problem}; --insecure-host HOST skips the check for one host"
            raise FetchError(Reason.BAD_CERTIFICATE, detail) from error
        except (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError) as error:
            # Their own messages quote the proxy's address, password and all.
            raise FetchError(Reason.PROXY_FAILED, str(getattr(error, "status", ""))) from error
        except (aiohttp.ClientConnectorDNSError, socket.gaierror) as error:
            raise FetchError(Reason.UNKNOWN_HOST) from error
        except (aiohttp.ClientConnectorError, PrivateAddressError) as error:
            if REFUSAL in str(error):
                raise FetchError(Reason.PRIVATE_ADDRESS, REFUSAL) from error
            is_tls = isinstance(error, aiohttp.ClientSSLError)
            detail = os.strerror(error.errno) if error.errno and not is_tls else str(error.strerror)
            raise FetchError(Reason.CANNOT_CONNECT, detail, retry=True) from error
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise FetchError(Reason.BROKEN_RESPONSE, type(error).__name__, retry=True) from error


def _usual_headers(contact: str) -> dict[str, str]:
    about = f"focused crawler; +{contact}" if contact else "focused crawler"
    return {
        "User-Agent": f"Chuisou/{version('chuisou')} ({about})",
        "Accept": ACCEPT,
        "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.5",
    }


async def _read_start(response: aiohttp.ClientResponse, size: int) -> bytes:
    try:
        return await response.content.readexactly(size)
    except asyncio.IncompleteReadError as whole:
        return whole.partial


async def _read(response: aiohttp.ClientResponse) -> bytes:
    """The body, which aiohttp decompresses a piece at a time."""
    if (response.content_length or 0) > LARGEST_PAGE:
        raise NotReadable.too_large()
    body = bytearray()
    async for piece in response.content.iter_any():
        body += piece
        if len(body) > LARGEST_PAGE:
            raise NotReadable.too_large()
    return bytes(body)
