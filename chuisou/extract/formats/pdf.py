"""The text layer of a PDF."""

import re
from contextlib import closing, suppress

import pypdfium2

from chuisou.extract.document import NotReadable, one_line, visible

MOST_PAGES = 5000

_WRAP_WITHIN_CHINESE = re.compile("(?<=[^\n]{20}[一-鿿])\n(?=[一-鿿])")


def read_pdf(body: bytes) -> tuple[str, str]:
    """The title and the text."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            if len(document) > MOST_PAGES:
                raise NotReadable("too large", f"a PDF may have {MOST_PAGES:,} pages")
            title = ""
            with suppress(UnicodeDecodeError):
                title = document.get_metadata_value("Title")
            pages = [_page_text(page) for page in document]
    except pypdfium2.PdfiumError as error:
        raise NotReadable("unreadable PDF", str(error)) from error
    text = visible("\n".join(pages).replace("\r\n", "\n")).strip()
    return one_line(title), _WRAP_WITHIN_CHINESE.sub("", text)


def _page_text(page: pypdfium2.PdfPage) -> str:
    with closing(page), closing(page.get_textpage()) as layer:
        return str(layer.get_text_bounded())
