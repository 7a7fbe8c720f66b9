"""Which network addresses a link may lead to."""

import errno
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from chuisou.messages import english

REFUSAL = english("leads_to_private_address")

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddressError(OSError):
    """Raised in place of connecting."""

    def __init__(self) -> None:
        super().__init__(errno.EACCES, REFUSAL)


class AddressPolicy:
    """Admits public addresses, and the private ranges that the user has allowed."""

    def __init__(self, allowed_networks: Iterable[str]) -> None:
        self._allowed = [ip_network(network, strict=False) for network in allowed_networks]
        self._public_seeds: set[str] = set()

    def check(self, text: str) -> None:
        if not self._admits(text):
            raise PrivateAddressError

    def for_seed(self, name: str, addresses: list[str]) -> list[str]:
        """Those that may be used. A name that has led to a public address loses its privilege.

        Or its owner could point it at a private one next, for the site's scripts to read.
        """
        if any(_is_public(_parsed(text)) for text in addresses):
            self._public_seeds.add(name)
        if name in self._public_seeds and not (addresses := list(filter(self._admits, addresses))):
            raise PrivateAddressError
        return addresses

    def _admits(self, text: str) -> bool:
        address = _parsed(text)
        return _is_public(address) or any(address in network for network in self._allowed)


def _parsed(text: str) -> IPv4Address | IPv6Address:
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address):  # Some stand for an IPv4 address.
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        return address.ipv4_mapped or address.sixtofour or translated or address
    return address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    return address.is_global and not (
        address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    )
