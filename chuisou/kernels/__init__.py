"""Hot loops that run as plain Python on little text, and compiled by Numba on much.

Loading Numba takes as long as interpreting some 100,000 characters, so a process interprets
until it has seen that many. Both ways run the same functions. These use only numbers and flat
arrays, and keep every integer below 2**63, so that the two agree.
"""

import threading
from array import array
from codecs import utf_32_le_decode, utf_32_le_encode
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, Generic, TypeAlias, TypeVar

Ints: TypeAlias = Any
"""A flat array: a memoryview when interpreted, and a memoryview or NumPy array when compiled."""
Floats: TypeAlias = Any

Function = TypeVar("Function", bound=Callable[..., Any])

INTERPRETED_CHARACTERS = 100_000
STEPS: set[Callable[..., Any]] = set()
_WRAPPING = threading.Lock()


def step(function: Function) -> Function:
    """Mark a function that kernels call."""
    STEPS.add(function)
    return function


def on_arrays(arithmetic: Callable[..., int]) -> Callable[..., Ints]:
    """A step without branches works on NumPy arrays as it is. This tells the type checker so."""
    return arithmetic


def new_bytes(size: int) -> Ints:
    return memoryview(bytearray(size))


def new_ints(size: int) -> Ints:
    """An array of 32-bit integers whose contents are undefined."""
    return memoryview(bytearray(4 * size)).cast("i")


def new_floats(size: int) -> Floats:
    """An array whose contents are undefined."""
    return memoryview(bytearray(8 * size)).cast("d")


def bit_count(bits: int) -> int:
    """How many of the low 32 bits are 1. Compiled, it is one instruction."""
    return (bits & 0xFFFFFFFF).bit_count()


def from_utf32(codes: Ints) -> str:
    return utf_32_le_decode(codes, "surrogatepass")[0]


def utf32(text: str) -> bytes:
    """Text as kernels take it, one integer a character."""
    return utf_32_le_encode(text, "surrogatepass")[0]


def titled_texts(pages: Sequence[tuple[str, str]]) -> tuple[bytes, bytes]:
    """Titles with their texts, for one call of a kernel, during which other threads can run.

    It gives the characters, and the bounds that `titled_text` needs.
    """
    lengths = (length for title, text in pages for length in (len(title), len(text) + 1))
    bounds = array("i", accumulate(lengths, initial=0))
    return utf32("".join(map("\n".join, pages))), bounds.tobytes()


@step
def titled_text(characters: Ints, bounds: Ints, number: int) -> tuple[Ints, int]:
    """A title, a line break and a text, with the length of the title."""
    start = bounds[2 * number]
    return characters[start : bounds[2 * number + 2]], bounds[2 * number + 1] - start


def as_ints(data: bytes | bytearray) -> Ints:
    return memoryview(data).cast("i")


class Kernel(Generic[Function]):
    """An entry point from ordinary Python into steps."""

    being_compiled = 0
    """How many are, at this moment. Another thread can show it."""
    _characters_left = INTERPRETED_CHARACTERS

    def __init__(self, function: Function) -> None:
        self.interpreted = function
        self._compiled: Function | None = None

    def sized(self, characters: int) -> Function:
        """The quicker form to call on this much text. For none, nothing is compiled."""
        if self._compiled is not None:
            return self._compiled
        Kernel._characters_left -= characters
        return self.compiled() if characters and Kernel._characters_left <= 0 else self.interpreted

    def compiled(self) -> Function:
        with _WRAPPING:
            if self._compiled is None:
                from chuisou.kernels.compiler import compile_kernel

                self._compiled = compile_kernel(self.interpreted)
        return self._compiled


def expect_much_text() -> None:
    """Compile from the next call on."""
    Kernel._characters_left = 0


def expect_little_text() -> None:
    """For a first run: compiling a kernel, and not just loading it, takes ten times as long."""
    Kernel._characters_left = 10 * INTERPRETED_CHARACTERS
