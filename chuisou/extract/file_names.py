"""The name under which a browser would save a response."""

from email.message import Message
from io import BytesIO
from urllib.parse import quote, unquote, unquote_to_bytes

from chuisou.extract.response import Response
from chuisou.files import as_text


def file_name(response: Response) -> str:
    """With percent escapes, as in a URL."""
    if disposition := response.header("content-disposition"):
        message = Message()
        message["content-disposition"] = disposition
        if name := message.get_filename():
            # Headers are read as Latin-1, and sites send raw GBK or UTF-8 in them.
            return quote(name, "%", "latin-1" if max(name) <= "\xff" else "utf-8", "replace")
    return name_in(response.url)


def name_in(url: str) -> str:
    """That of a member follows its zip file's #, and a download script's may end its query."""
    path, _, query = url.partition("?")
    if "=" in query and path.lower().endswith((".php", ".asp", ".aspx", ".ashx", ".jsp", ".do")):
        path = query.rpartition("=")[2].replace("%2F", "/")
    return path.rpartition("#")[2].rpartition("/")[2]


def stem_of(name: str, url: str) -> str:
    """As text. A file's URL is in UTF-8, and a site may use any encoding."""
    stem = name.rpartition(".")[0]
    return (
        unquote(stem)
        if url.startswith("file:")
        else as_text(BytesIO(unquote_to_bytes(stem))).read()
    )
