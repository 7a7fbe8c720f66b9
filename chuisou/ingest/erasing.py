"""The only way that a text leaves the store."""

from collections.abc import Sequence, Set
from contextlib import closing

from chuisou.extract import Document
from chuisou.extract.worker_client import ReaderProcess
from chuisou.ingest.pictures.scans import with_scans
from chuisou.ingest.pipeline import Pipeline
from chuisou.reasons import Reason
from chuisou.store import Reading, Status, Transaction, Verdict
from chuisou.store.archive import CURRENT
from chuisou.store.changes import ChangeLog


def erase_pages(transaction: Transaction, keys: Sequence[int], reason: Reason) -> None:
    """With their versions, changes and responses. Each keeps a row, so no crawl brings it back."""
    urls = []
    for page in transaction.pages.get(keys):
        transaction.history.delete(page.id, transaction.history.numbers(page.id))
        transaction.archive.delete(page.id)
        transaction.setbacks.clear(page.id)
        transaction.pages.replace(page, Verdict(Status.SKIPPED, reason), Reading())
        transaction.pages.mark_stale(page.url)
        urls.append(page.url)
    transaction.frontier.forget_anchors(urls)
    ChangeLog(transaction.session).erase(keys)


def erase_sources(transaction: Transaction, pipeline: Pipeline, sources: Set[str]) -> list[int]:
    """What came from these files, and no more. Returns the pages that had any of it.

    A page whose text replaced one from elsewhere gets that one back.
    """
    archive, history, emptied = transaction.archive, transaction.history, []
    with closing(ReaderProcess()) as reader:
        for page in transaction.pages.get(keys := archive.pages_from(sources)):
            slots = [
                slot for slot, held in archive.slots(page.id).items() if held.source in sources
            ]
            history.delete(page.id, slots)
            if CURRENT not in slots:
                continue
            if not (versions := history.of(page.id)):
                emptied.append(page.id)
                continue
            version = versions[-1]
            archive.move(page.id, version.number, CURRENT)
            history.delete(page.id, [version.number])
            response = archive.get(page.id)
            document = (
                with_scans(transaction, response, reader.read(response)) if response else None
            )
            if document is None or pipeline.refusal(document):
                document = Document(version.title, version.text)
            pipeline.rederive(transaction.pages, page, document)
            transaction.pages.set_checked(page, version.since, has_changed=True)
    erase_pages(transaction, emptied, Reason.REMOVED)
    ChangeLog(transaction.session).erase(keys)
    return keys
