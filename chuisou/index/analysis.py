"""Text to index terms. Pages and queries both pass through here.

A text is first a sequence of atoms: single Chinese characters, runs of letters, and numbers. Their
positions are indexed, so any stretch of a page can be found whatever the dictionary holds. The
segmenter's words and the model numbers are indexed besides, to rank whole words above accidents.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from chuisou.dictionaries.characters import CODE_MASK, LAST_CODE, character_table, normalize
from chuisou.index.engine import Document
from chuisou.kernels import utf32
from chuisou.segmenter import Segmenter

BREAK = "|"
"""The atom for punctuation, which a phrase must not run across unnoticed."""

HAN = "\u3007\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U00033ffe"
_UNITS = "\u3380-\u33df"  # ㎜, ㎏
_LATIN_ATOM = rf"\d+(?:\.\d+)?|[^\W\d_{HAN}]+|[{_UNITS}]"
_SOFT = r" \-/_#"  # These part atoms, but next to letters and digits they end no phrase.
_SIGN = rf"(?:[^\w{_UNITS}]|_)"
_ATOM = re.compile(
    rf"[{HAN}]|{_LATIN_ATOM}|(?<=[{HAN}]){_SIGN}++(?=[{HAN}])|[^\w{_UNITS}{_SOFT}]{_SIGN}*+"
)
_TIMES = re.compile(r"[×*](?:(?<=\d.)|(?<=\d .))(?= ?\d)")
_BULLETS = re.compile("[\u2460-\u249b\u24ea-\u24ff\u2776-\u2793]")  # To `re`, ① is a letter.
_JOINT = r"[-/_]|(?<=[a-z]) (?=\d)"
_PARTS = re.compile(_JOINT)
_MOST_PARTS = 6
_LONGEST_TERM = 100

LATIN_ATOM = re.compile(_LATIN_ATOM)
CODE = re.compile(rf"(?:{_LATIN_ATOM})(?:(?:{_JOINT})?(?:{_LATIN_ATOM}))*+")
"""A Latin word, number or model number, such as `YE3-132M-4` or `GB/T 5783`."""
is_han = re.compile(f"[{HAN}]+").fullmatch


def prepare(text: str) -> str:
    """Folded, at the same length. It does what `fold` does, many times faster on long text."""
    codes = np.frombuffer(utf32(text), np.int32)
    folded = np.asarray(character_table()).take(codes, mode="clip") & CODE_MASK
    data = np.where(codes < LAST_CODE, folded, codes).tobytes()
    return _BULLETS.sub("•", _TIMES.sub("x", data.decode("utf-32-le", "surrogatepass")))


@lru_cache(maxsize=1 << 16)
def atom_term(atom: str) -> str:
    if atom[0].isdecimal():  # 4.0kW is 4kW.
        return (atom.rstrip("0").rstrip(".") if "." in atom else atom)[:_LONGEST_TERM]
    is_atom = LATIN_ATOM.match(atom) or is_han(atom)
    return normalize(atom)[:_LONGEST_TERM] if is_atom else BREAK


def atoms(prepared: str) -> list[str]:
    return list(map(atom_term, _ATOM.findall(prepared)))


def compact(code: str) -> str:
    """A model number as it is typed without separators."""
    return "".join(map(atom_term, LATIN_ATOM.findall(code)))[:_LONGEST_TERM]


def is_model_number(compacted: str) -> bool:
    """Joining the parts of `1-2` would only make it a false match for 12."""
    return len(compacted) >= 5 or not compacted.replace(".", "").isdecimal()


def _code_words(prepared: str) -> Iterator[str]:
    for code in CODE.findall(prepared):
        if code.isalpha() or code.isdecimal():
            continue
        parts = list(map(compact, _PARTS.split(code)))
        for start in range(len(parts)):
            for end in range(start + 1, min(start + _MOST_PARTS, len(parts)) + 1):
                if is_model_number(word := "".join(parts[start:end])):
                    yield word[:_LONGEST_TERM]


def _words(prepared: str, segmenter: Segmenter) -> list[str]:
    chinese = [word for word in segmenter.cut(prepared) if len(word) > 1 and is_han(word)]
    return [*chinese, *_code_words(prepared)]


def analyse(key: int, title: str, text: str, segmenter: Segmenter) -> Document:
    title, text = prepare(title), prepare(text)
    return Document(
        key, atoms(title), atoms(text), _words(title, segmenter), _words(text, segmenter)
    )
