"""Having the stored pictures read in another process, each once, while a run goes on."""

import math
import random
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

from chuisou.errors import UnavailableError
from chuisou.extract import NotReadable, ocr
from chuisou.extract.ocr import Job, Outcome
from chuisou.extract.worker_client import WorkerProcess
from chuisou.ingest.pictures.scans import update_scans
from chuisou.ingest.pictures.shown import update_texts
from chuisou.ingest.pipeline import Pipeline, verdict_on
from chuisou.ingest.stats import LISTED_FAILURES, RunStats
from chuisou.messages import Message
from chuisou.store import Store, Transaction
from chuisou.store.pages import ON_TOPIC
from chuisou.store.pictures import Picture, Stage

_POLL = 0.3  # In seconds.
_CHOICES_AMONG_WORKERS = 50


class Transcriber:
    """For one run. Each transcript is committed as it comes, so a kill costs one picture at most.

    `setting` is the workspace's `ocr`: True for all pictures, None for scans, and False for none.
    """

    def __init__(
        self, store: Store, pipeline: Pipeline, setting: bool | None, stats: RunStats
    ) -> None:
        self.setting = setting
        self.is_on = setting is not False and ocr.is_installed()
        self._store, self._pipeline, self._stats = store, pipeline, stats
        self._worker = WorkerProcess[Job, Outcome](ocr.COMMAND)
        self._stop = threading.Event()
        self._failures = self._read = 0
        self._started = time.time()
        with store.reading() as transaction:
            self._revision = transaction.pages.revision()

    def read_now(
        self, body: bytes, frames: Iterable[int], *, is_screened: bool
    ) -> list[NotReadable]:
        """Those frames of a file that have not been read. Returns what went wrong."""
        with self._store.reading() as transaction:
            known = transaction.pictures.frames(body)
        unread = [it for it in frames if _is_due(known.get(it), is_screened=is_screened)]
        self._stats.pictures_left, problems = len(unread), []
        for frame in unread:
            outcome = self._worker.submit(Job(body, frame, is_screened)).result()
            if isinstance(outcome, NotReadable):
                problems.append(outcome)
            with self._store.writing() as transaction:
                transaction.pictures.add(body, [frame], Stage.UNREAD)
                self._save(transaction, transaction.pictures.frames(body)[frame], outcome)
            self._stats.pictures_left -= 1
        return problems

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """The thread only moves bytes between the store and the worker."""

        def keep_reading() -> None:
            while not self._stop.wait(_POLL):
                with suppress(UnavailableError):  # The crawl waits for the store to come back.
                    self._read_stored(self._stop.is_set)

        if not self.is_on:
            yield
            return
        self._stop.clear()
        with ThreadPoolExecutor(1) as thread:
            reading = thread.submit(keep_reading)
            try:
                yield
            except BaseException:
                self._stop.set()
                self._worker.close()  # Or Ctrl-C would wait for the picture in hand.
                raise
            self._stop.set()
        reading.result()

    def read_the_rest(self, seconds: float | None = None) -> None:
        """Or say what that takes. No picture is begun after so many seconds."""
        stats, deadline = self._stats, math.inf if seconds is None else time.monotonic() + seconds
        if not self.is_on:
            if self.setting is not False and (count := self._pages_in_need()):
                stats.notes.append(Message("pages_needed_ocr", n=count))
            return
        if self.setting:
            with self._store.writing() as transaction:
                transaction.pictures.want_optional(ON_TOPIC)
        self._read_stored(lambda: time.monotonic() > deadline)
        if passed := stats.pictures_passed_over:
            stats.notes.append(
                Message("read_and_passed_over_pictures", n=self._read, passed=passed)
            )
        elif self._read:
            stats.notes.append(Message("read_pictures", n=self._read))
        if left := stats.pictures_left + stats.pictures_to_fetch:
            stats.notes.append(Message("pictures_wait_for_next_run", n=left))

    def give_texts(self, transaction: Transaction) -> None:
        """Give the pages what has been read since the last time, in this run or a killed one."""
        if not (digests := transaction.pictures.take_read()):
            return
        for page, verdict in update_scans(transaction, self._pipeline, digests):
            if page.last_checked >= self._started and self._stats.statuses[page.verdict.status]:
                self._stats.statuses[page.verdict.status] -= 1  # It was counted as it came.
                self._stats.count(verdict, page.url)
        update_texts(transaction, transaction.pictures.pages_showing(digests))

    def note_failure(self, place: str, why: str) -> None:
        self._failures += 1
        if self._failures <= LISTED_FAILURES:
            self._stats.notes.append(Message("picture_is_not_read", place=place, why=why))
        elif self._failures == LISTED_FAILURES + 1:
            self._stats.notes.append(Message("more_such_pictures"))

    def close(self) -> None:
        self._worker.close()

    def _pages_in_need(self) -> int:
        with self._store.reading() as transaction:
            pictures = transaction.pictures
            showing = {it.page_url for it in pictures.wanted(ON_TOPIC)} if self.setting else ()
            files = pictures.pages_in_need(
                self._started, self._revision, with_refused=bool(self.setting)
            )
            return len(files) + len(showing)

    def _read_stored(self, is_over: Callable[[], bool]) -> None:
        while True:
            with self._store.reading() as transaction:
                pictures = transaction.pictures
                self._stats.pictures_left = left = pictures.count(Stage.UNREAD)
                if not left or is_over():
                    return
                # Workers that share a store seldom choose the same one.
                choices = pictures.at(
                    Stage.UNREAD, _CHOICES_AMONG_WORKERS if self._store.is_shared else 1
                )
                picture = random.choice(choices)
                body, place = pictures.data(picture.id), pictures.place(picture.digest)
                is_screened = not pictures.files_of([picture.digest])
            outcome = self._worker.submit(Job(body, picture.frame, is_screened)).result()
            if isinstance(outcome, NotReadable) and place:
                self.note_failure(place, verdict_on(outcome).explanation)
            with self._store.writing() as transaction:
                self._save(transaction, picture, outcome)

    def _save(
        self, transaction: Transaction, picture: Picture, outcome: Outcome | NotReadable
    ) -> None:
        """The bytes of a picture with no text are not kept."""
        if isinstance(outcome, NotReadable):
            transaction.pictures.update(picture.id, Stage.READ, data=b"")
        elif outcome.transcript is None:
            transaction.pictures.update(picture.id, Stage.PASSED_OVER, data=b"")
            self._stats.pictures_passed_over += 1
        else:
            self._read += 1
            view = {"data": outcome.view} if outcome.view else {}
            transaction.pictures.update(
                picture.id, Stage.READ, transcript=outcome.transcript, **view
            )
        self._stats.pictures_seen += 1


@contextmanager
def transcribing(
    store: Store, pipeline: Pipeline, setting: bool | None, stats: RunStats
) -> Iterator[Transcriber]:
    """Around a run that records pages. Even if that is stopped, they get what has been read."""
    with closing(Transcriber(store, pipeline, setting, stats)) as transcriber:
        try:
            yield transcriber
        except KeyboardInterrupt:
            with store.writing() as transaction:
                transcriber.give_texts(transaction)
            raise
    with store.writing() as transaction:
        transcriber.give_texts(transaction)


def _is_due(picture: Picture | None, *, is_screened: bool) -> bool:
    """One that failed is tried again, and so is one that was passed over, if it is now named."""
    if picture and picture.stage == Stage.PASSED_OVER:
        return not is_screened
    return not (picture and picture.transcript)
