"""The kernel that writes out a text's index terms, with spaces between."""

from chuisou.dictionaries.characters import CODE_MASK, DIGIT, KIND_SHIFT, LETTER, NUMERAL, SPACE
from chuisou.dictionaries.layers import entry_before, longest_under, word_cost
from chuisou.kernels import Ints, Kernel, as_ints, new_ints, step
from chuisou.segmenter.atoms import FIXED, classify, code_at, gap_strengths, kind_at
from chuisou.segmenter.matching import reverse_match

BREAK = "|"
"""The atom for punctuation, which a phrase must not run across unnoticed."""
LONGEST_TERM = 100
LONGEST_OVERLAP = 4

_ROOM_FOR_OVERLAPS = sum(range(3, LONGEST_OVERLAP + 2))  # One of each length, with its space.

_BREAK, _BLANK, _DOT, _ZERO, _X, _LINE = map(ord, f"{BREAK} .0x\n")
_TIMES = tuple(map(ord, "×*"))
_SOFT = tuple(map(ord, " -/_#"))  # These part atoms, but next to letters and digits end no phrase.
_JOINTS = tuple(map(ord, "-/_"))
_GLUED, _JOINED, _APART, _BROKEN = range(4)


@step
def _is_digit_near(codes: Ints, i: int, side: int) -> bool:
    return kind_at(codes, i + side * (1 + (code_at(codes, i + side) == _BLANK))) == DIGIT


@step
def _is_times(codes: Ints, i: int) -> bool:
    is_sign = code_at(codes, i) in _TIMES
    return is_sign and _is_digit_near(codes, i, -1) and _is_digit_near(codes, i, 1)


@step
def _run_end(codes: Ints, i: int, kind: int) -> int:
    while kind_at(codes, i) == kind:
        i += 1
    return i


@step
def _link(codes: Ints, start: int, end: int) -> int:
    """What the signs between two atoms make of them."""
    if start == end:
        return _GLUED
    left, right = kind_at(codes, start - 1), kind_at(codes, end)
    if left <= NUMERAL and right <= NUMERAL:
        return _BROKEN
    for i in range(start, end):
        if code_at(codes, i) not in _SOFT:
            return _BROKEN
    sign = code_at(codes, start)
    is_joint = sign in _JOINTS or (sign == _BLANK and left == LETTER and right == DIGIT)
    return _JOINED if is_joint and end - start == 1 else _APART


@step
def _copy(codes: Ints, start: int, end: int, out: Ints, size: int) -> int:
    for i in range(start, min(end, start + LONGEST_TERM)):
        out[size] = codes[i] & CODE_MASK
        size += 1
    return size


@step
def _atoms_and_codes(codes: Ints) -> tuple[Ints, Ints]:
    """Codes are runs of several Latin atoms, one a line, with a space at each joint."""
    atoms, size = new_ints(2 * len(codes) + 1), 0
    runs, runs_size, run_start, run_atoms = new_ints(2 * len(codes) + 1), 0, 0, 0
    i = last_end = 0
    while i < len(codes):
        kind, end = codes[i] >> KIND_SHIFT, i + 1
        if kind > DIGIT and not _is_times(codes, i):
            i += 1
            continue
        link = _link(codes, last_end, i) if size else _APART
        if link == _BROKEN:
            atoms[size], atoms[size + 1] = _BREAK, _BLANK
            size += 2
        if run_atoms and (kind <= NUMERAL or link > _JOINED):
            runs[runs_size] = _LINE
            runs_size = run_start = runs_size + 1 if run_atoms > 1 else run_start
            run_atoms = 0
        if LETTER <= kind <= DIGIT:
            end = _run_end(codes, i, kind)
        last_end = end
        if kind == DIGIT and code_at(codes, end) == _DOT and kind_at(codes, end + 1) == DIGIT:
            last_end = end = _run_end(codes, end + 1, DIGIT)
            while code_at(codes, end - 1) == _ZERO:  # 4.0kW is 4kW.
                end -= 1
            end -= code_at(codes, end - 1) == _DOT
        start, size = size, _copy(codes, i, end, atoms, size)
        if kind > DIGIT:
            atoms[start] = _X
        if kind > NUMERAL:
            runs[runs_size] = _BLANK
            runs_size += run_atoms > 0 and link == _JOINED
            runs_size = _copy(atoms, start, size, runs, runs_size)
            run_atoms += 1
        atoms[size] = _BLANK
        size += 1
        i = last_end
    return atoms[:size], runs[: runs_size if run_atoms > 1 else run_start]


@step
def _words_ending(codes: Ints, vocabulary: Ints, start: int, end: int) -> int:
    """A bit for the length of each word that ends at `end` and starts at `start` or later."""
    entry, length = vocabulary[codes[end - 1] & CODE_MASK], 1
    lengths = 0
    while codes[end - length] >> KIND_SHIFT != SPACE:
        if word_cost(entry) != 0:
            lengths |= 1 << length - 1
        if length >= longest_under(entry) or end - length == start:
            break
        length += 1
        entry = entry_before(vocabulary, entry, codes[end - length] & CODE_MASK)
    return lengths


@step
def _words(
    text: Ints, codes: Ints, layers: Ints, vocabulary: Ints, shortest: int
) -> tuple[Ints, Ints]:
    """Those of the vocabulary within each matched word, and the short ones that overlap two.

    数控车床 has 车床, and 手机床头 has 机床 only as an overlap.
    """
    gaps = gap_strengths(text, codes)
    cuts = reverse_match(layers, codes, gaps)
    words, size, start = new_ints(8 * len(codes) + 2 * LONGEST_TERM), 0, 0
    overlaps, overlaps_size = new_ints(_ROOM_FOR_OVERLAPS * len(codes)), 0
    for end in range(1, len(cuts)):
        reach = max(min(start, end - LONGEST_OVERLAP), 0)
        lengths, length = _words_ending(codes, vocabulary, reach, end) >> shortest - 1, shortest
        while lengths:
            if lengths & 1:
                first = end - length
                is_within = first >= start and gaps[first] != FIXED and gaps[end] != FIXED
                if is_within and size + length < len(words):
                    size = _copy(codes, first, end, words, size) + 1
                    words[size - 1] = _BLANK
                elif 1 < length <= LONGEST_OVERLAP:
                    overlaps_size = _copy(codes, first, end, overlaps, overlaps_size) + 1
                    overlaps[overlaps_size - 1] = _BLANK
            lengths >>= 1
            length += 1
        if cuts[end]:
            start = end
    return words[:size], overlaps[:overlaps_size]


@Kernel
def write_terms(
    data: bytes, characters: Ints, layers: Ints, vocabulary: Ints, shortest: int
) -> tuple[Ints, Ints, Ints, Ints]:
    """Atoms, codes, the words of at least `shortest` characters (none if that is 0), overlaps."""
    text = as_ints(data)
    codes = classify(text, characters)
    atoms, runs = _atoms_and_codes(codes)
    if not shortest:
        return atoms, runs, atoms[:0], atoms[:0]
    words, overlaps = _words(text, codes, layers, vocabulary, shortest)
    return atoms, runs, words, overlaps
