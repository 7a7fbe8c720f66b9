"""A line of text as its reader sees it, whatever spacing its author or format gave it."""

import re

from chuisou.extract.document import visible

_HAN = "[\u3400-\u9fff]"
_WIDE = "[\u3001-\u303f\u3400-\u9fff\uff01-\uff5e]"
_WRAP = re.compile(rf"(?<={_WIDE})[ \t]*[\r\n][ \t\r\n]*(?={_WIDE})")
# Characters that stand alone, as in 型 号 or 高 压 泵. Between longer runs a space parts two words.
_LETTER_SPACING = re.compile(rf"(?<!{_HAN}){_HAN}(?: {_HAN}(?!{_HAN}))+")
_SPACED = re.compile(rf" {_HAN}(?!{_HAN})")


def tidy(text: str) -> str:
    """One line. Chinese is written without spaces, so a wrap or letter spacing leaves none."""
    if "\n" in text or "\r" in text:
        text = _WRAP.sub("", text.strip())
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(visible(text).split())
    if " " in text and _SPACED.search(text):
        text = _LETTER_SPACING.sub(lambda run: run[0].replace(" ", ""), text)
    return text
