"""Recognising text that was decoded under a false label, so that it is reported and not judged."""

import re
from functools import cache

_SAMPLE = 4000
_FOREIGN = re.compile("[^\0-\x7f\u3000-\u303f\uff00-\uffef]")
# Lost bytes, private use, and what Chinese looks like in a Western single-byte encoding.
_LOST, _WESTERN = "\ufffd\ue000-\uf8ff", "\xa1-\xffŒ-ƒˆ˜‚„†‡‰‹›€"
_DEBRIS = re.compile(f"[{_LOST}]|[{_WESTERN}]{{4,}}")
_SUSPECT = re.compile(f"[{_LOST}{_WESTERN}]")  # Five times as quick to rule out.
_LEAST_DEBRIS = 6
_HAN = re.compile("[\u4e00-\u9fff]")


@cache
def _everyday_characters() -> frozenset[str]:
    """The first levels of GB 2312 and Big5, which cover over 99% of running Chinese text."""
    levels = (("gb2312", range(0xB0, 0xD8), 0xA1), ("big5", range(0xA4, 0xC7), 0x40))
    return frozenset(
        bytes((lead, trail)).decode(codec, "ignore")
        for codec, leads, first_trail in levels
        for lead in leads
        for trail in range(first_trail, 0xFF)
    )


def is_garbled(text: str, encoding: str = "utf-8") -> bool:
    sample = text[:_SAMPLE]
    is_suspect = len(_SUSPECT.findall(sample)) >= _LEAST_DEBRIS
    debris = sum(map(len, _DEBRIS.findall(sample))) if is_suspect else 0
    if debris >= _LEAST_DEBRIS and debris > 0.5 * len(_FOREIGN.findall(sample)):
        return True
    if encoding.startswith("utf"):  # Other encodings make characters, rare ones, of any bytes.
        return False
    if sample.count("ㄛ") > 1 + sample.count("，"):  # GBK's comma, read as Big5.
        return True
    han = _HAN.findall(sample, 0, 400)
    everyday = sum(map(_everyday_characters().__contains__, han))
    return len(han) >= 12 and everyday < 0.65 * len(han)
