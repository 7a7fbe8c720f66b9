"""One request to an OpenSearch server: its address, login and certificate."""

import os
import ssl
from base64 import b64encode
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import certifi

from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.messages import Message, system_cause

try:
    import opensearchpy
    import urllib3
except ModuleNotFoundError:
    raise WorkspaceError(Message("opensearch_needs_its_extra")) from None

PASSWORD_VARIABLE = "CHUISOU_OPENSEARCH_PASSWORD"

_SECONDS_TO_CONNECT = 4
_CONNECTIONS_KEPT = 16
_FAILURES = range(300, 1000)


class Response(NamedTuple):
    status: int
    retry_after: str
    text: str


class _Quiet(opensearchpy.Urllib3HttpConnection):
    """It follows no redirects. The full client would hide Retry-After, and retry at once."""

    def _ignore(self, *_: Any, **__: Any) -> None:
        pass

    log_request_success = log_request_fail = _raise_warnings = _ignore


class Connection:
    """HTTP to one server. None of its messages holds the password."""

    def __init__(self, url: str, certificates: Path | None) -> None:
        # The login is cut off first, since a URL parser's errors quote what it was given.
        scheme, _, rest = url.partition("://")
        login, _, place = rest.rpartition("@")
        user, _, password = map(unquote, login.partition(":"))
        password = password or os.environ.get(PASSWORD_VARIABLE, "")
        token = b64encode(f"{user}:{password}".encode(errors="surrogateescape")).decode()
        self._secrets = (token, password) if password else ()
        self.name = f"{scheme}://{place.rstrip('/')}"
        try:
            address, is_secure = urlsplit(self.name), scheme == "https"
            port = address.port or (443 if is_secure else 80)
        except ValueError as error:
            raise WorkspaceError(
                Message("opensearch_address_is_invalid", server=self.name, error=str(error))
            ) from None
        self._client = _Quiet(
            host=address.hostname or "",
            port=port,
            url_prefix=address.path,
            use_ssl=is_secure,
            ssl_context=_trusting(certificates) if is_secure else None,
            headers={"authorization": f"Basic {token}"} if user else None,
            pool_maxsize=_CONNECTIONS_KEPT,
        )

    def send(self, method: str, path: str, body: bytes | None, timeout: float) -> Response:
        limits: Any = urllib3.Timeout(connect=_SECONDS_TO_CONNECT, read=timeout)
        try:
            status, headers, text = self._client.perform_request(
                method, path, body=body, timeout=limits, ignore=_FAILURES
            )
        except opensearchpy.ConnectionError as error:
            raise self._explained(error.info) from None
        return Response(status, headers.get("retry-after", ""), text)

    def without_secrets(self, text: str) -> str:
        """A proxy's error page may quote the request."""
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def _explained(self, error: Any) -> WorkspaceError:
        while inner := error.__cause__ or next(
            (each for each in error.args if isinstance(each, Exception)), None
        ):
            error = inner
        if isinstance(error, ssl.SSLCertVerificationError):
            return WorkspaceError(
                Message(
                    "opensearch_is_not_trusted",
                    server=self.name,
                    why=error.verify_message.rstrip("."),
                )
            )
        if type(error) is ssl.SSLError:  # Its subclasses are for connections that broke.
            return WorkspaceError(
                Message("opensearch_tls_failed", server=self.name, cause=error.reason)
            )
        cause = self.without_secrets(getattr(error, "strerror", None) or str(error))
        return UnavailableError(
            Message("opensearch_does_not_answer", server=self.name, why=cause.rstrip("."))
        )


def _trusting(certificates: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=certificates)
    except OSError as error:
        raise WorkspaceError(
            Message("cannot_read_certificates", path=certificates, why=system_cause(error))
        ) from None
    if certificates is None:  # On macOS, Python may know none of the system's.
        context.load_verify_locations(certifi.where())
    return context
