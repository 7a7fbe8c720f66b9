"""OCR as a process of its own, where a picture that crashes a decoder costs only itself."""

import os
from functools import cache

from chuisou.extract.document import NotReadable
from chuisou.extract.formats.registry import SHOWN_BY_BROWSERS, picture_type
from chuisou.extract.ocr import Job, Outcome
from chuisou.extract.ocr.decoding import as_jpeg, page_pixels, picture_pixels
from chuisou.extract.ocr.engine import Engine
from chuisou.extract.ocr.transcribing import transcribe
from chuisou.extract.worker import serve_with
from chuisou.reasons import Reason

LONGEST_READ = 900
"""In seconds. The tallest picture, full of tables, takes a few minutes."""

_engine = cache(Engine)


def read_picture(job: Job) -> Outcome | NotReadable:
    try:
        if media_type := picture_type(job.body):
            pixels, is_screened = picture_pixels(job.body, job.frame), job.is_screened
        else:
            pixels, is_screened = page_pixels(job.body, job.frame)
        if (transcript := transcribe(pixels, _engine(), is_screened=is_screened)) is None:
            return Outcome(None)
        needs_view = transcript.phrases and media_type not in SHOWN_BY_BROWSERS
        return Outcome(transcript.pack(), as_jpeg(pixels) if needs_view else b"")
    except NotReadable as problem:
        return problem
    except Exception as error:  # Whatever a library makes of one picture, the run goes on.
        return NotReadable(Reason.UNREADABLE_PICTURE, f"{type(error).__name__}: {error}"[:200])


if __name__ == "__main__":
    getattr(os, "nice", int)(4)  # It yields to the crawl.
    _engine()  # A broken install then fails here, and is not blamed on each picture.
    serve_with(read_picture, LONGEST_READ)
