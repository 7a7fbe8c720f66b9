"""Taking their sites' templates out of the kept pages, when a run ends.

Verdicts rest on each page's text as it was read alone, so none depends on this.
"""

from chuisou.ingest.templates import Template
from chuisou.store import Status, Transaction

_EVIDENCE = (Status.KEPT, Status.OFF_TOPIC)  # A page's copies would make all of it look repeated.


def update_own_texts(transaction: Transaction) -> None:
    """For each site with a page that has changed since the last time, in this run or another."""
    pages, own_texts = transaction.pages, transaction.own_texts
    since = int(transaction.metadata("own texts") or 0)
    if since == pages.revision():
        return

    def learn(site: str) -> Template:
        is_wanted = own_texts.pages_of(site, [Status.KEPT])
        return Template(pages.get(is_wanted and own_texts.pages_of(site, _EVIDENCE)))

    templates = {site: learn(site) for site in own_texts.sites_changed(since)}
    others = set()
    for site, template in templates.items():
        if not site.startswith("file:"):  # Two folders may well hold one site.
            others.update(own_texts.set_template(site, template.lines()))
    for site in sorted({*templates, *others}):
        template, foreign = templates.get(site) or learn(site), own_texts.foreign_lines(site)
        for page in pages.get(own_texts.pages_of(site, [Status.KEPT])):
            pages.set_own_text(page, template.own_text(page, foreign))
    transaction.set_metadata("own texts", str(pages.revision()))
