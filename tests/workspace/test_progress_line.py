import queue

from chuisou.cli import progress
from chuisou.kernels import Kernel
from chuisou.store import Status, Verdict


def test_the_line_says_what_is_happening_and_shows_no_zeros_meanwhile(monkeypatch):
    lines = queue.SimpleQueue()
    monkeypatch.setattr(progress, "say", lines.put)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LOG_LINES", 0.01)

    def next_other_than(start):
        while (line := lines.get(timeout=30)).startswith(start) and line.endswith(" s"):
            pass
        return line

    with progress.watching("read") as stats:
        assert lines.get(timeout=30).startswith("getting ready")
        stats.count_read(Verdict(Status.KEPT))
        assert next_other_than("getting ready").split()[:-2] == ["read", "1", "kept", "1"]
        monkeypatch.setattr(Kernel, "being_compiled", 1)
        assert next_other_than("read 1 ").endswith("(compiling)")
