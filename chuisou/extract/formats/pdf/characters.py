"""The characters that a PDF's author typed, where its fonts report others."""

import re

from chuisou.extract.radicals import AS_TYPED
from chuisou.extract.symbol_font import from_symbol_font

# Word sets these in Symbol and Wingdings, whose codes arrive in the Private Use Area.
_SYMBOLS = {code: from_symbol_font(chr(code)) for code in b"DFWfm\xa3\xb0\xb1\xb3\xb4"}
_SYMBOLS |= dict.fromkeys(b"\x6c\x6e\x75\xa7\xb7\xd8\xfc", "•")
_TYPED = {
    **AS_TYPED,
    **{0xF000 + code: sign for code, sign in _SYMBOLS.items()},
    # PDFium reports a hyphen at the end of a line as U+0002.
    **dict.fromkeys((0x02, 0xAD, 0x2010, 0x2011), "-"),
}
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_typed(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.translate(_TYPED)
