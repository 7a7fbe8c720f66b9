"""Which hosts and URLs one run may visit, and which links are never worth a fetch."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from chuisou.crawler.frontier.link_limits import LinkLimits
from chuisou.extract.formats.registry import has_unread_suffix
from chuisou.settings import CrawlSettings
from chuisou.store import QueuedLink
from chuisou.urls import belongs_to, host_of, hostname_of, site_of, typed_site

_MOST_FOLDERS = 16


def is_worth_queueing(url: str) -> bool:
    """Not a picture or download, nor a relative link that a site answers at any depth."""
    path = url.partition("?")[0]
    folders = path.split("/")[3:]
    if len(folders) > 2 and len(set(folders)) < len(folders):
        names = Counter(folder for folder in folders if not folder.isdigit())
        if max(names.values(), default=0) > 2:
            return False
    return len(folders) <= _MOST_FOLDERS and not (folders[-1] and has_unread_suffix(path))


class Scope:
    """The settings and seeds, where seeds redirect, and what other workers add or remove."""

    def __init__(
        self, settings: CrawlSettings, removed_sites: Iterable[str], starts: Iterable[QueuedLink]
    ) -> None:
        self._settings = settings
        self._removed = set(map(typed_site, removed_sites))
        self._sites = set(map(typed_site, settings.sites))
        self._seed_sites: set[str] = set()
        self.limits = LinkLimits.of(settings)
        self._headers = {typed_site(site): each for site, each in settings.headers.items()}
        self._seed_schemes: defaultdict[str, set[str]] = defaultdict(set)
        self.seed_hostnames: set[str] = set()
        self.trusted_hosts: set[str] = set()
        """The user named these, so they may be private. Where a seed redirects to may not."""
        self.add_starts(starts)

    def add_starts(self, starts: Iterable[QueuedLink]) -> None:
        """Seeds, and the addresses that they redirect to."""
        for link in starts:
            self.add_site(link.host)
            if link.parent is None:
                self.seed_hostnames.add(hostname_of(link.host))
                self.trusted_hosts.add(link.host)
                self._seed_schemes[site_of(link.host)].add(link.url.partition(":")[0])

    def headers_for(self, url: str) -> dict[str, str]:
        """They may hold a login, so a site that was given as https never gets them in the clear."""
        site = site_of(host_of(url))
        is_downgrade = url.startswith("http:") and self._seed_schemes.get(site) == {"https"}
        return {} if is_downgrade else dict(self._headers.get(site, {}))

    def is_other_port(self, host: str) -> bool:
        """Of a seed's machine, and not trusted so far."""
        return host not in self.trusted_hosts and hostname_of(host) in self.seed_hostnames

    def note_reference(self, page: str, url: str) -> None:
        """Only a machine's own pages may lead to its other ports, where anything may listen."""
        host = host_of(url)
        if self.is_other_port(host) and hostname_of(host) == hostname_of(host_of(page)):
            self.trusted_hosts.add(host)

    def add_site(self, host: str) -> None:
        self._seed_sites.add(site_of(host))

    def remove_sites(self, sites: Iterable[str]) -> None:
        self._removed.update(sites)

    def is_removed(self, host: str) -> bool:
        return bool(self._removed) and belongs_to(host, self._removed)

    def has_host(self, host: str) -> bool:
        if self.is_removed(host):
            return False
        if not (self._settings.same_site or self._sites):
            return True
        if belongs_to(host, self._sites):
            return True
        if ":" in host:  # Another port of a seed's machine is another site.
            return site_of(host) in self._seed_sites
        return belongs_to(host, self._seed_sites)

    def forbids(self, url: str) -> bool:
        """For what a page loads, which need not be in scope, but must not have been shut out."""
        return self.limits.excludes(url) or self.is_removed(host_of(url))
