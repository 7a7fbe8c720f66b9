"""Sending changes to OpenSearch. A bulk request can succeed while any of its items fail."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec

from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.index.engine import Change
from chuisou.index.engines.opensearch.server import Backoff, Server, TooLargeError

_MOST_BYTES = 5_000_000
_MOST_ITEMS = 2_000
# Without `require_alias`, writing to an index that was deleted would make a new one in its place.
_OPTIONS = "require_alias=true&timeout=5s&filter_path=items.*.status,items.*.error"


class _Item(NamedTuple):
    key: int
    lines: bytes


class BulkWriter:
    """Returns only when the server has taken every change."""

    def __init__(self, server: Server, alias: str, patience: Callable[[], float]) -> None:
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
                    page = f"page {left[0].key} ({size / 1e6:.3g} MB of terms)"
                    raise WorkspaceError(f"Cannot index {page}: {error}") from None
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
                raise WorkspaceError(f"Cannot index page {item.key}: {error}")
            failed[item] = error
        return failed


def _item(change: Change) -> _Item:
    if isinstance(change, int):
        return _Item(change, b'{"delete":{"_id":"%d"}}\n' % change)
    fields = change._asdict() | {"vocabulary": list(set(change.words.split()))}
    action = b'{"index":{"_id":"%d"}}' % change.key
    return _Item(change.key, b"%b\n%b\n" % (action, msgspec.json.encode(fields)))
