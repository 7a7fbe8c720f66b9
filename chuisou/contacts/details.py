"""Phone numbers, e-mail addresses, street addresses and licences, whoever they belong to.

Patterns match the folded line, and values are cut from the original at the same offsets.
"""

import re
import unicodedata

from chuisou.contacts.places import place_of_address, place_of_licence
from chuisou.contacts.records import Detail

PHONE = re.compile(
    r"(?<![\d-])(?:"
    r"(?:\(?(?:\+ ?|00)?86\)?[ .-]{0,2})?(?:1[3-9]\d(?:[ -]?\d){8}|[48]00(?:[ .-]?\d){7})|"
    r"(?:\(?(?:\+ ?|00)?(?:886|85[23]|86)\)?[ .-]{0,2}(?:\(0\))?\(?\d{1,4}|\(?0\d{1,3})"
    r"\)?[ .-]{0,3}\d{3,4}[ .-]?\d{3,4}|"
    r"\(?\+?85[23]\)?[ -]?\d{4}[ -]?\d{4}|[2-9]\d{2,3}[ -]?\d{4}"
    r")(?![\dx*])(?P<extension> ?(?:转|分机:?|ext\.?|#|-) ?\d{1,5}(?!\d))?"
)
EMAIL = re.compile(r"(?<![a-z\d._+*-])[a-z\d][a-z\d._+-]*@(?:[a-z\d-]+\.)+[a-z]{2,10}(?![a-z\d])")
LICENCE = re.compile(r"([一-鿿]) ?icp ?[备证][ :第]*(\d{6,})?")

_FAKE_PHONE = re.compile(r"(\d)\1{6}|0{6}|1234567|13800138000")
_DIALLING_PREFIX = re.compile(r"^0*(?:(?:886|86)(?=\d{8}))?0*")
_DISGUISED_AT = re.compile(r" ?(?:#|\[at\]|\(at\)|@) ?")
_FAKE_EMAIL = re.compile(
    r"@(?:www\.|mail\.)?(?:example|(?:your|my)?(?:domain|site|company)|test|demo|sample)\.|xxx|"
    r"^(?:your|example|no-?reply|jubao|123456@)|\.(?:png|jpg|gif|webp|invalid|test|example)$"
)
_FAKE_LICENCE = re.compile("0{6}|8{6}|123456")


def phone(found: re.Match[str], line: str) -> Detail | None:
    """None for a placeholder, here and below."""
    digits = re.sub(r"\D", "", found[0].removesuffix(found["extension"] or ""))
    if _FAKE_PHONE.search(digits):
        return None
    value = unicodedata.normalize("NFKC", line[found.start() : found.end()])
    value = re.sub("[‐‑‒–—―−]", "-", value if ")" in value else value.lstrip("("))
    return Detail("phone", _DIALLING_PREFIX.sub("", digits), value)


def email(found: re.Match[str], line: str) -> Detail | None:
    value = unicodedata.normalize("NFKC", line[found.start() : found.end()])
    return None if _FAKE_EMAIL.search(found[0]) else Detail("email", found[0], value)


def disguised_email(text: str) -> Detail | None:
    """Only a label tells that sales#maker.cn is one."""
    plain = _DISGUISED_AT.sub("@", text, count=1)
    return email(found, plain) if (found := EMAIL.search(plain)) else None


def address(text: str) -> Detail | None:
    place = place_of_address(text)
    return Detail("address", re.sub(r"\W", "", text), "", place) if place.province else None


def licence(found: re.Match[str]) -> Detail | None:
    """Its key is the holder's number, without the -2 that counts the holder's sites."""
    place = place_of_licence(found[1])
    if not (found[2] and place.province) or _FAKE_LICENCE.search(found[2]):
        return None
    return Detail("licence", found[1] + found[2], "", place)
