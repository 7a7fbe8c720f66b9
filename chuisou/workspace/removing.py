"""What the names given to `remove` stand for. Nothing is erased unless each means one thing."""

import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field

from chuisou.crawler.frontier.shared_scope import removed_sites, set_removed_sites
from chuisou.errors import InputError
from chuisou.extract.document import visible
from chuisou.ingest.erasing import erase_pages, erase_sources
from chuisou.ingest.pipeline import Pipeline
from chuisou.messages import Message, joined
from chuisou.reasons import Reason
from chuisou.store import Transaction
from chuisou.store.rendering import Renderings
from chuisou.urls import (
    absolute,
    belongs_to,
    host_of,
    hostname_of,
    origin_of,
    page_name,
    split_domain,
    typed_file,
    typed_site,
)

_HOST_ALONE = re.compile(r"(?i)https?://[^/?#\\]+|[^/?#\\]+/?")
_NUMERIC_HOST = re.compile(r"\d+(?:\.\d+){3}|\[.*\]")


@dataclass(frozen=True)
class Target:
    """A page, a file or folder, or a site."""

    description: str
    pages: list[int]
    sources: set[str] = field(default_factory=set)
    site: str = ""
    hosts: list[str] = field(default_factory=list)


def find_target(transaction: Transaction, given: str) -> Target:
    name = visible(given).strip()
    if not name:
        raise InputError(Message("removal_needs_a_name"))
    stored = [*filter(None, [_page(transaction, name), _files(transaction, name)])]
    site = _site(transaction, name, must_have_pages=bool(stored))
    match [*stored, *filter(None, [site])]:
        case [target]:
            return target
        case []:
            raise InputError(Message("removal_finds_nothing", name=name))
        case several:
            raise InputError(
                Message(
                    "removal_is_ambiguous",
                    name=name,
                    meanings=joined("one_or_other", (it.description for it in several)),
                )
            )


def erase(transaction: Transaction, pipeline: Pipeline, target: Target) -> int:
    """Says how many pages it came to."""
    from_sources = erase_sources(transaction, pipeline, target.sources)
    erase_pages(transaction, target.pages, Reason.SITE_REMOVED if target.site else Reason.REMOVED)
    if target.site:  # For other workers, whose settings do not name it.
        set_removed_sites(transaction, [*removed_sites(transaction), target.site])
    transaction.frontier.requeue_hosts(target.hosts)  # In case it is ever let back in.
    Renderings(transaction.session).forget_hosts(target.hosts)
    transaction.archive.purge()
    transaction.pictures.purge()
    transaction.set_metadata("erased", uuid.uuid4().hex)
    return len({*target.pages, *from_sources})


def _page(transaction: Transaction, name: str) -> Target | None:
    if name.startswith("file:"):
        return None
    for url in _spellings(name):
        if page := transaction.pages.find(url):
            if url == f"{origin_of(url)}/":
                return Target(Message("target_home_page", url=url, host=host_of(url)), [page.id])
            return Target(Message("target_page", url=url), [page.id])
    return None


def _spellings(name: str) -> Iterator[str]:
    if _HOST_ALONE.fullmatch(name):  # A record's id, if anything but a site.
        yield name
        return
    for url in [name] if "://" in name else [name, f"https://{name}", f"http://{name}"]:
        yield from (page_name(url), page_name(absolute(url) or url))


def _files(transaction: Transaction, name: str) -> Target | None:
    url = typed_file(name)
    within = f"{url}#", f"{url.rstrip('/')}/"
    pages = [key for prefix in within for key in transaction.pages.named_from(prefix).values()]
    pages += (page.id for page in [transaction.pages.find(url)] if page)
    sources = {
        each for each in transaction.archive.sources() if each == url or each.startswith(within)
    }
    return (
        Target(Message("target_file_or_folder", name=name), pages, sources)
        if pages or sources
        else None
    )


def _site(transaction: Transaction, name: str, *, must_have_pages: bool) -> Target | None:
    """One with no pages can be named too, to keep it out."""
    if not _HOST_ALONE.fullmatch(name):
        return None
    try:
        site = typed_site(name)
    except InputError:
        return None
    hosts = [row.host for row in transaction.statistics.hosts() if belongs_to(row.host, [site])]
    if must_have_pages and not hosts:
        return None
    hostname = hostname_of(site)
    domain, suffix = split_domain(hostname)
    is_a_host = any(hostname_of(host).removeprefix("www.") == hostname for host in hosts)
    if not is_a_host and (not domain or (hosts and "." not in hostname)):
        raise InputError(Message("removal_of_shared_ending", site=site))
    if not (hosts or suffix or "://" in name or _NUMERIC_HOST.fullmatch(name.partition(":")[0])):
        return None  # More likely a mistyped file or id.
    return Target(
        Message("target_whole_site", site=site),
        transaction.pages.ids(hosts=hosts),
        site=site,
        hosts=hosts,
    )
