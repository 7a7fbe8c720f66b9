"""Imprints and texts in; firms out, with the details and certificates that they state as their own.

`profiles` reads one site, and `firms` compares all sites. A field stays empty rather than be
guessed. Finding and storing imprints is left to others.
"""

from chuisou.contacts.records import Contacts, Imprint, Sourced

__all__ = ["Contacts", "Imprint", "Sourced"]
