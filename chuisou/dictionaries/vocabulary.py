"""Many words as flat arrays, and their trie, so that NumPy can build tables of them all at once."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from chuisou.dictionaries.characters import CODE_MASK, KIND_SHIFT
from chuisou.kernels import from_utf32, utf32

Numbers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
_Scalar = TypeVar("_Scalar", bound=np.generic)

ROOT = 0


@dataclass(frozen=True)
class Vocabulary:
    """Words, none of them empty. A place is an index into `codes`."""

    codes: NDArray[np.int32]
    """The code points of one word after another."""
    lengths: Numbers

    @classmethod
    def of(cls, words: Collection[str]) -> "Vocabulary":
        codes = np.frombuffer(utf32("".join(words)), np.int32)
        return cls(codes, np.fromiter(map(len, words), np.int64, len(words)))

    @classmethod
    def of_column(cls, words: NDArray[np.str_]) -> "Vocabulary":
        padded = np.ascontiguousarray(words).view(np.int32)
        return cls(padded[padded != 0], np.strings.str_len(words))

    @classmethod
    def joined(cls, *parts: "Vocabulary") -> "Vocabulary":
        codes, lengths = zip(*((each.codes, each.lengths) for each in parts), strict=True)
        return cls(np.concatenate(codes), np.concatenate(lengths))

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[str]:
        text = from_utf32(self.codes.tobytes())
        return (text[start:end] for start, end in pairwise([*self.firsts.tolist(), len(text)]))

    @cached_property
    def firsts(self) -> Numbers:
        """The place of each word's first character."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def lasts(self) -> Numbers:
        return self.firsts + self.lengths - 1

    def where(self, wanted: Flags) -> "Vocabulary":
        return Vocabulary(self.codes[self.spread(wanted)], self.lengths[wanted])

    def spread(self, of_words: NDArray[_Scalar]) -> NDArray[_Scalar]:
        """Each word's value, at each of its places."""
        return np.repeat(of_words, self.lengths)

    def any(self, at_places: Flags) -> Flags:
        """For each word, whether any of its places is flagged."""
        return np.logical_or.reduceat(at_places, self.firsts)

    def columns(self, *, backwards: bool = False) -> Iterator[tuple[Numbers, Numbers]]:
        """The words that have a first character with its places, then a second, and so on."""
        words, places, read = np.arange(len(self)), self.lasts if backwards else self.firsts, 0
        while len(words):
            yield words, places
            read += 1
            go_on = self.lengths[words] > read
            words, places = words[go_on], places[go_on] + (-1 if backwards else 1)


class Trie:
    """A node for each distinct beginning of a word, or backwards, for each ending.

    Nodes are numbered from ROOT, level by level.
    """

    def __init__(self, words: Vocabulary, *, backwards: bool = False) -> None:
        self.node_of_word = np.full(len(words), ROOT)
        self.node_at = np.empty(len(words.codes), np.int64)
        """For each place, the node of its word's characters as far as that one."""
        levels = [np.array([ROOT])]
        for longer, places in words.columns(backwards=backwards):
            edges = self.node_of_word[longer] << KIND_SHIFT | words.codes[places]
            level, nodes = np.unique(edges, return_inverse=True)
            self.node_of_word[longer] = self.node_at[places] = nodes + sum(map(len, levels))
            levels.append(level)
        edges = np.concatenate(levels)
        self.parents: Numbers = edges >> KIND_SHIFT
        self.codes: Numbers = edges & CODE_MASK

    def __len__(self) -> int:
        return len(self.codes)

    def at_nodes(self, of_words: Numbers | Flags) -> Numbers:
        """Each word's value at its node, and 0 at the others."""
        values = np.zeros(len(self), np.int64)
        values[self.node_of_word] = of_words
        return values


def probed_slots(tables: Numbers | int, first_slots: Numbers, masks: Numbers | int) -> Numbers:
    """Where distinct keys go by linear probing, given the start and mask of each one's table."""
    tables, slots, masks = np.broadcast_arrays(tables, first_slots, masks)
    places: Numbers = tables + slots
    waiting = np.arange(len(places))
    holders = np.full(np.max(tables + masks, initial=0) + 1, -1)
    while len(waiting):
        hopeful = waiting[holders[places[waiting]] < 0]
        holders[places[hopeful]] = hopeful
        waiting = waiting[holders[places[waiting]] != waiting]
        start = tables[waiting]
        places[waiting] = start + (places[waiting] - start + 1 & masks[waiting])
    return places
