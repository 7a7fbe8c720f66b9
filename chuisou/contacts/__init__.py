"""A site's imprints in; the name, phone, e-mail and province that it gives as its own out.

A field stays empty rather than be guessed. Finding and storing imprints is left to others.
"""

from chuisou.contacts.weighing import Contacts, Fact, Imprint, identify

__all__ = ["Contacts", "Fact", "Imprint", "identify"]
