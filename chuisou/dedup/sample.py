"""A page as duplicate detection sees it."""

from chuisou.dedup.simhash import fingerprints
from chuisou.kernels import utf32
from chuisou.urls import host_of, site_of

_PROSE_LINE = 30


def site_of_page(url: str) -> str:
    """Files count as one site. Records that have only an id belong to none."""
    return "files" if url.startswith("file:") else site_of(host_of(url))


class Sample:
    """A title and text with their fingerprint."""

    __slots__ = ("fingerprint", "heading", "site", "text", "title", "weight")

    def __init__(
        self,
        title: str,
        text: str,
        site: str = "",
        heading: str = "",
        simhash: tuple[bytes, int] | None = None,
    ) -> None:
        """`heading` is what the page is called, without its site's name.

        `simhash` is what `fingerprints` makes of the title and text, if that is known already.
        """
        self.title, self.text, self.site, self.heading = title, text, site, heading
        self.fingerprint, self.weight = simhash or fingerprints([(title, text)])[0]

    @property
    def data(self) -> bytes:
        return utf32(f"{self.title}\n{self.text}")

    @property
    def is_prose(self) -> bool:
        """As against labels, lists and tables."""
        lengths = list(map(len, self.text.replace("\t", "\n").split("\n")))
        return 2 * sum(length for length in lengths if length >= _PROSE_LINE) > sum(lengths)
