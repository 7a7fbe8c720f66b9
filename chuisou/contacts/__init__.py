"""A site's imprints in; the name, phone, e-mail and province that it gives as its own out.

A field stays empty rather than be guessed. Finding and storing imprints is left to others.
"""

from collections.abc import Sequence

from chuisou.contacts.records import Contacts, Imprint, Sourced

__all__ = ["Contacts", "Imprint", "Sourced", "identify"]


def identify(imprints: Sequence[Imprint]) -> Contacts:
    from chuisou.contacts.weighing import weigh  # A search for pages need not compile its patterns.

    return weigh(imprints)
