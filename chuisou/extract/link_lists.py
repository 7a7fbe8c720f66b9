"""Telling a sitemap or feed by its first bytes. One may be larger than a page."""

import re

from chuisou.extract.document import LARGEST_PAGE, NotReadable
from chuisou.messages import english
from chuisou.reasons import Reason

LARGEST_LIST = 50 * 2**20
"""In bytes, after decompression. The sitemap protocol sets it."""
SAMPLE = 64 * 1024
"""So many bytes are looked at."""

_ROOT = rb"(?:\w++:)?(?:urlset|sitemapindex|rss|feed|RDF)(?=[\s>])"
_PAGE_TAG = rb"(?i:!doctype html|html|head|body)[\s>]"
_PAGE = re.compile(b"<" + _PAGE_TAG)
_XML_LIST = re.compile(
    rb"(?s)(?:[^<\0]++|<!--.*?(?:-->|\Z)|<(?!%b|%b))*+<(%b)" % (_ROOT, _PAGE_TAG, _ROOT)
)
_ADDRESS = re.compile(rb"(?i)(?<!\S)https?://\S++(?P<spaced>(?: ++(?!https?://)\S++)++)?")


def xml_root(body: bytes) -> re.Match[bytes] | None:
    """Its group is the root's name. Anything but a web page may come first, as PHP's notices do."""
    return _XML_LIST.match(body, 0, SAMPLE)


def is_text_list(body: bytes) -> bool:
    """Nearly all of it is addresses. Some may hold a space, but not most: those would be notes."""
    if _PAGE.search(body, 0, SAMPLE):
        return False
    sample = body[:SAMPLE].removeprefix(b"\xef\xbb\xbf")
    found = list(_ADDRESS.finditer(sample))
    bare = [address[0] for address in found if not address["spaced"]]
    rest = b"".join(_ADDRESS.sub(b"", sample).split())
    return bool(bare) and 2 * len(bare) >= len(found) and 4 * len(rest) <= sum(map(len, bare))


def check_size(start: bytes, size: int) -> None:
    """Raises NotReadable if a body that starts so may not be as large."""
    if size <= LARGEST_PAGE:
        return
    if not (xml_root(start) or is_text_list(start)):
        raise NotReadable.too_large()
    if size > LARGEST_LIST:
        raise NotReadable(Reason.TOO_LARGE, english("sitemap_size_limit", mib=LARGEST_LIST >> 20))
