"""A search index derived from the store. Reading what people type is left to `search`."""

from chuisou.index.manager import Index

__all__ = ["Index"]
