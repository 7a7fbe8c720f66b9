"""A page as duplicate detection sees it."""

from chuisou.dedup.simhash import fingerprint
from chuisou.kernels import utf32
from chuisou.urls import host_of, site_of

_PROSE_LINE = 30


def site_of_page(url: str) -> str:
    """Files count as one site. Records that have only an id belong to none."""
    return "files" if url.startswith("file:") else site_of(host_of(url))


class Sample:
    """A title and text with their fingerprint."""

    __slots__ = ("data", "fingerprint", "site", "text", "title", "weight")

    def __init__(self, title: str, text: str, site: str = "") -> None:
        self.title, self.text, self.site = title, text, site
        self.data = utf32(f"{title}\n{text}")
        self.fingerprint, self.weight = fingerprint(self.data, len(title))

    @property
    def is_prose(self) -> bool:
        """As against labels, lists and tables."""
        lengths = list(map(len, self.text.replace("\t", "\n").split("\n")))
        return 2 * sum(length for length in lengths if length >= _PROSE_LINE) > sum(lengths)
