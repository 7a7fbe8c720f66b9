"""A line of text as its reader sees it, whatever spacing its author or format gave it."""

import re

from chuisou.extract.document import visible
from chuisou.extract.radicals import AS_TYPED, LOOKALIKE

_HAN = "[\u3400-\u9fff]"
_WIDE = "[\u3001-\u303f\u3400-\u9fff\uff01-\uff5e]"
_WRAP = re.compile(rf"(?<={_WIDE})[ \t]*[\r\n][ \t\r\n]*(?={_WIDE})")
# Characters that stand alone, as in 型 号 or 高 压 泵. Between longer runs a space parts two words.
_LETTER_SPACING = re.compile(rf"(?<!{_HAN}){_HAN}(?: {_HAN}(?!{_HAN}))+")
_SPACED = re.compile(rf" {_HAN}(?!{_HAN})")
_TOLERANCE = re.compile(r"[+±] ?[\d.]+|[-−]? ?\d*\.\d+")
_EXPONENT = re.compile(r"[-−]?\d+")
_POWERS = {"2": "²", "3": "³"}  # Queries fold these two, so m3 finds m³.


def tidy(text: str) -> str:
    """One line. Chinese is written without spaces, so a wrap or letter spacing leaves none."""
    text = text.strip()
    if LOOKALIKE.search(text):
        text = text.translate(AS_TYPED)
    if " " not in text and text.isprintable():
        return text
    text = " ".join((_WRAP.sub("", text) if "\n" in text or "\r" in text else text).split())
    if not text.isprintable():
        text = " ".join(visible(text).split())
    if " " in text and _SPACED.search(text):
        text = _LETTER_SPACING.sub(lambda run: run[0].replace(" ", ""), text)
    return text


def scripts(before: str, raised: str, lowered: str) -> str:
    """Superscript and subscript text as it is typed in a line, to follow `before`.

    The results are 10^6, m³, CO2 and, for a tolerance, Φ25(+0.02/0).
    """
    raised, lowered = raised.strip(), lowered.strip()
    if raised and lowered:
        return f"({raised}/{lowered})"
    follows_number = before.rstrip()[-1:].isdecimal()
    if follows_number and _TOLERANCE.fullmatch(raised or lowered):
        return f"({raised or lowered})"
    if lowered or not _EXPONENT.fullmatch(raised):
        return f"({lowered})" if follows_number and lowered[:1].isdecimal() else raised or lowered
    return f"^{raised}" if follows_number else _POWERS.get(raised, f"^{raised}")
