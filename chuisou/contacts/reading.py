"""What one line of an imprint states, whoever it is about.

Patterns match the folded line, and values are cut from the original at the same offsets.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from chuisou.contacts.places import province_of_address, province_of_licence
from chuisou.dictionaries.characters import fold
from chuisou.extract.imprint import LONGEST_LINE, SITE_NAME, STREET_ADDRESS

Kind = Literal["owner", "firm", "phone", "email", "address", "licence"]


class Claim(NamedTuple):
    kind: Kind
    key: str
    """The same for every spelling of the value."""
    value: str


class Line(NamedTuple):
    claims: tuple[Claim, ...] = ()
    is_notice: bool = False
    """A copyright or licence line, in which the site speaks for itself."""
    is_link: bool = False
    opens_aside: bool = False
    """What follows is a branch's, a dealer's or the web designer's."""
    names_portal: bool = False
    credit: str = ""
    """The part that thanks the web designer, folded."""


_NOTICE = re.compile(r"©|copyright|版权 ?[所归属]|icp ?[备证]")
_BORROWED = re.compile("本文|图片|转载|原作者|来源")
_CREDIT = re.compile(
    r"(?:(?<![^ |])[^ |©]{0,30} ?(?:提供技术支持|制作维护|设计制作|设计维护)(?! ?:)|"
    r"技术支持|技术支援|制作维护|网[站页](?:建设|设计|制作|维护)|(?:设计)?制作 ?:|建站|承建|"
    r"(?:powered|designed|design|supported|theme) by|友情链接|合作伙伴)"
    r".*?(?=©|copyright|版权所有|.icp|$)"
)
_BRANCH = re.compile("办事处|分公司|分厂|子公司|经销商|代理|服务站")
_FILLER = re.compile(
    r"(?:本网?站)?(?:所有)?(?:内容)?版权 ?(?:所有|[归属]于?)|copyright|all rights? reserved|\(c\)|"
    r"(?:19|20)\d\d年?|og:site_name|欢迎(?:您?来到|访问|光临)|联系我们|关于我们|"
    # Advertising that runs into the name: 买车床就到……有限公司.
    r"(?<![一-鿿])[一-鿿]{0,20}(?:[到找]|[首就请]选|认准|厂家)(?=[一-鿿()]{4,24}公司)"
)
_CHINESE_NAME = re.compile(
    r"(?<![一-鿿a-z])[一-鿿a-z][一-鿿a-z()]{1,28}?"
    r"(?:(?:有限|责任|股份|总)公司|(?:集团|公司|厂|研究[所院]|合作社)(?=所有|官网|[^一-鿿()]|$))"
)
_LATIN_NAME = re.compile(
    r"(?<![a-z.])[a-z][a-z&()-]*(?: [a-z&()-]+){0,7}?,? "
    r"(?:co\b[., ]*(?:ltd|limited)|ltd|limited|inc|corp|corporation)\b\.?"
)
_NOT_A_NAME = re.compile(
    "某|xx|^.{0,2}(?:公司|工厂)$|^(?:有限|股份|本|我|该|贵)|的|是|[您你]|公司名称|示例|演示|模板|"
    r"\b(?:your|example|company name)\b"
)
_NAME_LABEL = re.compile(r"(?:(?:公司|企业|单位)名称|主办单位) ?: ?")
_PORTAL = re.compile("[一-鿿](?<!官)(?<!公)(?<!本)(?:网|商城|平台|黄页)(?![一-鿿])|[一-鿿]网版权")
_LABEL = re.compile(
    r"(?P<phone>(?:电 ?话|tel) ?[/、&]? ?(?:传真|fax)|传真 ?[/、] ?电话|"
    r"电 ?话|手 ?机|[座总]机|[热专]线|"
    r"(?<![a-z])(?:tel(?:ephone)?|phone|mob(?:ile)?)(?![a-z@]))|"
    r"(?P<email>(?:[邮信] ?箱|邮 ?件|电邮|(?<![a-z@#.])e?-?mail(?![a-z@#.]))(?:地址)?)|"
    r"(?P<address>[地厂] ?址|(?<![a-z])add(?:ress)?(?![a-z@]))|"
    r"传 ?真(?:电话|[热专]线)?|(?<![a-z])fax|(?<![a-z@\d.])qq(?![.@邮])|"
    r"微信(?![同:]?号?\))|邮 ?编|网 ?址|备案|联系人"
)
_NOT_OURS = re.compile(
    "举报|投诉|监督|违法|不良信息|维权|纠纷|报警|[展参]会|会议|报名|招标|采购人|客户(?![服咨热])|"
    f"网站建设|下载|链接|原文|本文|项目|{_BRANCH.pattern}"
)
_PHONE = re.compile(
    r"(?<![\d-])(?:"
    r"(?:\(?(?:\+ ?|00)?86\)?[ .-]{0,2})?(?:1[3-9]\d(?:[ -]?\d){8}|[48]00(?:[ .-]?\d){7})|"
    r"(?:\(?(?:\+ ?|00)?(?:886|85[23]|86)\)?[ .-]{0,2}(?:\(0\))?\(?\d{1,4}|\(?0\d{1,3})"
    r"\)?[ .-]{0,3}\d{3,4}[ .-]?\d{3,4}|"
    r"\(?\+?85[23]\)?[ -]?\d{4}[ -]?\d{4}|[2-9]\d{2,3}[ -]?\d{4}"
    r")(?![\dx*])(?P<extension> ?(?:转|分机:?|ext\.?|#|-) ?\d{1,5}(?!\d))?"
)
_PHONE_GAP = re.compile(r"(?:号码?)?(?: ?\([^()\d]{1,10}\))?[\W_]{0,5}?(?:[一-鿿]{1,4}[ :]{0,2})?")
_FAKE_PHONE = re.compile(r"(\d)\1{6}|0{6}|1234567|13800138000")
_EMAIL = re.compile(r"(?<![a-z\d._+*-])[a-z\d][a-z\d._+-]*@(?:[a-z\d-]+\.)+[a-z]{2,10}(?![a-z\d])")
_DISGUISED_AT = re.compile(r" ?(?:#|\[at\]|\(at\)|@) ?")
_FAKE_EMAIL = re.compile(
    r"@(?:www\.|mail\.)?(?:example|(?:your|my)?(?:domain|site|company)|test|demo|sample)\.|xxx|"
    r"^(?:your|example|no-?reply|jubao|123456@)|\.(?:png|jpg|gif|webp|invalid|test|example)$"
)
_LICENCE = re.compile("([一-鿿]) ?icp ?[备证](?![ :]*(?:x|0{6}|8{6}|123456))")


@lru_cache(maxsize=8192)
def read_line(line: str) -> Line:
    line = line[: 2 * LONGEST_LINE].replace("︰", ":")
    whole = fold(line)
    text = _CREDIT.sub(_blank, whole)
    if text.startswith(("<tel:", "<mailto:")):
        is_ours = text == whole and not _NOT_OURS.search(text) and not re.search("传真|fax", text)
        start, end = text.index(":") + 1, text.find(">")
        found = _email(text[start:end], line[start:end]) or _phone(text, line, start, end)
        return Line((found,) if found and is_ours else (), is_link=True)
    is_notice = bool(_NOTICE.search(text)) and not _BORROWED.search(text)
    claims = [*_names(text, line, is_notice), *_details(text, line)]
    if (licence := _LICENCE.search(text)) and (province := province_of_licence(licence[1])):
        claims.append(Claim("licence", province, province))
    is_branch = not is_notice and bool(_BRANCH.search(text)) and not _LABEL.search(text)
    return Line(
        tuple(claims),
        is_notice,
        opens_aside=is_branch or (text != whole and not is_notice),
        names_portal=is_notice and bool(_PORTAL.search(text)),
        credit="".join(_CREDIT.findall(whole)) if text != whole else "",
    )


def _blank(found: re.Match[str]) -> str:
    return "|" * len(found[0])


@lru_cache(maxsize=8192)
def names_in(text: str) -> tuple[Claim, ...]:
    return tuple(_firms(_FILLER.sub(_blank, fold(text)), text, "firm"))


def _firms(text: str, line: str, kind: Kind) -> Iterator[Claim]:
    for pattern in (_CHINESE_NAME, _LATIN_NAME):
        for found in pattern.finditer(text):
            if not _NOT_A_NAME.search(found[0]):
                yield Claim(kind, re.sub(r"\W", "", found[0]), line[found.start() : found.end()])


def _names(text: str, line: str, is_notice: bool) -> Iterator[Claim]:
    """A firm that holds the copyright, is labelled, or leads the line; not one in an address."""
    is_owner = is_notice or text.startswith(SITE_NAME)
    if not is_owner and _BRANCH.search(text):
        return
    text = _FILLER.sub(_blank, text)
    if is_owner:
        text = re.sub(r"[地厂] ?址 ?: ?\S+", _blank, text)
        yield from _firms(text, line, "owner")
    else:
        start = label.end() if (label := _NAME_LABEL.search(text)) else 0
        for claim in _firms(text[start:], line[start:], "firm"):
            if line[start:].lstrip("【[ ").startswith(claim.value):
                yield claim


def _details(text: str, line: str) -> Iterator[Claim]:
    labels = list(_LABEL.finditer(text))
    starts = [label.start() for label in labels] + [len(text)]
    lead = text[: starts[0]]
    if not labels and re.fullmatch(r"\W*400-[\d-]+", text):
        yield from filter(None, [_phone(text, line, 0, len(text))])
    if not labels and re.match(STREET_ADDRESS, text) and (province := province_of_address(text)):
        yield Claim("address", _address_key(text), province)
    if not _NOT_OURS.search(lead):
        yield from filter(None, [_email(lead, line)])
    for label, end in zip(labels, starts[1:], strict=True):
        start, claim = label.end(), None
        # A sentence tells of someone; a label stands alone.
        is_ours = not _NOT_OURS.search(lead[-10:]) and "。" not in text[:start]
        lead = text[start:end]
        if not is_ours:
            continue
        if label.lastgroup == "phone":
            claim = _phone(text, line, start, end)
        elif label.lastgroup == "address":
            if province := province_of_address(lead):
                claim = Claim("address", _address_key(lead), province)
        elif label.lastgroup == "email":
            plain = _DISGUISED_AT.sub("@", lead, count=1)
            claim = _email(lead, line[start:end]) or _email(plain, plain)
        if claim:
            yield claim


def _address_key(text: str) -> str:
    """Not the province, or a directory's firms in one province would pass for a footer."""
    return re.sub(r"\W", "", text)


def _phone(text: str, line: str, start: int, end: int) -> Claim | None:
    found = _PHONE.search(text, start, end)
    if not found or not _PHONE_GAP.fullmatch(text, start, found.start()):
        return None
    digits = re.sub(r"\D", "", found[0].removesuffix(found["extension"] or ""))
    if _FAKE_PHONE.search(digits) or re.match(r" ?\((?:传真|fax)", text[found.end() :]):
        return None
    value = unicodedata.normalize("NFKC", line[found.start() : found.end()])
    value = re.sub("[‐‑‒–—―−]", "-", value if ")" in value else value.lstrip("("))
    return Claim("phone", digits[-8:], value)  # The same with or without +86 and an area code.


def _email(text: str, line: str) -> Claim | None:
    found = _EMAIL.search(text)
    if not found or _FAKE_EMAIL.search(found[0]):
        return None
    value = unicodedata.normalize("NFKC", line[found.start() : found.end()])
    return Claim("email", found[0], value)
