"""Pictures and scanned pages in; transcripts out. All but this file needs the extra `ocr`.

`decoding` gives the pixels, `screening` passes over those with little text, and `transcribing`
leads the rest through `skew`, `engine`, `rulings` and `boxes`. `worker` does so in its own process.
"""

import sys
from importlib.util import find_spec
from typing import NamedTuple

COMMAND = (sys.executable, "-P", "-m", f"{__name__}.worker")


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


class Job(NamedTuple):
    """One frame of a picture file or a PDF."""

    body: bytes
    frame: int
    is_screened: bool
    """A picture file is passed over if it looks like a photograph, a logo or a banner."""


class Outcome(NamedTuple):
    transcript: bytes | None
    """Packed. None if the picture was passed over."""
    view: bytes = b""
    """The picture as a browser can show it, if the job's bytes are not that."""
