"""What was fetched or added, as it came. The archive keeps these, and the rest is derived."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

Headers: TypeAlias = Mapping[str, list[str]]
"""By lower-case name."""

NO_STATUS = 0
"""The status of a file or record, which came by no HTTP."""
RENDERED = "chuisou-rendered"
"""A header that marks a body as the document that a browser made of the response."""

_LISTED = re.compile(r'(?:[^",]++|"(?:[^"\\]++|\\.)*+"?)++')
_MEDIA_TYPE = re.compile(r"\s*+([\w.+-]++/[\w.+-]++)")
_CHARSET = re.compile(r"""[;\s]charset\s*+=[\s"']*+([\w.:-]++)""", re.IGNORECASE)
_UNKNOWN_TYPES = ("unknown/unknown", "application/unknown")


class Response(NamedTuple):
    """An HTTP response, or the bytes of a file or record with their media type as a header."""

    url: str
    time: float
    """In seconds since 1970."""
    status: int
    headers: Headers
    body: bytes
    """Without any transfer or content encoding."""
    source: str = ""
    """The URL of the file that it was added from. Empty if it was crawled."""

    @property
    def is_success(self) -> bool:
        return self.status == NO_STATUS or 200 <= self.status < 300

    def header(self, name: str) -> str:
        return self.headers.get(name, [""])[0]

    @property
    def content_type(self) -> str:
        """The last media type stated, with its charset, as the Fetch Standard finds them."""
        media_type = charset = ""
        for value in _LISTED.findall(",".join(self.headers.get("content-type", ()))):
            if found := _MEDIA_TYPE.match(value):
                if found[1].lower() != media_type:
                    media_type, charset = found[1].lower(), ""
                if named := _CHARSET.search(value):
                    charset = f"; charset={named[1]}"
        return ("" if media_type in _UNKNOWN_TYPES else media_type) + charset


def headers_of(pairs: Iterable[tuple[str, str]]) -> Headers:
    headers: dict[str, list[str]] = {}
    for name, value in pairs:
        headers.setdefault(name.lower(), []).append(value)
    return headers
