import random
import re

import pytest

from chuisou.dictionaries.characters import character_table, fold
from chuisou.dictionaries.stack import Dictionary
from chuisou.index.analysis import Analyser, atoms_of, is_han
from chuisou.index.terms import LONGEST_TERM, write_terms
from chuisou.kernels import from_utf32, utf32

PIECES = [*"数控车床機三𠮷aXｂφ0105６.-/_# ×*，(\n\u0301", "数控车床", "不锈钢", "0.0", "7" * 120]
HAN = "[一-鿿𠮷]"
ATOM = re.compile(rf"{HAN}|[a-zφ]+|\d+(?:\.\d+)?|(?:(?<=\d)|(?<=\d ))[×*](?= ?\d)")


def texts(count):
    chance = random.Random(0)
    return ("".join(chance.choices(PIECES, k=chance.randint(0, 25))) for _ in range(count))


def naive_atoms(text):
    atoms, text, end = [], fold(text), 0
    for match in ATOM.finditer(text):
        atom, gap = re.sub("[×*]", "x", match[0]), text[end : match.start()]
        if atoms and gap and (gap.strip(" -/_#") or re.fullmatch(HAN * 2, atoms[-1] + atom)):
            atoms.append("|")
        atoms.append((atom.rstrip("0").rstrip(".") if "." in atom else atom)[:LONGEST_TERM])
        end = match.end()
    return atoms


def test_atoms_agree_with_a_regular_expression():
    for text in texts(3000):
        assert atoms_of(text) == naive_atoms(text), text


@pytest.mark.parametrize("shortest", [1, 2])
def test_the_compiled_kernel_agrees_with_the_interpreted_one(shortest):
    layers = Dictionary().reverse_layers
    for text in [*texts(500), "数控车床" * 500, "a1" * 500, "床，" * 500]:
        arguments = utf32(text), character_table(), layers, layers, shortest
        slow, fast = (
            list(map(from_utf32, write(*arguments)))
            for write in (write_terms.interpreted, write_terms.compiled())
        )
        assert slow == fast, text
        assert all(word in fold(text) for word in fast[2].split())


@pytest.mark.parametrize(
    ("text", "codes", "words"),
    [
        ("YE3-132M-4电机", ["ye3 132m 4"], {"电机"}),
        ("GB/T 5783，M8×1.250", ["gb t 5783", "m8x1.25"], set()),
        ("6204 6205，数控车床", [], {"数控", "车床", "数控车床"}),
    ],
)
def test_codes_keep_their_joints_and_words_their_parts(text, codes, words):
    layers = Dictionary().reverse_layers
    written = write_terms.interpreted(utf32(text), character_table(), layers, layers, 2)
    assert from_utf32(written[1]).splitlines() == codes
    assert words <= set(from_utf32(written[2]).split())


def test_each_occurrence_of_a_short_word_is_a_word_or_an_overlap():
    analyser, chance, overlapping = Analyser({}), random.Random(0), 0
    pieces = [
        *"手机床头数控车加工中心一三十万年月 ,-a5",
        "手机",
        "机床",
        "床头",
        "加工中心",
        "工中",
    ]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=20))
        atoms, _, words, overlaps = map(str.split, analyser._terms(text, work=0))
        runs = (atoms[at : at + size] for size in (2, 3, 4) for at in range(len(atoms) - size + 1))
        chinese = ["".join(run) for run in runs if all(map(is_han, run))]
        indexed = [it for it in words + overlaps if len(it) <= 4 and all(map(is_han, it))]
        assert sorted(indexed) == sorted(word for word in chinese if word in analyser.vocabulary)
        overlapping += bool(overlaps)
    assert overlapping > 50
