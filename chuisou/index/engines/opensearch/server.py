"""Asking an OpenSearch server: waiting when it is busy, and saying what its refusals mean."""

import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from chuisou.errors import ChuisouError, InputError, UnavailableError, WorkspaceError
from chuisou.index.engines.opensearch.connection import PASSWORD_VARIABLE, Connection, Response
from chuisou.messages import Message, english
from chuisou.retry_after import seconds_to_wait

Json: TypeAlias = dict[str, Any]

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0
_LONGEST_RETRY_AFTER = 60.0
_LONGEST_REASON = 300
_TOO_MANY_CLAUSES = ("too_many_clauses", "too_many_nested_clauses", "maxClauseCount")
_MEMORY_WANTED = re.compile(r"coordinating_operation_bytes=(\d+), max_\w+=(\d+)")


class RefusedError(WorkspaceError):
    """Asking again would not help."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind


class TooLargeError(WorkspaceError):
    """A smaller request may pass."""


class Backoff:
    """Pauses that double, until the patience is used up."""

    def __init__(self, patience: float) -> None:
        self._deadline = time.monotonic() + patience
        self._pause = _FIRST_PAUSE

    def wait_or_raise(self, error: UnavailableError, at_least: float = 0) -> None:
        pause = max(at_least, self._pause * random.uniform(0.5, 1))
        if time.monotonic() + pause > self._deadline:
            raise error
        time.sleep(pause)
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)


class Server:
    """Gives the JSON of an answer, or raises an error that says whether to try again."""

    def __init__(self, url: str, certificates: Path | None) -> None:
        self._connection = Connection(url, certificates)
        self.name = self._connection.name
        self._resting_until = 0.0

    def ask(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        timeout: float = 30,
        patience: float = 1.5,
    ) -> Json:
        """`timeout` is for one answer, and `patience` for trying again, which must do no harm."""
        content = msgspec.json.encode(body) if isinstance(body, dict) else body
        backoff = Backoff(patience)
        error = UnavailableError(Message("opensearch_asks_for_a_pause", server=self.name))
        if (rest := self._resting_until - time.monotonic()) > 0:
            backoff.wait_or_raise(error, rest)
        while True:
            try:
                return self._answer(self._connection.send(method, path, content, timeout))
            except UnavailableError as error:
                backoff.wait_or_raise(error, self._resting_until - time.monotonic())

    def explain(self, status: int, error: Json) -> ChuisouError:
        """For the failure of a request, or of one item or shard in it."""
        kind, causes = error.get("type", ""), list(_causes(error))
        said = " ".join(f"{each.get('type')} {each.get('reason')}" for each in causes)
        reasons = dict.fromkeys(str(each["reason"]) for each in causes if each.get("reason"))
        reason = self._connection.without_secrets(": ".join(filter(None, [kind, *reasons])))
        detail = f"{status} {' '.join(reason.split())[:_LONGEST_REASON]}".rstrip(" .;")
        if any(sign in said for sign in _TOO_MANY_CLAUSES):
            return InputError(Message("opensearch_has_too_many_clauses"))
        refusal = english("opensearch_refused", server=self.name, detail=detail)
        if status == 413:
            return TooLargeError(Message("opensearch_request_is_too_long", why=refusal))
        # This has the status of a busy server, but an idle one would refuse it too.
        if (memory := _MEMORY_WANTED.search(said)) and int(memory[1]) > int(memory[2]):
            return TooLargeError(Message("opensearch_lacks_memory", why=refusal))
        if status == 429 or (status >= 500 and status != 501):
            remedy = Message("opensearch_free_its_disk") if "flood-stage" in said else ""
            return UnavailableError(
                Message("opensearch_cannot_serve", server=self.name, detail=detail, remedy=remedy)
            )
        if remedy := _remedy(status, kind):
            return RefusedError(
                Message("opensearch_refusal_with_remedy", why=refusal, remedy=remedy), kind
            )
        return RefusedError(Message("cause_alone", why=refusal), kind)

    def _answer(self, response: Response) -> Json:
        try:
            answer = msgspec.json.decode(response.text, type=Json)
        except msgspec.DecodeError:
            if response.status < 300:
                raise WorkspaceError(
                    Message("server_is_not_opensearch", server=self.name)
                ) from None
            answer = {}
        if response.status < 300 or answer.get("found") is False:  # No such document is no fault.
            return answer
        if response.retry_after:
            rest = min(seconds_to_wait(response.retry_after) or 0, _LONGEST_RETRY_AFTER)
            self._resting_until = time.monotonic() + rest
        error = answer.get("error")
        raise self.explain(response.status, error if isinstance(error, dict) else {"reason": error})


def _causes(error: Json) -> Iterator[Json]:
    yield error
    for inner in (error.get("caused_by"), *error.get("root_cause", ())):
        if inner:
            yield from _causes(inner)


def _remedy(status: int, kind: str) -> str:
    if kind.endswith("block_exception"):  # These have the status of a missing permission.
        return Message("opensearch_lift_the_block")
    if kind == "index_not_found_exception":
        return Message("opensearch_index_will_return")
    if kind == "index_closed_exception":
        return Message("opensearch_open_the_index")
    if status == 401:
        return Message("opensearch_name_the_user", variable=PASSWORD_VARIABLE)
    if status == 403:
        return Message("opensearch_grant_permissions")
    if status < 400:
        return Message("opensearch_follow_no_redirect")
    return "" if kind else Message("opensearch_check_the_setting")
