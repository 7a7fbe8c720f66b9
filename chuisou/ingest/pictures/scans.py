"""Giving a picture file, or a PDF with scanned pages, the text that OCR has read in it."""

from collections.abc import Iterable
from contextlib import closing

from chuisou.extract import Document, NotReadable, Response
from chuisou.extract.worker_client import ReaderProcess
from chuisou.ingest.pipeline import Pipeline
from chuisou.reasons import Reason
from chuisou.store import Page, Transaction, Verdict
from chuisou.store.archive import CURRENT, SETBACK
from chuisou.store.pictures import Stage


def with_scans(
    transaction: Transaction, response: Response, document: Document | NotReadable
) -> Document | NotReadable:
    """With what has been read so far. Its other frames are queued, so archive the response."""
    if isinstance(document, NotReadable) or not (document.scans or document.illustrated):
        return document
    from chuisou.extract.transcripts import Transcript, with_transcripts

    pictures = transaction.pictures
    pictures.add(response.body, document.scans, Stage.UNREAD)
    pictures.add(response.body, document.illustrated, Stage.OPTIONAL)
    transcripts = {
        frame: (picture.id, Transcript.unpack(picture.transcript))
        for frame, picture in pictures.frames(response.body).items()
        if picture.stage >= Stage.READ
    }
    return with_transcripts(document, response.url, transcripts) if transcripts else document


def update_scans(
    transaction: Transaction, pipeline: Pipeline, digests: Iterable[bytes]
) -> list[tuple[Page, Verdict]]:
    """Derive again the pages that have these bytes. Returns each as it was, and its verdict."""
    updated = []
    with closing(ReaderProcess()) as reader:
        for key, slot in transaction.pictures.files_of(digests):
            response = transaction.archive.get(key, slot) if slot in (CURRENT, SETBACK) else None
            if response is None:
                continue
            bare, page = reader.read(response), next(transaction.pages.get([key]))
            document = with_scans(transaction, response, bare)
            if slot == CURRENT:
                updated.append((page, pipeline.rederive(transaction.pages, page, document)))
            elif (refusal := pipeline.refusal(bare)) and refusal.reason == Reason.NEEDS_OCR:
                pipeline.record(transaction, response, document)  # A new edition, held till now.
    return updated
