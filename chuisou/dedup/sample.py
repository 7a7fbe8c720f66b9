"""A page as duplicate detection sees it: hashed words and a fingerprint, made in one pass."""

from collections.abc import Sequence

from chuisou.dedup.hashing import HASH_MASK, hash_of, mix, new_tally, slot_of
from chuisou.dedup.simhash import BITS, FINGERPRINT_INTS, PARTS, add_feature, write_signs
from chuisou.dictionaries.characters import CODE_MASK, DIGIT, KIND_SHIFT, character_table
from chuisou.dictionaries.stack import Dictionary
from chuisou.kernels import Ints, Kernel, as_ints, new_ints, step, utf32
from chuisou.segmenter.atoms import classify, gap_strengths
from chuisou.segmenter.matching import offsets_of, reverse_match
from chuisou.urls import host_of, site_of

HASH, CHECK, START, END, NATURE = range(5)
WORD_INTS = 5
"""Each word is these five numbers in `Sample.words`.

CHECK is a second hash, by which words are compared. The look-up seeks out pages whose HASHes
agree, so among many products it would find the two whose model numbers collide.
"""
PLAIN, FIGURE, PASSING = range(3)
"""A FIGURE has a digit. A PASSING one, a visit count or a year, differs between copies."""

_COUNTERS = tuple(
    map(hash_of, "浏览 浏览量 点击 点击率 点击数 点击量 阅读 阅读量 人气 访问 访问量 次数".split())
)
_CALENDAR = tuple(map(hash_of, "年 年度 年底 年初".split()))
_PROSE_LINE = 30
_WORK_PER_CHARACTER = 3  # As against segmenting.


@step
def _find_words(codes: Ints, offsets: Ints) -> Ints:
    """Without spaces and punctuation."""
    words, size, start = new_ints(WORD_INTS * len(offsets)), 0, 0
    for end in offsets[1:]:
        value, check, kinds = 0, 1, 0
        for i in range(start, end):
            value = mix(value, codes[i] & CODE_MASK)
            check = mix(check, codes[i] & CODE_MASK)
            kinds |= 1 << (codes[i] >> KIND_SHIFT)
        words[size + HASH], words[size + START], words[size + END] = value, start, end
        words[size + CHECK], words[size + NATURE] = check, kinds >> DIGIT & FIGURE
        size += WORD_INTS * (kinds & (2 << DIGIT) - 1 != 0)
        start = end
    return words[:size]


@step
def _mark_passing(words: Ints) -> None:
    for at in range(WORD_INTS, len(words), WORD_INTS):
        if words[at + NATURE] == FIGURE and words[at - WORD_INTS + HASH] in _COUNTERS:
            words[at + NATURE] = PASSING
        if words[at - WORD_INTS + NATURE] == FIGURE and words[at + HASH] in _CALENDAR:
            words[at - WORD_INTS + NATURE] = PASSING


@step
def _fingerprint(words: Ints, first: int) -> Ints:
    """A word weighs by its length, a fair guide to rarity, and by the logarithm of its count."""
    sums, tally, figures = new_ints(BITS), new_tally(len(words) // WORD_INTS), 0
    for bit in range(BITS):
        sums[bit] = 0
    for at in range(0, len(words), WORD_INTS):
        slot = slot_of(tally, words[at + HASH])
        if words[at + NATURE] == FIGURE and not tally[slot + 1]:
            tally[slot + 1] = 1
            figures = (figures + words[at + HASH]) & HASH_MASK
        if at >= first:
            tally[slot] += 1
            if tally[slot] & tally[slot] - 1 == 0:  # The first, second, fourth, eighth...
                add_feature(sums, words[at + HASH], min(words[at + END] - words[at + START], 3))
    fingerprint = new_ints(FINGERPRINT_INTS)
    write_signs(sums, fingerprint)
    fingerprint[PARTS] = figures
    return fingerprint


@Kernel
def _read(
    data: bytes, title_length: int, characters: Ints, layers: Ints, offsets: Ints
) -> tuple[Ints, Ints, int, Ints]:
    text = as_ints(data)
    codes = classify(text, characters)
    if offsets is None:
        words = _find_words(
            codes, offsets_of(reverse_match(layers, codes, gap_strengths(text, codes)))
        )
    else:
        words = _find_words(codes, offsets)
    _mark_passing(words)
    first = 0
    while first < len(words) and words[first + START] < title_length:
        first += WORD_INTS
    return codes, words, first, _fingerprint(words, first)


def site_of_page(url: str) -> str:
    """Files count as one site. Records that have only an id belong to none."""
    return "files" if url.startswith("file:") else site_of(host_of(url))


class Sample:
    """Places count from the start of `title + "\\n" + text`."""

    __slots__ = ("codes", "fingerprint", "first", "site", "text", "title", "words")

    def __init__(
        self,
        title: str,
        text: str,
        dictionary: Dictionary,
        site: str = "",
        offsets: Sequence[int] | None = None,
    ) -> None:
        """`offsets` are the segmenter's, if the caller has them."""
        self.title, self.text, self.site = title, text, site
        read = _read.sized(_WORK_PER_CHARACTER * len(text))
        # `first` is where the words of the text start, after those of the title.
        codes, words, self.first, fingerprint = read(
            utf32(f"{title}\n{text}"),
            len(title),
            character_table(),
            dictionary.reverse_layers,
            offsets,
        )
        self.codes: bytes = codes.tobytes()
        self.words: bytes = words.tobytes()
        self.fingerprint: bytes = fingerprint.tobytes()

    def __len__(self) -> int:
        """The number of words in the text."""
        return int(len(as_ints(self.words)) - self.first) // WORD_INTS

    def column(self, which: int) -> Sequence[int]:
        """HASH, START or END of each word of the text."""
        values: list[int] = as_ints(self.words)[self.first + which :: WORD_INTS].tolist()
        return values

    @property
    def is_prose(self) -> bool:
        """As against labels, lists and tables."""
        lengths = list(map(len, self.text.replace("\t", "\n").split("\n")))
        return 2 * sum(length for length in lengths if length >= _PROSE_LINE) > sum(lengths)
