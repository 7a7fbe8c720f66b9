"""Words into rows, phrases and lines, with the spaces that their author typed and no others."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

from chuisou.extract.geometry.words import Word, is_wide
from chuisou.extract.tidying import scripts, tidy

# Gaps, in ems.
_LEAST_SPACE = 0.13
_LEAST_SPACE_IN_CHINESE = 0.4  # Word puts a quarter em between Chinese and Latin unasked.
_WIDEST_TRACKING = 0.55
_WIDEST_SPACE = 0.9
_WIDEST_TYPED_SPACE = 1.3
_WIDEST_INDENT = 3
_WIDEST_CHINESE_TRACKING = 2.1  # 型　　号 is spread to the width of four characters.

_LARGEST_SCRIPT = 0.86
_NEARBY_ROWS = 4
_LIST_MARKER = re.compile(r"[•·●○■□◆◇▪►▶➢★☆※♦*]|\(?\d\d?[.)、]")
_HYPHENATED = re.compile(r"[a-z]{2}-\n[a-z]{2}")

_left, _baseline = attrgetter("left"), attrgetter("baseline")


def rows_of(words: Iterable[Word]) -> list[list[Word]]:
    """Words that share a baseline, from the top down and from left to right."""
    rows: list[list[Word]] = []
    first = last = None
    for word in sorted(words, key=_baseline):
        if (
            first
            and last
            and word.baseline - last.baseline < 0.3 * min(word.size, last.size)
            and word.baseline - first.baseline < 0.5 * word.size
        ):
            rows[-1].append(word)
        else:
            rows.append([first := word])
        last = word
    for row in rows:
        row.sort(key=_left)
    return rows


def attach_scripts(words: list[Word]) -> list[Word]:
    """Each superscript and subscript becomes part of the word that it follows."""
    rows = rows_of(words)
    lefts = [[word.left for word in row] for row in rows]
    largest = [max(word.size for word in row) for row in rows]
    attached: dict[int, tuple[Word, list[Word]]] = {}
    taken = set()
    for number, row in enumerate(rows):
        nearby = range(max(number - _NEARBY_ROWS, 0), min(number + _NEARBY_ROWS + 1, len(rows)))
        near = [it for it in nearby if abs(rows[it][0].baseline - row[0].baseline) < largest[it]]
        limit = _LARGEST_SCRIPT * max(largest[it] for it in (number, *near))
        for word in (word for word in row if word.size < limit):
            for other in near:
                at = bisect_right(lefts[other], word.left - 0.3 * word.size) - 1
                if at < 0 or (base := rows[other][at]).order in taken:
                    continue
                found = attached.get(base.order, (base, []))[1]
                if _is_script(word, base, found[-1].right if found else base.right):
                    attached[base.order] = base, [*found, word]
                    taken.add(word.order)
                    break
    for base, found in sorted(attached.values(), key=lambda pair: pair[0].size):
        raised = "".join(word.text for word in found if word.baseline < base.baseline)
        lowered = "".join(word.text for word in found if word.baseline > base.baseline)
        base.text += scripts(base.text, raised, lowered)
        base.right = max(word.right for word in found)
    return [word for word in words if word.order not in taken]


def _is_script(word: Word, base: Word, end: float) -> bool:
    """`end` is where the base ends with the scripts that it already has."""
    rise = (base.baseline - word.baseline) / base.size
    return (
        0.35 < word.size / base.size < _LARGEST_SCRIPT
        and base.right - 0.3 * base.size < word.left < end + 0.3 * base.size
        and (0.15 < rise < 0.75 or -0.45 < rise < -0.07)
        and not is_wide(word.text[0])
    )


def phrases_of(words: Iterable[Word]) -> list[Word]:
    """The stretches of each row that no gap as wide as a gutter divides."""
    return [phrase for row in rows_of(words) for phrase in phrases_in(row)]


def phrases_in(row: Sequence[Word]) -> list[Word]:
    groups = [[row[0]]]
    for before, word in pairwise(row):
        if _is_chinese_pair(before, word):
            widest = _WIDEST_CHINESE_TRACKING + (len(word.text) > 1)
        elif len(groups[-1]) == 1 and _LIST_MARKER.fullmatch(before.text):
            widest = _WIDEST_INDENT
        elif (
            not 0 < word.order - before.order < 2 * len(before.text) + 10
        ):  # Drawn at another time.
            widest = _WIDEST_TRACKING
        else:
            widest = _WIDEST_TYPED_SPACE if word.follows_space else _WIDEST_SPACE
        if _gap(before, word) > widest:
            groups.append([])
        groups[-1].append(word)
    return list(map(line_of, groups))


def line_of(row: Sequence[Word]) -> Word:
    first = row[0]
    if len(row) == 1:
        return first
    text = first.text + "".join(_space(before, word) + word.text for before, word in pairwise(row))
    main, right = max(row, key=lambda word: len(word.text)), max(word.right for word in row)
    return Word(text, first.left, right, main.baseline, main.size, first.order)


def _is_chinese_pair(before: Word, word: Word) -> bool:
    last = word.text.rstrip(":：") or word.text
    return len(before.text) == 1 == len(last) and is_wide(before.text) and is_wide(last)


def _gap(before: Word, word: Word) -> float:
    return (word.left - before.right) / min(before.size, word.size)


def _space(before: Word, word: Word) -> str:
    gap = _gap(before, word)
    if gap < -1:  # One text lies over another.
        least = gap
    elif word.follows_space:
        least = 0.05
    elif _is_chinese_pair(before, word):
        least = _WIDEST_CHINESE_TRACKING + (len(word.text) > 1)
    elif len(before.text) == 1 == len(word.text):
        least = _WIDEST_TRACKING
    elif is_wide(before.text[-1]) or is_wide(word.text[0]):
        least = _LEAST_SPACE_IN_CHINESE
    else:
        least = _LEAST_SPACE
    return " " if gap >= least else ""


def ends_in_hyphen(text: str) -> bool:
    return text.endswith("-") and text[-2:-1].isalnum()


def unwrap(lines: Iterable[str]) -> str:
    """Lines as one. The hyphen of stain-less was the typesetter's, and that of YE4-180L was not."""
    parts: list[str] = []
    for line in filter(None, map(tidy, lines)):
        if parts and _HYPHENATED.fullmatch(f"{parts[-1][-3:]}\n{line[:2]}"):
            parts[-1] = parts[-1][:-1]
        elif parts and not (ends_in_hyphen(parts[-1]) or is_wide(parts[-1][-1]) & is_wide(line[0])):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)
