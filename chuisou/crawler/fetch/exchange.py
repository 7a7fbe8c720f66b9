"""One request and its answer, in the terms that both HTTP libraries are given and give."""

from collections.abc import AsyncIterator, Iterable, Mapping
from typing import NamedTuple

from yarl import URL

from chuisou.extract.response import Headers, headers_of


class Question(NamedTuple):
    method: str
    url: URL
    headers: Mapping[str, str]
    body: bytes | None


class Answer(NamedTuple):
    """A response whose body is still to come."""

    url: URL
    status: int
    headers: Headers
    pieces: AsyncIterator[bytes]
    """Of the body, still in its content coding."""


def decoded_headers(pairs: Iterable[tuple[bytes | memoryview, bytes | memoryview]]) -> Headers:
    return headers_of((str(name, "latin-1").strip(), str(it, "latin-1")) for name, it in pairs)
