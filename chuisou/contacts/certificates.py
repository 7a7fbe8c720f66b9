"""The certificates that a firm says it holds. The list is model-written."""

import re
from collections.abc import Iterator, Sequence

from chuisou.contacts.names import Name
from chuisou.dictionaries.characters import fold

_MARKS = "ce|ul|etl|csa|rohs|fcc|atex|iecex|asme|api|ccs|cqc|ccc|3c|gs|vde|tuv|eac|pse|kc|cnas|crcc"
_LICENCES = {
    "高新技术企业": "高新技术企业|高新企业",
    "专精特新": "专精特新",
    "特种设备许可证": "(?:特种设备|压力容器|压力管道元件)(?:设计|制造|生产){0,2}许可",
    "工业产品生产许可证": "工业产品生产许可证",
    "防爆合格证": "防爆(?:合格证|认证)",
    "煤安 MA": r"煤安(?:认证|证|标志)|矿用产品安全标志|(?<![a-z])ma ?(?:认证|标志)",
}
_CERTIFICATE = re.compile(
    r"(?P<standard>(?<![a-z])(?:iso ?/ ?ts|iso|iatf|ts|ohsas|gjb|as)[ /:-]?"
    r"(?P<number>900[012]|9100|1400[01]|45001|18001|16949|13485|22000|27001|50001|3834|17025)"
    r"(?!\d))|"
    rf"(?<![a-z\d])(?P<mark>{_MARKS})(?![a-z\d])"
    r"(?=[a-z\d :、,/和及与等\"“”()]{0,40}[一-鿿]{0,6}(?:认证|证书|认可|certif))|"
    + "|".join(f"(?P<licence{n}>{pattern})" for n, pattern in enumerate(_LICENCES.values()))
)
# The text is not folded until one of these is found.
_CUE = re.compile(
    "认[证可]|認[證可]|证书|證書|许可|許可|高新|专精|專精|合格[证證]|标志|標[誌志]|ertifi|ISO"
)
_SENTENCE_END = "。！？!?\n"
_LONGEST_SENTENCE = 400
_HOLDS = re.compile(
    "通过|获|取得|拥有|具[有备]|持有|[评定]为|被授予|是|系|"
    r"\b(?:passed|obtained|awarded|certified|holds?|ha(?:s|ve))\b"
)
_NOT_YET = re.compile(
    "正在|申[请报]|计划|争取|力争|筹备|准备|即将|[将拟]于?(?=[\\d通申在今明])|[未没无不](?:有|能|曾)?(?=[通获取具])|"
    "[须需应][要当]?(?=[通获取具有提持])|要求|如何|怎[么样]|什么|是否|哪些|是指|[代办]{2}|办理|[帮协]助|咨询|"
    r"撤销|取消|暂停|过期|\b(?:will|not|must|should|applying|how)\b"
)
_WE = re.compile(
    r"[本我](?:公司|司|厂|们)|(?<![一-鿿])(?:目前|现|\d+年)?(?:公司|企业|工厂|集团)|\b(?:we|our)\b"
)
_FIRM_ENDING = re.compile(r"(?:有限|责任|股份)公司|\b(?:ltd|gmbh|inc)\b")
_CERTIFIER = re.compile("认证|检[测验]|船级社")
_OTHERS = re.compile(
    "供[应货]商|[客用]户(?=[均都已也通获是])|合作(?:伙伴|方|工?厂)|该(?:公司|厂|企业|品牌)|[其他]们|对方|厂家(?=[均都已])|"
    r"投标|\b(?:suppliers?|partners?)\b"
)


def certificates_in(text: str, names: Sequence[Name], *, is_about_firm: bool) -> Iterator[str]:
    """Those whose sentence has the firm as its subject. A page about the firm may leave it out."""
    done = 0
    while cue := _CUE.search(text, done):
        window = max(cue.start() - _LONGEST_SENTENCE, done)
        start = max(window, *(text.rfind(each, window, cue.start()) + 1 for each in _SENTENCE_END))
        limit = min(cue.end() + _LONGEST_SENTENCE, len(text))
        done = min(
            (at for it in _SENTENCE_END if (at := text.find(it, cue.end(), limit)) >= 0),
            default=limit,
        )
        if text[done : done + 1] not in ("?", "？"):
            paragraph = max(start - _LONGEST_SENTENCE, text.rfind("\n", 0, start) + 1)
            yield from _stated(text[paragraph:done], start - paragraph, names, is_about_firm)


def _stated(original: str, start: int, names: Sequence[Name], is_about_firm: bool) -> Iterator[str]:
    """The sentence is at `start`. Its subject may be in an earlier one of its paragraph."""
    text = fold(original)
    for found in _CERTIFICATE.finditer(text, start):
        verbs = list(_HOLDS.finditer(text, start, found.start()))
        verb = verbs[-1].start() if verbs else found.start()
        clauses = text[max(text.rfind(",", 0, verb), start) : found.end()]
        clauses += text[found.end() :].partition(",")[0]
        is_caption = is_about_firm and len(text) <= 30 and not re.search("[,符按执遵]", text)
        is_held = verbs or is_caption or re.match(r".{0,12}\bcertified\b", text[found.end() :])
        if not is_held or _NOT_YET.search(clauses):
            continue
        subject = _is_own_subject(text[: found.start()], names)
        if is_about_firm if subject is None else subject:
            yield _standard_name(found)


def _is_own_subject(text: str, names: Sequence[Name]) -> bool | None:
    """By the party that is mentioned last. None if there is none."""
    parties = [(found.end(), True) for found in _WE.finditer(text)]
    parties += [(found.end() + 1, False) for found in _OTHERS.finditer(text)]
    parties += [(text.rfind(it.brand), True) for it in names if it.brand in text]
    for found in _FIRM_ENDING.finditer(text):
        name = re.sub(r"\W", "", text[max(found.start() - 30, 0) : found.end()])
        if not _CERTIFIER.search(name[-12:]):
            parties.append((found.end() + 1, any(name.endswith(own.key[2:]) for own in names)))
    return max(parties)[1] if parties else None


def _standard_name(found: re.Match[str]) -> str:
    if number := found["number"]:
        bodies = {"16949": "IATF", "18001": "OHSAS", "9100": "AS"}
        body = "GJB" if found[0].startswith("gjb") else bodies.get(number, "ISO")
        return f"{body} {number}"
    if mark := found["mark"]:
        return {"3c": "CCC", "rohs": "RoHS", "iecex": "IECEx", "tuv": "TÜV"}.get(mark, mark.upper())
    return next(name for n, name in enumerate(_LICENCES) if found[f"licence{n}"])
