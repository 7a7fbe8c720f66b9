"""Responses and files in; documents out. Judging their text is left to `ingest`."""

from chuisou.extract.document import LARGEST_PAGE, Document, Link, NotReadable
from chuisou.extract.formats import extract, read_response
from chuisou.extract.response import Response

__all__ = [
    "LARGEST_PAGE",
    "Document",
    "Link",
    "NotReadable",
    "Response",
    "extract",
    "read_response",
]
