"""Bytes and files in; title, main text and links out. Judging the text is left to the pipeline."""

from chuisou.extract.document import LARGEST_PAGE, Document, Link, NotReadable
from chuisou.extract.formats import extract

__all__ = ["LARGEST_PAGE", "Document", "Link", "NotReadable", "extract"]
