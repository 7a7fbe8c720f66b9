"""Learning a model from gold text, by logistic regression with AdaGrad."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from chuisou.dictionaries.characters import character_table
from chuisou.dictionaries.stack import Dictionary
from chuisou.kernels import Ints, Kernel, as_ints, new_ints, utf32
from chuisou.segmenter.atoms import classify, gap_strengths
from chuisou.segmenter.correcting import (
    FEATURES,
    MATCH_PRIOR,
    WEIGHT_UNIT,
    WEIGHTS,
    describe,
    find_features,
    is_open,
)
from chuisou.segmenter.matching import forward_match, reverse_match
from chuisou.segmenter.model import Model

_EPOCHS = 5
_RATE = 0.2


@Kernel
def _fit(
    data: bytes,
    truth: Ints,
    order: Ints,
    characters: Ints,
    layers: Ints,
    forward_layers: Ints,
    weights: Ints,
    squares: Ints,
) -> None:
    text = as_ints(data)
    codes = classify(text, characters)
    gaps = gap_strengths(text, codes)
    cuts = reverse_match(layers, codes, gaps)
    words, evidence = describe(
        layers, codes, gaps, cuts, forward_match(forward_layers, codes, gaps)
    )
    slots = new_ints(FEATURES)
    for _ in range(_EPOCHS):
        for i in order:
            if not is_open(codes, gaps, i):
                continue
            find_features(codes, words, evidence, i, slots)
            score = (2.0 * cuts[i] - 1) * MATCH_PRIOR
            for slot in slots:
                score += weights[slot]
            error = truth[i] - 0.5 * (1 + math.tanh(score / 2))
            for slot in slots:
                squares[slot] += error * error
                weights[slot] += _RATE * error / math.sqrt(squares[slot])


def train(sentences: Iterable[Sequence[str]], dictionary: Dictionary) -> Model:
    """The same sentences always give the same model."""
    words = [word for sentence in sentences for word in (*sentence, "\n")]
    text = "".join(words)
    truth = np.zeros(len(text) + 1, np.uint8)
    truth[np.cumsum([len(word) for word in words])] = 1
    order = np.random.default_rng(0).permutation(np.arange(1, len(text), dtype=np.int32))
    weights, squares = np.zeros(WEIGHTS, np.float32), np.full(WEIGHTS, 0.1, np.float32)
    tables = character_table(), dictionary.reverse_layers, dictionary.forward_layers
    fit = _fit.sized(len(text) * FEATURES)
    fit(utf32(text), truth.data, order.data, *tables, weights.data, squares.data)
    return Model(np.rint(weights * WEIGHT_UNIT).clip(-127, 127).astype(np.int8).tobytes())
