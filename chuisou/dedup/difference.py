"""How two samples differ: the Jaccard coefficient of their shingles, and the words themselves."""

from typing import NamedTuple

from chuisou.dedup.hashing import mix, new_tally, slot_of
from chuisou.dedup.sample import CHECK, END, NATURE, PASSING, START, WORD_INTS, Sample
from chuisou.dictionaries.characters import CODE_MASK
from chuisou.kernels import Ints, Kernel, as_ints, from_utf32, new_ints, step

_END_OF_WORD, _END_OF_LIST = 0, 1


class Difference(NamedTuple):
    """Folded words."""

    jaccard: float
    added: list[str]
    dropped: list[str]
    added_to_title: list[str]
    dropped_from_title: list[str]


@step
def _jaccard(ours: Ints, theirs: Ints) -> float:
    """Over shingles of two words; one word alone makes a shingle with nothing."""
    tally = new_tally((len(ours) + len(theirs)) // WORD_INTS)
    shared = either = 0
    for side, words in enumerate((ours, theirs)):
        previous = 0
        for at in range(0, len(words), WORD_INTS):
            slot = slot_of(tally, mix(previous, words[at + CHECK]))
            previous = words[at + CHECK]
            is_new, in_other = 1 - tally[slot + side], tally[slot + 1 - side]
            tally[slot + side] = 1
            shared += is_new & in_other
            either += is_new & (1 - in_other)
    return shared / max(either, 1)


@step
def _count(tally: Ints, words: Ints, side: int) -> None:
    for at in range(0, len(words), WORD_INTS):
        tally[slot_of(tally, words[at + CHECK]) + side] += words[at + NATURE] != PASSING


@step
def _spell_surplus(
    tally: Ints, words: Ints, codes: Ints, side: int, by_count: bool, out: Ints, size: int
) -> int:
    """Append the words that this side has and the other lacks, or has less often."""
    for at in range(0, len(words), WORD_INTS):
        slot = slot_of(tally, words[at + CHECK])
        here, there = tally[slot + side], tally[slot + 1 - side]
        if here > there and (by_count or there == 0) and not tally[slot + 2]:
            tally[slot + 2] = 1
            for i in range(words[at + START], words[at + END]):
                out[size] = max(codes[i] & CODE_MASK, _END_OF_LIST + 1)
                size += 1
            out[size] = _END_OF_WORD
            size += 1
    out[size] = _END_OF_LIST
    return size + 1


@Kernel
def _differ(
    page: tuple[bytes, bytes, int], other: tuple[bytes, bytes, int], by_count: bool, least: float
) -> tuple[float, Ints]:
    codes, words, first = as_ints(page[0]), as_ints(page[1]), page[2]
    other_codes, other_words, other_first = as_ints(other[0]), as_ints(other[1]), other[2]
    jaccard = _jaccard(words[first:], other_words[other_first:])
    if jaccard < least:
        return jaccard, new_ints(0)
    out, size = new_ints(4 * (len(codes) + len(other_codes))), 0
    for ours, theirs, counting in (
        (words, other_words, by_count),
        (words[:first], other_words[:other_first], False),
    ):
        tally = new_tally((len(ours) + len(theirs)) // WORD_INTS)
        _count(tally, ours, 0)
        _count(tally, theirs, 1)
        size = _spell_surplus(tally, ours, codes, 0, counting, out, size)
        size = _spell_surplus(tally, theirs, other_codes, 1, counting, out, size)
    return jaccard, out[: size - 1]


def difference(page: Sample, other: Sample, *, by_count: bool, least: float) -> Difference:
    """The words are listed only if the Jaccard coefficient reaches `least`."""
    jaccard, spelled = _differ.sized(len(page.text) + len(other.text))(
        (page.codes, page.words, page.first),
        (other.codes, other.words, other.first),
        by_count,
        float(least),
    )
    if jaccard < least:
        return Difference(jaccard, [], [], [], [])
    lists = from_utf32(spelled).split(chr(_END_OF_LIST))
    return Difference(jaccard, *[words.split(chr(_END_OF_WORD))[:-1] for words in lists])
