"""Which network addresses a link may lead to."""

import errno
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

REFUSAL = "it leads to a private or loopback address; permit that range with --allow-network CIDR"

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddressError(OSError):
    """Raised in place of connecting."""

    def __init__(self) -> None:
        super().__init__(errno.EACCES, REFUSAL)


class AddressPolicy:
    """Admits public addresses, and the private ranges that the user has allowed."""

    def __init__(self, allowed_networks: Iterable[str]) -> None:
        self._allowed = [ip_network(network, strict=False) for network in allowed_networks]

    def check(self, text: str) -> None:
        address = ip_address(text.partition("%")[0])
        if isinstance(address, IPv6Address):  # Some stand for an IPv4 address.
            translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
            address = address.ipv4_mapped or address.sixtofour or translated or address
        is_public = address.is_global and not (
            address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
        )
        if not is_public and not any(address in network for network in self._allowed):
            raise PrivateAddressError
