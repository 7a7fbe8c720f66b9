"""A focused crawler and search engine for Chinese manufacturing resources."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from chuisou.errors import ChuisouError

if TYPE_CHECKING:
    from chuisou.segmenter import Segmenter
    from chuisou.workspace import Workspace

__all__ = ["ChuisouError", "Segmenter", "Workspace"]


def __getattr__(name: str) -> Any:
    # A program that only segments should not wait for SQL and NumPy to load.
    if name in ("Segmenter", "Workspace"):
        return getattr(import_module(f"chuisou.{name.lower()}"), name)
    raise AttributeError(f"module 'chuisou' has no attribute {name!r}")
