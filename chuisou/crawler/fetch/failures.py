"""Why a request got no response, in plain words."""

import errno
import re
import socket
import ssl

import aiohttp
from aiohttp.http import HttpProcessingError

from chuisou.crawler.fetch.addresses import REFUSAL
from chuisou.crawler.fetch.messages import FetchError
from chuisou.messages import english, system_cause
from chuisou.reasons import Reason

FAILURES = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError)
"""What aiohttp may raise."""
DAMAGED_BODY = english("body_breaks_off")
MALFORMED = english("response_is_malformed")

_TOO_OLD = english("tls_is_too_old")
_NO_TLS = english("server_has_no_tls")
_TLS_PROBLEMS = {
    "UNSUPPORTED_PROTOCOL": _TOO_OLD,
    "TLSV1_ALERT_PROTOCOL_VERSION": _TOO_OLD,
    "WRONG_VERSION_NUMBER": _NO_TLS,
    "RECORD_LAYER_FAILURE": _NO_TLS,
    "TLSV1_UNRECOGNIZED_NAME": english("no_certificate_for_host"),
    "TLSV13_ALERT_CERTIFICATE_REQUIRED": english("client_certificate_wanted"),
}
# Its event loop reports these, and Python gives them all the number of "Invalid argument".
_WINDOWS_ERRORS = {
    64: errno.ECONNRESET,
    121: errno.ETIMEDOUT,
    1225: errno.ECONNREFUSED,
    1231: errno.ENETUNREACH,
    1232: errno.EHOSTUNREACH,
}


def is_failed_handshake(error: aiohttp.ClientConnectorError) -> bool:
    """IIS hangs up on an offer that it cannot take, where other servers send an alert."""
    return not isinstance(error, aiohttp.ClientConnectorCertificateError) and isinstance(
        error.os_error, ssl.SSLError | ConnectionResetError | ConnectionAbortedError
    )


def is_malformed(error: aiohttp.ClientResponseError) -> bool:
    return isinstance(error.__cause__, HttpProcessingError)


def bad_certificate(problem: str) -> FetchError:
    detail = english("certificate_check_can_be_skipped", why=problem.rstrip("."))
    return FetchError(Reason.BAD_CERTIFICATE, detail)


def explain(error: Exception) -> FetchError:
    """aiohttp's own messages are left out: they quote classes, and the proxy's password."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return bad_certificate(getattr(error.certificate_error, "verify_message", ""))
        case aiohttp.ClientHttpProxyError():
            return FetchError(
                Reason.PROXY_FAILED, english("proxy_answers_status", status=error.status)
            )
        case aiohttp.ClientProxyConnectionError():
            return FetchError(Reason.PROXY_FAILED, _in_words(error.os_error))
        # The IDNA codec refuses a name with an empty or overlong label.
        case OSError() if REFUSAL in str(error):
            return FetchError(Reason.PRIVATE_ADDRESS, REFUSAL)
        case aiohttp.ClientConnectorDNSError() | socket.gaierror() | UnicodeError():
            return FetchError(Reason.UNKNOWN_HOST)
        case aiohttp.ClientConnectorError():
            is_lasting = isinstance(error, aiohttp.ClientSSLError)
            detail = _in_words(error.os_error)
            return FetchError(Reason.CANNOT_CONNECT, detail, retry=not is_lasting)
        case aiohttp.ClientResponseError():
            detail = MALFORMED
        case aiohttp.ClientPayloadError() | HttpProcessingError():
            detail = DAMAGED_BODY
        case aiohttp.ServerDisconnectedError():
            detail = english("server_hung_up")
        case ValueError():
            return FetchError(Reason.DOWNLOAD_FAILED, english("request_cannot_be_sent"))
        case _:
            detail = _in_words(error.__cause__ or error)
    return FetchError(Reason.BROKEN_RESPONSE, detail, retry=True)


def _in_words(error: BaseException) -> str:
    match error:
        case ssl.SSLError():
            reason = getattr(error, "reason", None) or "NO_REASON_GIVEN"
            usual = english("no_secure_connection", cause=reason.lower().replace("_", " "))
            return _TLS_PROBLEMS.get(reason, usual)
        case socket.gaierror():
            return english("host_name_is_unknown")
    numbers = _error_numbers(error)
    if isinstance(error, ConnectionRefusedError) or errno.ECONNREFUSED in numbers:
        return english("connection_was_refused")
    if numbers and not isinstance(error, ConnectionError):
        # asyncio puts its own call in `strerror`.
        return system_cause(
            OSError(numbers[-1], english("unknown_system_error", number=numbers[-1]))
        )
    return english("connection_was_cut")


def _error_numbers(error: BaseException) -> list[int]:
    """From its text, which is all that is left of them when several addresses have failed."""
    said = re.findall(r"\[(Errno|WinError) (\d+)\]", str(error))
    return [
        _WINDOWS_ERRORS.get(int(number), int(number)) if kind == "WinError" else int(number)
        for kind, number in said
    ]
