"""The built-in word lists, and users' lists in jieba's format or one word a line."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path

from chuisou.dictionaries.cache import cached
from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.glossary import glossary
from chuisou.dictionaries.layers import LONGEST_WORD
from chuisou.files import line_error, numbered_lines
from chuisou.messages import Message

DEFAULT_COUNT = 1000
"""What a term without a count weighs against general words, whose counts are out of 60 million."""

STANDARDS_BODIES = ("gb", "jb", "hg", "gjb", "iso", "iec", "din", "en", "jis", "api", "sae", "aisi")

_PACKAGE = Path(__file__).parent
_LONGEST_LINE = 500
_GAP = r"(?:[\s,;，]|(?<!\d)[:：])+"  # The colon of 1:10 parts nothing.
_NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)(?:[eE][-+]\d\d?)?"
_ENTRY = re.compile(
    rf"(?P<untagged>(?P<word>.+?)(?:{_GAP}(?P<number>{_NUMBER}))?)(?:[\s,;，]+(?P<tag>[a-z]+))?"
)
_USUAL_TAG = re.compile("[a-z]|n[rstxz]|vn|eng")
_QUOTED_CELL = re.compile(r'(?<![^\t,;])"([^"]+)"(?![^\t,;])')
_STANDARD = re.compile(rf"(?:[a-z]+/t |(?:{'|'.join(STANDARDS_BODIES)}) \d\d)[\d.]*")
# Published stop lists hold such entries as 、 and ，也.
_SEVERAL_WORDS = r"[\t,;].*\w|\w.*[，、；].*\w|[一-鿿]\s+\S"  # Too slow to compile on import.

_WORD_TITLE = (
    "词|[单名]词|词[语汇条组]|(?:关键|停用|主题)词|术语|名称|(?:key|stop[ _]?)?words?|terms?"
)
_OTHER_TITLE = "词频|频[率数次]|次数|数量|权重|词性|freq(?:uency)?|count|weight|idf|tag|pos"
_HEADER = re.compile(rf'"?(?:{_WORD_TITLE})(?:[\s,;"]+(?:{_OTHER_TITLE}))+[\s,;"]*')
_SHEET_ROW = re.compile(rf'"?sep=.?[\s,;"]*|{_HEADER.pattern}')
# Elsewhere than in a spreadsheet's file, these may be words.
_LONE_TITLE = re.compile(rf'"?(?:{_WORD_TITLE})[,;"]*')
_NO_ENTRY = re.compile(r"[,;]+[,;-]|,|(?:合计|总计|total)[\t,;]+[\d.]+[,;]*")
_DEEPEST_HEADER = 5


def _built_in(name: str) -> frozenset[str]:
    lines = (_PACKAGE / name).read_text(encoding="utf-8").splitlines()
    return frozenset(fold(line) for line in lines if line and not line.startswith("#"))


@cache
def domain_terms() -> frozenset[str]:
    """The words among the glossary's names, folded: no phrases, English or ambiguous names."""

    def build() -> bytes:
        names = (name for kind in glossary() for name in kind.names if not name.is_ambiguous)
        words = (name.text for name in names if name.is_used_in_chinese and len(name.words) == 1)
        return fold("\n".join(word for word in words if len(word) > 1)).encode()

    return frozenset(str(cached("terms", b"", build), "utf-8").split("\n"))


@cache
def stop_words() -> frozenset[str]:
    return _built_in("stopwords.txt")


@cache
def subjectless_words() -> frozenset[str]:
    """What a topic ignores: stop words, and the words that any site has."""
    return stop_words() | _built_in("pagewords.txt")


def checked_word(word: str, path: Path, number: int) -> str:
    """The folded form of a word from a user's file."""
    if len(word) > LONGEST_WORD:
        raise line_error(path, number, Message("word_is_too_long", n=LONGEST_WORD))
    if re.search(_SEVERAL_WORDS, word):
        problem = Message("line_is_not_one_word", word=word)
        raise line_error(path, number, problem)
    return fold(word)


def entry_lines(path: Path) -> Iterator[tuple[int, str]]:
    """A list's numbered lines, without the rows that a spreadsheet adds."""
    is_sheet = path.suffix.lower() in (".csv", ".tsv")
    rows = numbered_lines(path)
    top = list(islice(rows, _DEEPEST_HEADER))
    if is_sheet:  # What stands above the column titles is the sheet's own title.
        headers = (at for at, (_, line) in enumerate(top) if _HEADER.fullmatch(fold(line)))
        top = top[next(headers, 0) :]
    rows = (row for row in chain(top, rows) if not _SHEET_ROW.fullmatch(fold(row[1])))
    for place, (number, line) in enumerate(rows):
        is_title = place == 0 and _LONE_TITLE.fullmatch(fold(line))
        if not (is_sheet and (is_title or _NO_ENTRY.fullmatch(fold(line)))):
            yield number, line


def read_words(paths: Iterable[Path]) -> dict[str, int]:
    """Folded words with their counts. A later entry wins and, as in jieba, 0 removes a word."""
    words = {}
    for path in paths:
        for number, line in entry_lines(path):
            word, count = split_number(line)
            if count is not None and (count < 0 or not count.is_integer()):
                raise line_error(path, number, Message("word_count_is_invalid"))
            words[checked_word(word, path, number)] = DEFAULT_COUNT if count is None else int(count)
    return words


def split_number(line: str) -> tuple[str, float | None]:
    """Part `word [number] [tag]`, where a space, tab, comma or colon may stand between."""
    if len(line) > _LONGEST_LINE:
        return line, None
    line = _QUOTED_CELL.sub(r"\1", re.sub(r"\s+#.*", "", line)).rstrip(",;，、； \t") or line[0]
    entry = _ENTRY.fullmatch(line)
    # `轴承 n` and `CNC n` have a tag, and `ball nut` has none.
    if entry is None or (line.isascii() and not _USUAL_TAG.fullmatch(entry["tag"] or "n")):
        return line, None
    if entry["number"] is None or _STANDARD.fullmatch(fold(entry["untagged"])):
        return entry["untagged"], None
    return entry["word"], float(entry["number"])
