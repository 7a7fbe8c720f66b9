"""Which pages of a site speak for its firm."""

import re
from enum import IntEnum
from functools import lru_cache

from chuisou.contacts.parties import Role, party_of
from chuisou.contacts.records import Imprint
from chuisou.dictionaries.characters import fold
from chuisou.extract.headings import title_parts

SITE_WIDE = 0.3
"""A share of the pages. Sites often have two or three templates."""

_CONTACT_PATH = re.compile(
    r"(?i)(?<![a-z])(?:contact(?:s|[-_]?us)?|lxwm|lxfs|lianxi[a-z]*)(?![a-z])[^/]*"
    r"(?:/(?:index|default|list|show|\d)[^/]*|/)?$"
)
_CONTACT_TITLE = re.compile(r"联[系络](?:我们|方式|资讯|$)|\bcontact(?: us\b|s?$)")
_MAY_BE_CONTACT = re.compile("联[系络]|聯[系繫絡]|ontact|ONTACT")
_HOME_PATH = re.compile(r"(?i)(?:(?:cn|zh|zh-cn|tw|en)/?)?(?:(?:index|default|home)\.\w+)?")


class Rank(IntEnum):
    OTHER = 0
    HOME = 1
    CONTACT = 2


@lru_cache(maxsize=8192)
def rank_of(page: Imprint) -> Rank:
    """销售网络 is often filed under 联系我们, and is about others."""
    path = "".join(page.url.split("/", 3)[3:])[-200:]
    if _HOME_PATH.fullmatch(path):
        return Rank.HOME
    is_contact_path = _CONTACT_PATH.search(path)
    if not (is_contact_path or _MAY_BE_CONTACT.search(page.title)):  # Far quicker to rule out.
        return Rank.OTHER
    parts = title_parts(fold(page.title))
    if not (is_contact_path or any(map(_CONTACT_TITLE.search, parts))):
        return Rank.OTHER
    subject = party_of(parts[0]) if parts and len(parts[0]) <= 8 else None
    return Rank.OTHER if subject and subject.role is Role.OTHER else Rank.CONTACT
