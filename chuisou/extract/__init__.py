"""Bytes and files in; title, main text and links out. Judging the text is left to the pipeline."""

from chuisou.extract.content import LARGEST_PAGE, Content, Link, NotReadable
from chuisou.extract.formats import extract

__all__ = ["LARGEST_PAGE", "Content", "Link", "NotReadable", "extract"]
