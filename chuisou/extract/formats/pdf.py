"""The text layer of a PDF."""

import re
from contextlib import closing, suppress

import pypdfium2

from chuisou.extract.document import Document, NotReadable, one_line, visible
from chuisou.extract.garbled import is_garbled
from chuisou.extract.imprint import text_imprint
from chuisou.reasons import Reason

MOST_PAGES = 5000

_WRAP_WITHIN_CHINESE = re.compile("(?<=[^\n]{20}[一-鿿])\n(?=[一-鿿])")


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            if len(document) > MOST_PAGES:
                raise NotReadable(Reason.TOO_LARGE, f"a PDF may have {MOST_PAGES:,} pages")
            title = ""
            with suppress(UnicodeDecodeError):
                title = document.get_metadata_value("Title")
            pages = [_page_text(page) for page in document]
    except pypdfium2.PdfiumError as error:
        raise NotReadable(Reason.UNREADABLE_PDF, str(error)) from error
    text = visible("\n".join(pages).replace("\r\n", "\n")).strip()
    text = _WRAP_WITHIN_CHINESE.sub("", text)
    return Document(
        one_line(title), text, garbled=is_garbled(text), imprint=text_imprint(text, url)
    )


def _page_text(page: pypdfium2.PdfPage) -> str:
    with closing(page), closing(page.get_textpage()) as layer:
        return str(layer.get_text_bounded())
