"""Real processes that are killed, interrupted, or left with nowhere to write."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from chuisou import Workspace
from chuisou.dictionaries.wordlists import domain_terms

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals and limits")

PAGES = 1500


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Large enough for `add` to start its indexing process at once."""
    terms, chance = sorted(domain_terms()), random.Random(1)
    path = tmp_path_factory.mktemp("corpus") / "pages.jsonl"
    texts = ("，".join(["数控车床", *chance.choices(terms, k=130)]) for _ in range(PAGES))
    path.write_text("\n".join(json.dumps({"id": f"p{n}", "text": t}) for n, t in enumerate(texts)))
    return path


@pytest.fixture(scope="module")
def filled(corpus):
    with Workspace(corpus.with_name("w"), create=True) as workspace:
        workspace.add(corpus)
    return workspace.folder


def hits(folder):
    with Workspace(folder) as workspace:
        return len(workspace.search("数控车床", 2 * PAGES, exact=True).hits)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(
    ("fault", "engine", "status"),
    [("kill", "whoosh", -9), ("interrupt", "tantivy", 1), ("kill the indexer", "whoosh", 0)],
)
def test_a_stopped_add_leaves_no_process_and_loses_nothing(chuisou, corpus, fault, engine, status):
    folder = chuisou.folder / "w"
    arguments = "add", corpus, "--engine", engine, "-w", folder
    with subprocess.Popen(
        chuisou.line(*arguments),
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        (indexer,) = wait_for(psutil.Process(command.pid).children)
        wait_for(
            lambda: indexer.num_threads() > 1 and (folder / "store.sqlite-wal").stat().st_size > 1e6
        )
        if fault == "interrupt":
            os.killpg(command.pid, signal.SIGINT)
        else:
            (command if fault == "kill" else indexer).kill()
        said = command.communicate(timeout=60)[1].decode()
    assert command.returncode == status, said
    assert ("Nothing is lost" in said) == (fault == "interrupt")
    wait_for(lambda: has_ended(indexer))
    if status:
        chuisou(*arguments)
    assert hits(folder) == PAGES


def test_a_store_that_cannot_grow_is_named_and_the_same_command_goes_on(chuisou, corpus):
    import resource

    done = subprocess.run(
        chuisou.line("add", corpus, "-w", "w"),
        cwd=chuisou.folder,
        capture_output=True,
        timeout=60,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20)),
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(b"Error: Cannot use the store")
    chuisou("add", corpus, "-w", "w")
    assert hits(chuisou.folder / "w") == PAGES


@pytest.mark.parametrize(
    "arguments", ["export", "export --format csv", "search 车床 --limit 999", "status"]
)
def test_a_closed_pipe_ends_a_command_quietly(chuisou, filled, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        line = chuisou.line(*arguments.split())
        done = subprocess.run(line, cwd=filled, stdout=pipe, stderr=subprocess.PIPE, timeout=60)
    assert b"Error" not in done.stderr
    assert done.returncode == 0
