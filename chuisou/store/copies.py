"""Copies, each with the page that it repeats."""

from typing import NamedTuple

import sqlalchemy as sa

from chuisou.store.records import Status
from chuisou.store.schema import pages, picture_texts, seller_pages, template_lines
from chuisou.store.session import Session
from chuisou.urls import site_of

_original, _its_seller, _its_pictures = pages.alias(), seller_pages.alias(), picture_texts.alias()
_ALL = (
    sa.select(*pages.c["id", "host", "site", "revision"], seller_pages.c.seller)
    .add_columns(picture_texts.c.text, _its_pictures.c.text)
    .add_columns(*_original.c["id", "host", "revision", "status"], _its_seller.c.seller)
    .join_from(pages, _original, _original.c.url == pages.c.duplicate_of)
    .outerjoin(seller_pages, seller_pages.c.page == pages.c.id)
    .outerjoin(_its_seller, _its_seller.c.page == _original.c.id)
    .outerjoin(picture_texts, picture_texts.c.page == pages.c.id)
    .outerjoin(_its_pictures, _its_pictures.c.page == _original.c.id)
    .where(pages.c.duplicate_of > "")  # So that the index is used, and no other page is read.
)
_TEMPLATE = sa.select(template_lines.c.line).where(template_lines.c.site == sa.bindparam("name"))


class Copy(NamedTuple):
    key: int
    original: int
    lead: int
    """Its owner's first page with this text: the original, an earlier copy or itself.

    The owner is the site, or on a marketplace the seller. Pictures count as part of the text.
    """
    site: str
    template: str
    """The site or folder whose template it has."""
    revision: int
    is_outdated: bool
    """Its original has changed since it did. The end of the run sees to that."""


def all_copies(session: Session) -> list[Copy]:
    """In order of first fetch."""
    copies, leads = [], dict[tuple[int, str, str | None, str | None], int]()
    for key, host, template, revision, seller, pictured, *of_original in sorted(session.rows(_ALL)):
        its_pictured, original, its_host, its_revision, status, its_seller = of_original
        site, is_kept = site_of(host), status == Status.KEPT
        if is_kept:
            leads[original, site_of(its_host), its_seller, its_pictured] = original
        lead = leads.setdefault((original, site, seller, pictured), key)
        is_outdated = its_revision > revision or not is_kept
        copies.append(Copy(key, original, lead, site, template, revision, is_outdated))
    return copies


def template_of(session: Session, site: str) -> set[int]:
    """The keys of the blocks that a site repeats, and that one of its kept pages shows."""
    return set(session.column(_TEMPLATE, {"name": site}))
