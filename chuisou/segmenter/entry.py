"""The kernels that `Segmenter` calls: UTF-32 text in, offsets or separated words out.

The tables that are not None choose the method. Numba compiles each choice apart, so reverse
matching pays nothing for the others.
"""

from chuisou.dictionaries.characters import CODE_MASK
from chuisou.kernels import Ints, Kernel, as_ints, new_ints, step
from chuisou.segmenter.atoms import classify, gap_strengths
from chuisou.segmenter.correcting import corrected, restore_terms
from chuisou.segmenter.matching import forward_match, offsets_of, reverse_match, settle

SEPARATOR = "\0"


@step
def _cuts(text: Ints, codes: Ints, reverse: Ints, forward: Ints, model: Ints) -> Ints:
    gaps = gap_strengths(text, codes)
    if forward is not None:
        cuts = rival = forward_match(forward, codes, gaps)
    if reverse is not None:
        cuts = reverse_match(reverse, codes, gaps)
        if model is not None:
            weights, own_terms = model
            matched, cuts = cuts, corrected(weights, reverse, codes, gaps, cuts, rival)
            restore_terms(own_terms, codes, matched, cuts)
        elif forward is not None:
            settle(reverse, codes, cuts, rival)
    return cuts


@step
def word_offsets(text: Ints, codes: Ints, reverse: Ints, forward: Ints, model: Ints) -> Ints:
    return offsets_of(_cuts(text, codes, reverse, forward, model))


@Kernel
def offsets(data: bytes, characters: Ints, reverse: Ints, forward: Ints, model: Ints) -> Ints:
    text = as_ints(data)
    return word_offsets(text, classify(text, characters), reverse, forward, model)


@Kernel
def separated(
    data: bytes, folded: bool, characters: Ints, reverse: Ints, forward: Ints, model: Ints
) -> Ints:
    """The text with SEPARATOR between words: `str.split` is the quickest way to many strings."""
    text = as_ints(data)
    codes = classify(text, characters)
    cuts = _cuts(text, codes, reverse, forward, model)
    out, size = new_ints(2 * len(text)), 0
    for i in range(len(text)):
        out[size] = codes[i] & CODE_MASK if folded else text[i]
        out[size + 1] = 0
        size += 1 + cuts[i + 1]
    return out[: size - 1]
