"""What a page asks of robots, in its <meta> tags or its X-Robots-Tag headers."""

import re
from collections.abc import Iterable

ROBOT_NAME = "chuisou"

_ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)")


def robots_directives(values: Iterable[str]) -> set[str]:
    """The directives that are meant for every robot or for this one."""
    directives: set[str] = set()
    for value in map(str.lower, values):
        addressed = _ADDRESSED.fullmatch(value)
        if addressed is None or addressed[1] == ROBOT_NAME:
            directives.update(re.split(r"[\s,]+", addressed[2] if addressed else value))
    return directives | {"noindex", "nofollow"} if "none" in directives else directives
