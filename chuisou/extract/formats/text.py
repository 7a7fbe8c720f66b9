"""Plain text."""

import io

from chuisou.extract.document import Document, one_line, visible
from chuisou.extract.encoding import decode_page
from chuisou.extract.garbled import is_garbled
from chuisou.extract.imprint import text_imprint
from chuisou.files import as_text

_LONGEST_TITLE = 60


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    """A file has no label to say how it is encoded, and its first line serves as its title."""
    if url.startswith("file:"):
        text = visible(as_text(io.BytesIO(body)).read()).strip()
        title = one_line(text.partition("\n")[0].lstrip("# "), _LONGEST_TITLE)
        return Document(title, text, garbled=is_garbled(text))
    encoding, text = decode_page(body, content_type, url)
    text = visible(text).strip()
    return Document("", text, garbled=is_garbled(text, encoding), imprint=text_imprint(text, url))
