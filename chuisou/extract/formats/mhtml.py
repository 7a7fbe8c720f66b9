"""MHTML (RFC 2557): a page that was saved as one file, together with its pictures."""

import re
from email import message_from_bytes
from email.message import Message

from chuisou.extract.document import Document, NotReadable
from chuisou.extract.formats import reader_of
from chuisou.extract.formats.assembly import combine
from chuisou.extract.formats.registry import HTML
from chuisou.messages import english
from chuisou.reasons import Reason

_FRAMESET = re.compile(rb"<frameset\b", re.IGNORECASE)


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    def document(part: Message) -> Document:
        charset = part.get_content_charset()
        label = f"text/html; charset={charset}" if charset else "text/html"
        page: Document = reader_of(HTML).read(_content(part), url, label, directives)
        return page

    # RFC 2045 lets a line gain spaces in transport, which Python would take for content.
    lines = map(bytes.rstrip, body.removeprefix(b"\xef\xbb\xbf").lstrip().splitlines())
    message = message_from_bytes(b"\n".join(lines))
    pages = [part for part in message.walk() if part.get_content_type() in HTML.media_types]
    if not pages:
        raise NotReadable(Reason.UNREADABLE_FILE, english("mhtml_has_no_html"))
    start = message.get_param("start")
    root = next((page for page in pages if start and page["content-id"] == start), pages[0])
    frames = [page for page in pages if page is not root]
    if frames and _FRAMESET.search(_content(root)):  # As Excel saves its sheets.
        return combine([("", document(frame)) for frame in frames], url, document(root).title)
    return document(root)


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    return content
