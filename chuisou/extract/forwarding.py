"""Where a page sends its reader on to: by a refresh, or by a script that needs no running."""

import re
from collections.abc import Iterator

_REFRESH = re.compile(r"""\s*+[\d.]++[\s;,]++(?:url\s*+=\s*+)?+["']?([^"']+)""", re.IGNORECASE)
_COMMENT = re.compile(r"(?ms)(?:^|(?<=[\s;{}]))(?://[^\n]*+|/\*.*?(?:\*/|\Z))")
# Quotes are escaped in the code that is handed to setTimeout as a string.
_TERM = (
    r"""\\?"(?:[^"\\\n]|\\[^"])*+\\?"|\\?'(?:[^'\\\n]|\\[^'])*+\\?'|[a-zA-Z_$][\w$]*+(?![.(\[])"""
)
_SUM = rf"((?:{_TERM})(?:\s*+\+\s*+(?:{_TERM})){{0,9}}+)(?!\s*+\+)"
_STEP = re.compile(
    r"(?<![\w$])(?:location(?:\.href)?\s*+=|(?:location\.(?:replace|assign)|navigate)\s*+\("
    rf"|(?P<variable>[a-zA-Z_$][\w$]*+)\s*+=)\s*+{_SUM}"
)
_TERMS = re.compile(_TERM)
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))")
_LONGEST_SCRIPT = 20_000
_LONGEST_VALUE = 2000


def refresh_target(value: str) -> str:
    """The address in a Refresh header or its <meta> tag, or ""."""
    return found[1] if (found := _REFRESH.match(value)) else ""


def script_targets(script: str) -> Iterator[str]:
    """What it gives to `location`, in any branch, as strings, sums of them or variables."""
    if "location" not in script and "navigate" not in script:
        return
    variables: dict[str, str | None] = {}
    for variable, terms in _STEP.findall(_COMMENT.sub("", script[:_LONGEST_SCRIPT])):
        parts = [_value(term, variables) for term in _TERMS.findall(terms)]
        value = None if None in parts else "".join(filter(None, parts))[: _LONGEST_VALUE + 1]
        if variable:
            variables[variable] = value
        elif value:
            yield value


def _value(term: str, variables: dict[str, str | None]) -> str | None:
    if term[-1] not in "\"'":
        return variables.get(term)
    return _ESCAPE.sub(_unescaped, term.lstrip("\\")[1:-1].rstrip("\\"))


def _unescaped(escape: re.Match[str]) -> str:
    return escape[3] or chr(int(escape[1] or escape[2], 16))
