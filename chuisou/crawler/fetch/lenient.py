"""Asking with wreq, for the servers whose responses aiohttp finds malformed.

Its parser has options to skip bad header lines, as browsers do. It cannot serve for all requests:
it has no hook on the socket, and cannot send a cookie that is not UTF-8.
"""

import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import lru_cache
from ipaddress import ip_address
from typing import Any

import wreq
from wreq import exceptions

from chuisou.crawler.fetch.cookies import as_text
from chuisou.crawler.fetch.exchange import Answer, Question, decoded_headers
from chuisou.crawler.fetch.failures import DAMAGED_BODY, MALFORMED, bad_certificate
from chuisou.crawler.fetch.messages import FetchError
from chuisou.messages import english
from chuisou.reasons import Reason

_HTTP = wreq.Http1Options(
    max_headers=4096,
    allow_spaces_after_header_name_in_responses=True,
    allow_obsolete_multiline_headers_in_responses=True,
    ignore_invalid_headers_in_responses=True,
)
_FAILURES = tuple(getattr(exceptions, name) for name in exceptions.__all__)


@asynccontextmanager
async def ask(
    question: Question, addresses: Sequence[str], proxy: str, tls: ssl.SSLContext | None
) -> AsyncIterator[Answer]:
    """Connects to the proxy, or else only to `addresses`, with the suites and trust of `tls`."""
    method, url, headers, body = question
    names = wreq.DnsOptions(system_dns=True)
    if not proxy:
        names.add_resolve(url.raw_host or "", [ip_address(it.split("%")[0]) for it in addresses])
    options: dict[str, Any] = {"proxies": [wreq.Proxy.all(proxy)]} if proxy else {"no_proxy": True}
    options |= dict.fromkeys(["gzip", "deflate", "brotli", "zstd"], False)
    options |= _tls_options(tls) if tls else {}
    sent = {name: as_text(it) if name.lower() == "cookie" else it for name, it in headers.items()}
    try:
        async with (
            wreq.Client(
                http1_only=True,
                http1_options=_HTTP,
                dns_options=names,
                redirect=wreq.redirect.Policy.none(),
                **options,
            ) as client,
            client.request(_method(method), str(url), headers=sent, body=body) as response,
        ):
            status, pieces = response.status.as_int(), _pieces(response)
            yield Answer(url, status, decoded_headers(response.headers), pieces)
    except _FAILURES as error:
        raise _explain(error) from error


def _method(name: str) -> wreq.Method:
    if not isinstance(method := getattr(wreq.Method, name, None), wreq.Method):
        raise ValueError(name)
    return method


@lru_cache(maxsize=8)
def _tls_options(context: ssl.SSLContext) -> dict[str, Any]:
    suites = [it["name"] for it in context.get_ciphers() if it["protocol"] != "TLSv1.3"]
    is_checked = context.verify_mode != ssl.CERT_NONE
    return {
        "tls_options": wreq.TlsOptions(
            cipher_list=":".join(suites), min_tls_version=wreq.TlsVersion.TLS_1_2
        ),
        "tls_verify": is_checked
        and wreq.CertStore(context.get_ca_certs(binary_form=True), default_paths=True),
    }


async def _pieces(response: wreq.Response) -> AsyncIterator[bytes]:
    try:
        async with response.stream() as stream:
            async for piece in stream:
                if isinstance(piece, memoryview):  # The rest are trailers.
                    yield bytes(piece)
    except _FAILURES as error:
        raise FetchError(Reason.BROKEN_RESPONSE, DAMAGED_BODY, retry=True) from error


def _explain(error: Exception) -> FetchError:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return bad_certificate(english("certificate_is_not_trusted"))
    if isinstance(error, exceptions.ProxyConnectionError):
        return FetchError(Reason.PROXY_FAILED, english("no_connection_was_made"))
    if isinstance(error, exceptions.ConnectionError | exceptions.TlsError):
        return FetchError(Reason.CANNOT_CONNECT, english("no_connection_was_made"), retry=True)
    return FetchError(Reason.BROKEN_RESPONSE, MALFORMED, retry=True)
