"""Telling model numbers and the names of things from other text."""

import re
from functools import lru_cache

from chuisou.products.kinds import THING_ENDINGS, is_kind_of_product
from chuisou.products.quantities import find_phrases
from chuisou.products.units import clean

LONGEST_NAME = 60

_LATIN_RUN = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9ⅠⅡⅢⅣ#]|[-/.×*+ ](?=[A-Za-z0-9ⅠⅡⅢⅣ]))*")
_STANDARD = re.compile(
    r"(?i)(?:ISO|GB|JB|DIN|IP|DN|PN|IEC|EN|UL|RS)[ /T-]*\d.*|(?:19|20)\d\d|www\..*|[23]D"
)
_ABBREVIATIONS = frozenset(
    "CNC PLC LED LCD USB PVC UPVC CPVC PE PP PPR PU PET ABS PTFE HDPE OEM".split()
)
_ABOUT_THE_TABLE = re.compile(
    r"(?:的|[-—_ ])?(?:主要|基本|详细|相关)?"
    r"(?:技[术術]|性能|规格|規格|外形|产品|產品|选型|订购|经销商|出厂)*"
    r"(?:[参參][数數]|[规規]格|尺寸|指[标標]|[数數][据據]|"
    r"[价價]格|报价|介[绍紹]|概述|特[点點]|[简簡]介)+"
    r"(?:表|单|说明|如下)?\W*(?:[(（].*)?$"
)
_NUMBERING = re.compile(
    r"^\W*(?:[一二三四五六七八九十\d]{1,2}[、.．)）](?!\d)|\d(?:\.\d)+ |"
    r"供[应應])?\s*"
)
_NOT_A_NAME = re.compile(
    r"[。；;！!？?：:、]|产品(?:展示|中心)|如何|怎[么样]|什么"
    r"|(?:公司|集团|厂|(?<![工削铣攻])中心|条件|展示|列表|分类|邮件|邮箱|手机|热线)$"
)
_KEYWORDS = re.compile(r"(?:[一-鿿]{2,} +){4}")
_LONGEST_TERM = 8
_ENGLISH_TAIL = re.compile(r"\b(?:series|with|for)\b.*|\(.*|\S*\d\S*")
_AFTER_THE_NOUN = re.compile(r"[^一-鿿]*(?:(?<![一-鿿])型|系列|\(.*)?[^一-鿿]*$")


def looks_like_model(text: str) -> bool:
    """A code such as CK6140, ST-4 or 6204, with at most a few words beside it."""
    runs = _LATIN_RUN.findall(text)
    return (
        len(text) <= LONGEST_NAME
        and any(character.isdigit() or character in "-ⅠⅡⅢⅣ" for run in runs for character in run)
        and len(re.findall("[一-鿿]", text)) <= 6
    )


@lru_cache(maxsize=1 << 10)
def model_in(name: str) -> str:
    """The model number within a product's name, if it has one."""
    runs = [run for run in _LATIN_RUN.finditer(name) if not _is_measure(name, run)]
    models = [model for run in runs if (model := _trimmed(run[0]))]
    return min(models, key=_doubt, default="")


def _is_measure(name: str, run: re.Match[str]) -> bool:
    phrases = find_phrases(clean(name[run.start() : run.end() + 3]))
    is_whole = phrases and phrases[0].start == 0 and phrases[0].end >= len(run[0].partition(" ")[0])
    return bool(is_whole and phrases[0].has_unit and phrases[0].quantities)


def _trimmed(run: str) -> str:
    """Without the English words around it."""
    words = [word for word in run.split() if word.upper() not in _ABBREVIATIONS]
    codes = [i for i, word in enumerate(words) if re.search(r"\d|[A-Z]-[A-Z]", word)]
    if not codes:
        return next((word for word in words if word.isupper() and 1 < len(word) < 7), "")
    start = end = codes[0]
    if start and not re.match(r"[A-Za-z].*\d", words[start]):
        start -= 1
    while end + 1 < len(words) and re.fullmatch(r"[A-Z]{1,3}|\d[\dA-Z./-]*", words[end + 1]):
        end += 1
    model = " ".join(words[start : end + 1])
    is_too_short = model.replace(".", "").isdigit() and len(model) < 4
    return "" if is_too_short or _STANDARD.fullmatch(model) else model


def _doubt(model: str) -> tuple[bool, bool]:
    return not looks_like_model(model), model.isdigit()


@lru_cache(maxsize=1 << 12)
def name_in(line: str) -> str:
    """The product that a heading or caption names, if it names one: 三、冲床技术参数 names 冲床."""
    if len(line) > LONGEST_NAME:
        return ""
    name = _ABOUT_THE_TABLE.sub("", _NUMBERING.sub("", line)).strip(" ：:")
    name = re.split(r"[,，|｜]", name)[0].strip()
    first = name.partition(" ")[0]  # Others may be keywords.
    return name if names_a_thing(name) else first * (not first.isascii() and names_a_thing(first))


@lru_cache(maxsize=1 << 12)
def names_a_thing(text: str) -> bool:
    """It is a model number, or ends in a kind of product or in a word such as 机 or 泵."""
    if _NOT_A_NAME.search(text) or _KEYWORDS.search(text):
        return False
    return names_a_kind(text) or _noun_of(text).endswith(THING_ENDINGS)


@lru_cache(maxsize=1 << 12)
def names_a_kind(text: str) -> bool:
    """Surely so: by the glossary, or as a model number."""
    if noun := _noun_of(text):
        endings = [noun[-size:] for size in range(2, _LONGEST_TERM + 1)]
    else:
        words = re.findall("[a-z]{2,}", _ENGLISH_TAIL.sub("", text.lower()))
        endings = [" ".join(words[-size:]) for size in (1, 2, 3)]
    model = model_in(text)
    is_model = looks_like_model(model) and text.startswith(model) and len(text) <= len(model) + 4
    return any(map(is_kind_of_product, endings)) or (is_model and any(map(str.isalpha, model)))


def _noun_of(text: str) -> str:
    return _AFTER_THE_NOUN.sub("", clean(text).lower())
