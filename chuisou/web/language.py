"""Which language a browser asks for."""

import re
from functools import lru_cache

from chuisou.messages import LANGUAGES

_PREFERENCE = re.compile(r"(?i)\s*(en|zh)(?:-[\w-]*)?\s*(?:;\s*q=([01](?:\.\d*)?))?\s*")


@lru_cache(maxsize=64)
def preferred(accept_language: str) -> str:
    matches = filter(None, map(_PREFERENCE.fullmatch, accept_language.split(",")))
    wanted = [(match[1].lower(), weight) for match in matches if (weight := float(match[2] or 1))]
    return max(wanted, key=lambda pair: pair[1], default=(LANGUAGES[0], 0))[0]
