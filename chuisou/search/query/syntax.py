"""Reading what people type. Whatever is not one of the few operators is text, never an error."""

import re
from contextlib import suppress
from typing import Literal, NamedTuple

from chuisou.dictionaries.characters import fold
from chuisou.errors import InputError
from chuisou.messages import Message
from chuisou.urls import typed_site

LONGEST_QUERY = 1000

# A minus before a small number or a measurement is its sign, and a " after a digit means inches.
# But -3吨 excludes, unless it ends a range.
_NEVER_NEGATIVE = r"(?<!\d -)\d+(?:\.\d+)?(?:[吨轴寸]|公斤|千瓦|(?:t|kg|kw)(?![a-z]))"
_MINUS = rf"(?<![^\s,;、])-(?=[^\s\d-]|\d{{3}}(?![℃°度%]|\.\d)|{_NEVER_NEGATIVE})"
_QUOTED = r'(?:(?<!\d)"|[“「『])(?P<quoted>[^"“”「」『』]+)["”」』]'
_SITE_AFTER_CHINESE = r"(?<=[\u3400-\u9fff])(?=site:[!-~])"  # Chinese is typed without spaces.
_AFTER_A_COMMA = r"(?<=[\u3400-\u9fff][,;、])-(?=[^\s\d-])"
_FIELD = rf"(?:(?<![^\s-])\(?|{_SITE_AFTER_CHINESE})(?P<field>site|title): ?"
_NEXT_PART = f"{_QUOTED.replace('?P<quoted>', '?:')}|{_SITE_AFTER_CHINESE}|{_AFTER_A_COMMA}"
_PLAIN = rf"(?P<plain>(?:(?!{_NEXT_PART})\S)+)"
_PART = re.compile(rf"(?P<minus>{_MINUS})?(?:{_FIELD})?(?:{_QUOTED}|{_PLAIN})")
_AROUND_A_SITE = "*.(),;、。"  # As in site:*.example.com, site:.cn and site:(example.com).


class Part(NamedTuple):
    text: str
    """Folded. For a site, its name."""
    start: int
    end: int
    field: Literal["", "title", "site"] = ""
    is_quoted: bool = False


class Parsed(NamedTuple):
    groups: list[list[Part]]
    """A page must have one part of each group."""
    excluded: list[Part]


def parse(query: str, *, is_whole: bool = True) -> Parsed:
    """Not `is_whole` if its conditions have been taken out."""
    if len(query) > LONGEST_QUERY:
        raise InputError(Message("query_exceeds_limit", longest=LONGEST_QUERY, length=len(query)))
    found = [
        (bool(match["minus"]) and query[match.start()] in "-－−", _part(match))
        for match in _PART.finditer(fold(query))
        if any(map(str.isalnum, match[0]))
    ]
    if is_whole and len(found) == 1 and not found[0][1].field:
        # With nothing to leave it out of, -132M or -质谱法 is copied text that starts at a dash.
        return Parsed([[found[0][1]]], [])
    parsed, is_alternative, is_negated = Parsed([], []), False, False
    for i, (is_excluded, part) in enumerate(found):
        is_infix = 0 < i < len(found) - 1 and not (part.is_quoted or part.field)
        operator = part.text if is_infix and query[part.start : part.end].isupper() else ""
        if is_excluded or is_negated:
            parsed.excluded.append(part)
            is_negated = is_alternative = False
        elif operator == "not":
            is_negated = True
        elif is_alternative:
            parsed.groups[-1].append(part)
            is_alternative = False
        elif operator == "or" and not (found[i - 1][0] or found[i + 1][0]):
            is_alternative = True
        elif operator != "and":  # A space says as much.
            parsed.groups.append([part])
    return parsed


def dashed_text(query: str) -> str:
    """If the query is one `-word` alone, the dash and the word's first letters. Otherwise empty.

    A page must have those too, or -二手 would find the very pages that it means to leave out.
    """
    if not query.lstrip().startswith(("-", "－", "−")):
        return ""
    is_alone = parse(query, is_whole=False).excluded and not parse(query).excluded
    found = re.match(r"-\W*\w+", fold(query).lstrip())
    return found[0] if found and is_alone else ""


def _part(match: re.Match[str]) -> Part:
    kind = "plain" if match["plain"] else "quoted"
    part = Part(match[kind], *match.span(kind), is_quoted=kind == "quoted")
    if match["field"] == "site":
        with suppress(InputError):
            return part._replace(text=typed_site(part.text.strip(_AROUND_A_SITE)), field="site")
        return Part(match.string[match.start("field") : part.end], match.start("field"), part.end)
    return part._replace(field="title") if match["field"] else part
