"""Sending changes to OpenSearch. A bulk request can succeed while any of its items fail."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec

from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.index.engine import Change
from chuisou.index.engines.opensearch.server import Backoff, Server, TooLargeError
from chuisou.messages import Message, english

_MOST_BYTES = 5_000_000
_MOST_ITEMS = 2_000
# Without `require_alias`, writing to an index that was deleted would make a new one in its place.
_OPTIONS = "require_alias=true&timeout=5s&filter_path=items.*.status,items.*.error"


class _Item(NamedTuple):
    key: int
    lines: bytes


class BulkWriter:
    """Returns only when the server has taken every change, but for pages that fit no request."""

    def __init__(
        self,
        server: Server,
        alias: str,
        patience: Callable[[], float],
        on_left_out: Callable[[int, str], None],
    ) -> None:
        """`on_left_out` is given such a page's key, and the cause."""
        self._on_left_out = on_left_out
        self._server = server
        self._path = f"/{alias}/_bulk?{_OPTIONS}"
        self._patience = patience
        self._most_bytes = _MOST_BYTES

    def write(self, changes: Iterable[Change]) -> int:
        """Says how many there were. No request is open while they are awaited."""
        return sum(map(self._send, self._batches(map(_item, changes))))

    def _batches(self, items: Iterable[_Item]) -> Iterator[list[_Item]]:
        batch: list[_Item] = []
        size = 0
        for item in items:
            if batch and (size + len(item.lines) > self._most_bytes or len(batch) == _MOST_ITEMS):
                yield batch
                batch, size = [], 0
            batch.append(item)
            size += len(item.lines)
        if batch:
            yield batch

    def _send(self, batch: list[_Item]) -> int:
        left, backoff = batch, Backoff(self._patience())
        while True:
            try:
                failed = self._attempt(left)
            except TooLargeError as error:
                size = sum(len(item.lines) for item in left)
                if len(left) == 1:
                    self._leave_out(left[0], error)
                    return len(batch)
                self._most_bytes = size // 2
                for smaller in self._batches(left):
                    self._send(smaller)
                return len(batch)
            if not failed:
                return len(batch)
            if len(failed) < len(left):  # A server that gets somewhere is only busy.
                backoff = Backoff(self._patience())
            left = list(failed)
            backoff.wait_or_raise(failed[left[0]])

    def _leave_out(self, item: _Item, error: TooLargeError) -> None:
        """Any earlier text of the page goes too. A server that refuses even that takes nothing."""
        if (removal := _item(item.key)) == item:
            raise WorkspaceError(Message("cannot_index_page", page=item.key, error=error)) from None
        self._send([removal])
        self._on_left_out(
            item.key,
            english(
                "page_has_too_many_terms", megabytes=len(item.lines) / 1000000.0, why=str(error)
            ),
        )

    def _attempt(self, items: list[_Item]) -> dict[_Item, UnavailableError]:
        """Gives the items that are worth sending again."""
        body = b"".join(item.lines for item in items)
        answer = self._server.ask("POST", self._path, body, patience=self._patience())
        failed = {}
        for item, report in zip(items, answer["items"], strict=True):
            (outcome,) = report.values()
            if "error" not in outcome:  # Removing an absent key has the status 404, but no error.
                continue
            error = self._server.explain(outcome["status"], outcome["error"])
            if not isinstance(error, UnavailableError):
                raise WorkspaceError(Message("cannot_index_page", page=item.key, error=error))
            failed[item] = error
        return failed


def _item(change: Change) -> _Item:
    if isinstance(change, int):
        return _Item(change, b'{"delete":{"_id":"%d"}}\n' % change)
    fields = change._asdict() | {"vocabulary": list(set(change.words.split()))}
    action = b'{"index":{"_id":"%d"}}' % change.key
    return _Item(change.key, b"%b\n%b\n" % (action, msgspec.json.encode(fields)))
