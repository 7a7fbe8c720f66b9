import io
import os
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chuisou.files import WholeLines, as_text
from chuisou.segmenter import streaming

TEXT = "供应CK6140數控車床\n\n  轴承\t的价格。\n"
WORDS = "供应 CK6140 數控車床\n\n轴承 的 价格 。\n"


@contextmanager
def running(chuisou, *arguments):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    line = chuisou.line("segment", *arguments)
    with subprocess.Popen(line, cwd=chuisou.folder, env=environment, bufsize=0, **pipes) as child:
        try:
            yield child
        finally:
            child.kill()


def next_line(child):
    """Gives up, rather than hangs, if the child holds its output back."""
    pool = ThreadPoolExecutor(1)
    line = pool.submit(child.stdout.readline)
    pool.shutdown(wait=False)
    return line.result(timeout=60).decode().rstrip()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_file_and_a_pipe_give_a_line_of_words_for_each_line(chuisou, encoding):
    data = TEXT.replace("\n", "\r\n").encode(encoding)
    (chuisou.folder / "in.txt").write_bytes(data)
    for done in (chuisou("segment", "in.txt"), chuisou("segment", stdin=data)):
        assert (done.stdout.splitlines(), done.stderr) == (WORDS.splitlines(), "")


def test_no_input_gives_no_output_and_a_last_line_needs_no_end(chuisou):
    assert chuisou("segment").stdout == ""
    assert chuisou("segment", "-", stdin="供应轴承".encode()).stdout.splitlines() == ["供应 轴承"]


def test_each_line_is_answered_before_the_pipe_closes(chuisou):
    rest = "轴承的价格\n".encode()
    with running(chuisou) as child:
        child.stdin.write(b"CK6140\n" + rest[:2])
        assert next_line(child) == "CK6140"
        child.stdin.write(rest[2:])
        assert next_line(child) == "轴承 的 价格"


def test_a_slow_writer_may_stop_within_its_first_character(chuisou):
    data = "a轴承的价格\n".encode()
    with running(chuisou) as child:
        child.stdin.write(data[:3])
        time.sleep(0.5)
        child.stdin.write(data[3:])
        assert next_line(child) == "a 轴承 的 价格"


@given(st.sampled_from(["utf-8", "gbk", "utf-16"]), st.integers(1, 60))
def test_the_size_of_a_pipes_writes_does_not_change_the_text(encoding, size):
    class Trickle(io.BytesIO):
        def read(self, room):
            return super().read(min(room, size))

    text = "CK6140数控车床的主轴和导轨都经过热处理\n轴承\n没有行尾"
    assert as_text(WholeLines(Trickle(text.encode(encoding)), list)).read() == text


def test_unreadable_bytes_are_reported_and_the_rest_is_segmented(chuisou):
    done = chuisou("segment", stdin="供应数控车床".encode() + b"\xff" + "轴承\n".encode())
    assert done.stdout.split() == ["供应", "数控车床", "\ufffd", "轴承"]
    assert "UTF-8" in done.stderr


def test_a_reader_that_leaves_early_is_no_error(chuisou):
    (chuisou.folder / "in.txt").write_text("供应数控车床\n" * 12_000, encoding="utf-8")
    with running(chuisou, "in.txt") as child:
        assert next_line(child) == "供应 数控车床"
        child.stdout.close()
        assert (child.stderr.read(), child.wait(60)) == (b"", 0)


def test_a_line_of_millions_of_characters_stays_one_line(chuisou):
    done = chuisou("segment", stdin=("供应数控车床和" * 320_000 + "\n轴承\n").encode())
    long, short = done.stdout.splitlines()
    assert Counter(long.split(" ")) == dict.fromkeys(["供应", "数控车床", "和"], 320_000)
    assert short == "轴承"


@pytest.mark.parametrize("mode", ["rmm", "domain"])
@given(parts=st.lists(st.sampled_from(["数控车床", "轴承", "的", " ", "\n", "M8，"]), max_size=60))
def test_cutting_a_line_in_pieces_changes_nothing(only, mode, parts):
    segmenter, text = only(["数控车床", "车床", "轴承"], mode), "".join(parts)
    whole = "".join(streaming.spaced_lines(io.StringIO(text), segmenter))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streaming, "_PIECE", 16)
        patch.setattr(streaming, "_OVERLAP", 5)
        assert "".join(streaming.spaced_lines(io.StringIO(text), segmenter)) == whole


def test_stop_words_are_left_out_on_request(chuisou):
    (chuisou.folder / "stop.txt").write_text("價格\n，\n、\n…\n", encoding="utf-8")
    text = "轴承、齿轮的价格，…\n".encode()
    assert chuisou("segment", "--stop-words", "stop.txt", stdin=text).stdout.split() == (
        ["轴承", "齿轮", "的"]
    )
    assert "的" not in chuisou("segment", "--no-stop-words", stdin=text).stdout


def test_the_mode_is_chosen_by_name(chuisou):
    done = chuisou("segment", "--mode", "domain", stdin="我们供应轴承\n你好\n".encode())
    assert done.stdout.splitlines() == ["轴承", ""]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.txt"], 1, "Cannot read absent.txt"),
        (["--dict", "bad.txt"], 1, "bad.txt, line 2"),
        (["--model", "bad.txt"], 1, "not a segmentation model"),
        (["--mode", "model"], 2, "dict train"),
    ],
)
def test_a_mistake_gets_a_message(chuisou, arguments, status, message):
    (chuisou.folder / "bad.txt").write_text("轴承\n齿轮 -1\n", encoding="utf-8")
    assert message in chuisou("segment", *arguments, status=status).stderr
