"""The only module that imports Numba."""

import inspect
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import int64, njit, uint32
from numba.core import event
from numba.extending import intrinsic, overload, register_jitable
from xxhash import xxh3_64_hexdigest

from chuisou.kernels import (
    STEPS,
    Function,
    Kernel,
    as_ints,
    bit_count,
    new_bytes,
    new_floats,
    new_ints,
)
from chuisou.messages import Message

overload(new_bytes)(lambda size: lambda size: np.zeros(size, np.uint8))
overload(new_ints)(lambda size: lambda size: np.empty(size, np.int32))
overload(new_floats)(lambda size: lambda size: np.empty(size, np.float64))
overload(as_ints)(lambda data: lambda data: np.frombuffer(data, np.int32))


def _population_count(context: Any, bits: Any) -> Any:
    return uint32(uint32), lambda context, builder, signature, given: builder.ctpop(*given)


_ones: Any = intrinsic(_population_count)
overload(bit_count)(lambda bits: lambda bits: int64(_ones(uint32(bits))))

_KERNELS: set[Callable[..., Any]] = set()


class _Announcer(event.Listener):
    """Numba raises this event only for what it could not load from its cache."""

    _has_spoken = False

    def on_start(self, compiling: event.Event) -> None:
        Kernel.being_compiled += _is_of_kernel(compiling)
        if Kernel.being_compiled and not self._has_spoken:
            self._has_spoken = True
            logging.getLogger(__name__).info(Message("compiling_inner_loops"))

    def on_end(self, compiling: event.Event) -> None:
        Kernel.being_compiled -= _is_of_kernel(compiling)


def _is_of_kernel(compiling: event.Event) -> bool:
    return compiling.data["dispatcher"].py_func in _KERNELS


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]


def _makes_arrays(function: Any) -> bool:
    if function.__annotations__["return"] not in (int, float, bool, None):
        return True
    used = map(function.__globals__.get, function.__code__.co_names)
    known = (*STEPS, as_ints, new_bytes, new_floats, new_ints)
    return any(_makes_arrays(each) for each in used if any(each is one for one in known))


@cache
def _register(function: Callable[..., Any]) -> None:
    # Counting references to its arguments would cost a small step more than its own work.
    register_jitable(forceinline=True, _nrt=_makes_arrays(function))(function)


@cache
def _ingredients(function: Callable[..., Any]) -> tuple[bytes, ...]:
    """Register the steps that a function reaches, and list all that gets compiled into it."""
    found = [Path(inspect.getfile(function)).read_bytes()]
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if isinstance(value, int | float | tuple):
            found.append(f"{name}={value}".encode())
        elif callable(value) and value in STEPS:
            _register(value)
            found += _ingredients(value)
    return tuple(dict.fromkeys(found))


def compile_kernel(function: Function) -> Function:
    # Numba's cache notices edits to the entry point's file only, and names its files by qualname.
    recipe = b"\0".join([Path(__file__).read_bytes(), *_ingredients(function)])
    function.__qualname__ += xxh3_64_hexdigest(recipe)
    _KERNELS.add(function)
    try:
        return cast(Function, njit(cache=True, nogil=True)(function))
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return cast(Function, njit(nogil=True)(function))
