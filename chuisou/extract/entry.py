"""One page of a file that is being added."""

from typing import NamedTuple

from chuisou.extract.document import Document, NotReadable
from chuisou.extract.response import Response

UNREAD = NotReadable("unread")
"""Stands for an entry's document until its response has been read, perhaps on another core."""


class Origin(NamedTuple):
    """The file that is being read."""

    url: str
    name: str
    """As a person would look for it."""
    time: float


class Entry(NamedTuple):
    url: str
    document: Document | NotReadable
    place: str
    """The file, and the line or record in it, as a person would look for it."""
    response: Response | None = None
    """None if there is nothing to archive."""
    fragment: str = ""
    """What names that line or record after the file's URL, such as `#line=3`."""
    label: str = ""
    group: str = ""
    """These two are the fields of a JSON line."""
    is_dated: bool = False
    """Its response has the time of a visit, and not that of this run."""
    is_setback: bool = False
    """An exported archive says that the page kept its earlier text despite this response."""
    is_gone: bool = False
    """It says that the page was gone after this response."""
    is_of_unknown_kind: bool = False

    @property
    def is_unread(self) -> bool:
        return self.document is UNREAD

    def read_as(self, document: Document | NotReadable) -> "Entry":
        # A folder also holds photographs, programs and keys, which have no place in an archive.
        is_stray = self.is_of_unknown_kind and isinstance(document, NotReadable)
        return self._replace(document=document, response=None if is_stray else self.response)
