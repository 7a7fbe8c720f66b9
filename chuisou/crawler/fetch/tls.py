"""What is offered in a TLS handshake: modern cipher suites first, and old ones only if need be."""

import ssl
from collections.abc import Iterator

import certifi

# Python's own suites, and then those that Chromium adds. A server picks from an offer by its own
# order, so one offer of them all would let it pick a worse suite than it has. The later offers
# leave out finite-field Diffie-Hellman, as Chromium does, since old servers pick it with 1024 bits.
_FORWARD_SECRET = "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:!AESCCM"
_OFFERS = (
    None,
    _FORWARD_SECRET,
    f"{_FORWARD_SECRET}:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA",
)
_LEGACY_SERVER_CONNECT = 0x4  # The ssl module names it from Python 3.12.


class TlsOffers:
    """Knows which offer each host took. All need TLS 1.2, and check certificates alike."""

    def __init__(self) -> None:
        self._contexts: dict[tuple[int, bool], ssl.SSLContext] = {}
        self._taken: dict[str, int] = {}

    def contexts(self, host: str, *, verify: bool) -> Iterator[ssl.SSLContext]:
        """Those to try in turn, from the one that last worked."""
        for rank in range(self._taken.get(host, 0), len(_OFFERS)):
            if (rank, verify) not in self._contexts:
                self._contexts[rank, verify] = _context(_OFFERS[rank], verify=verify)
            yield self._contexts[rank, verify]

    def taken(self, host: str, *, verify: bool) -> ssl.SSLContext:
        return next(self.contexts(host, verify=verify))

    def note_refusal(self, host: str, context: ssl.SSLContext) -> None:
        """A host that refuses every offer may just be down, so it gets the best one again."""
        rank = next(rank for (rank, _), it in self._contexts.items() if it is context)
        self._taken[host] = (rank + 1) % len(_OFFERS)


def _context(ciphers: str | None, *, verify: bool) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # Python on macOS may have no others.
    if ciphers:
        context.set_ciphers(ciphers)
        # Servers from before RFC 5746 are admitted, and may not renegotiate.
        context.options |= _LEGACY_SERVER_CONNECT | ssl.OP_NO_RENEGOTIATION
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
