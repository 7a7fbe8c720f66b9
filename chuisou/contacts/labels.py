"""The labels in a folded line, and the details that they give."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from chuisou.contacts import details
from chuisou.contacts.details import EMAIL, PHONE
from chuisou.contacts.records import Detail

_LABEL = re.compile(
    r"(?P<phone>(?:电 ?话|tel) ?[/、&]? ?(?:传真|fax)|传真 ?[/、] ?电话|"
    r"(?:电 ?话|手 ?机|[座总]机|[热专]线|固话)+|"
    r"(?<![a-z])(?:tel(?:ephone)?|phone|mob(?:ile)?|hotline)(?![a-z@]))|"
    r"(?P<email>(?:[邮信] ?箱|邮 ?件|电邮|(?<![a-z@#.])e?-?mail(?![a-z@#.]))(?:地址)?)|"
    r"(?P<address>[地厂] ?址|(?<![a-z])add(?:ress)?(?![a-z@]))|"
    r"(?P<unwanted>传 ?真(?:电话|[热专]线)?|(?<![a-z])fax|(?<![a-z@\d.])qq(?![.@邮])|"
    r"微信(?![同:]?号?\))号?(?= ?:))|"
    rf"(?P<bare_email>{EMAIL.pattern})|"
    r"(?P<bare_phone>(?<![\d-])(?:\(?\+86|1[3-9]\d[ -]?\d{4}|[48]00[ -]\d|\(?0\d{1,3}[) -]))"
)
_PHONE_GAP = re.compile(r"(?:号码?)?(?: ?\([^()\d]{1,10}\))?[\W_]{0,5}?(?:[一-鿿]{1,4}[ :]{0,2})?")
_NUMBERS = re.compile(r"(?:[\d ()+/,、;.x*:-]*[\dx*])?")
_ADDRESS = re.compile(r"[ :.】\]]*(?:[ -~]{8,}(?![一-鿿])|(?:[^ |]{1,4} ){0,3}[^ |]*)")
_AFTERWORD = re.compile(r" ?\(([^()]{1,20})\)")
_IS_CODE = re.compile(r"[a-z\d] ?:? ?$|[号信] ?: ?$")  # Before an order number or an account.


class Labelled(NamedTuple):
    """A label with its value, or a value that needs none."""

    start: int
    end: int
    detail: Detail | None
    """None for a fax number, a placeholder and the like."""
    is_bare_number: bool
    afterword: str
    """What follows a number or an e-mail address in brackets."""


def labelled_in(text: str, line: str) -> Iterator[Labelled]:
    at = 0
    while label := _LABEL.search(text, at):
        at = label.end()
        others = (it for it in _LABEL.finditer(text, at) if "bare" not in (it.lastgroup or ""))
        if value := _value(label, line, next((it.start() for it in others), len(text))):
            (detail, end), kind = value, label.lastgroup
            found = _AFTERWORD.match(text, end)
            at, afterword = (found.end(), found[1] * (kind != "address")) if found else (end, "")
            yield Labelled(label.start(), at, detail, kind == "bare_phone", afterword)


def _value(label: re.Match[str], line: str, limit: int) -> tuple[Detail | None, int] | None:
    """What a label gives, and where that ends. None if the word is no label."""
    kind, text = label.lastgroup or "", label.string
    start = label.start() if kind.startswith("bare") else label.end()
    if kind == "address":
        found = _ADDRESS.match(text, start, limit) if text[start : start + 1] in " :.】]" else None
        return (details.address(found[0]), found.end()) if found else None
    if kind.endswith("email"):
        if found := EMAIL.search(text, start, limit):
            return details.email(found, line), found.end()
        return (detail, limit) if (detail := details.disguised_email(text[start:limit])) else None
    found = PHONE.search(text, start, limit)
    if not found or not _PHONE_GAP.fullmatch(text, start, found.start()):
        return (None, end) if (end := _skip_numbers(text, start, limit)) > start else None
    is_code = kind == "bare_phone" and _IS_CODE.search(text[:start][-4:])
    detail = None if is_code or kind == "unwanted" else details.phone(found, line)
    is_annotated = _AFTERWORD.match(text, found.end())
    return detail, found.end() if is_annotated else _skip_numbers(text, found.end(), limit)


def _skip_numbers(text: str, start: int, limit: int) -> int:
    return found.end() if (found := _NUMBERS.match(text, start, limit)) else start
