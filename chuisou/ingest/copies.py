"""Keeping copies in step with their originals and their sites, when a run ends."""

from collections.abc import Set
from functools import cache, partial
from itertools import compress

from chuisou.extract.blocks import own_blocks, unpack
from chuisou.ingest.products import has_products
from chuisou.ingest.templates import key_of
from chuisou.store import Page, Transaction
from chuisou.store.copies import all_copies, template_of
from chuisou.store.records import OwnText

_STATE = "copies"
_PAGES_AT_ONCE = 200


def update_copies(transaction: Transaction) -> None:
    """Give each its own text, and a new revision if its original has changed.

    Call it straight after `update_own_texts`.
    """
    pages = transaction.pages
    if (since := int(transaction.metadata(_STATE) or 0)) == pages.revision():
        return
    copies, template = (
        all_copies(transaction.session),
        cache(partial(template_of, transaction.session)),
    )
    sites = pages.sites_changed(since) if copies else set()
    due = [copy for copy in copies if copy.is_outdated or copy.site in sites]
    for start in range(0, len(due), _PAGES_AT_ONCE):
        batch = due[start : start + _PAGES_AT_ONCE]
        keys = {key for copy in batch if copy.template for key in (copy.key, copy.original)}
        stored = {page.id: page for page in pages.get(list(keys))}
        for copy in batch:
            if copy.template and (page := stored[copy.key]).body.blocks:
                own = _own_text(page, stored[copy.original], template(copy.template))
                pages.set_own_text(page, own)
            if copy.is_outdated:
                pages.revise(copy.key)
    for name in (_STATE, "own texts"):  # A copy's new revision changes no template.
        transaction.set_metadata(name, str(pages.revision()))


def revise_leads(transaction: Transaction) -> bool:
    """Of an owner's pages with one text, the first has the products. Returns whether any move.

    They do when that page goes, or when a marketplace's sellers become known.
    """
    if not (copies := all_copies(transaction.session)):
        return False
    holders = set(transaction.products.pages())
    losing = [it.key for it in copies if it.lead != it.key and it.key in holders]
    bare = [it.key for it in copies if it.lead == it.key not in holders and it.original in holders]
    gaining = [page.id for page in transaction.pages.get(bare) if has_products(page)]
    for key in losing + gaining:
        transaction.pages.revise(key)
    return bool(losing or gaining)


def _own_text(copy: Page, original: Page, template: Set[int]) -> OwnText:
    """What the original shows, and whatever else is part of neither site's template."""
    blocks = unpack(copy.body.blocks)
    known = {block.text for block in own_blocks(unpack(original.body.blocks))}
    added = {block.text for block in own_blocks(blocks)} - known
    wanted = {block.text for block in original.blocks}
    wanted.update(text for text in added if key_of(text) not in template)
    texts = [block.text for block in blocks]
    shown = bytes(text in wanted for text in texts)
    is_named_alike = (copy.title, copy.body.headline) == (original.title, original.body.headline)
    text = "\n".join(compress(texts, shown))
    return OwnText(original.own.heading * is_named_alike, text, shown if text else b"")
