import os
import subprocess
import sys

PROGRAM = """
import sys

from chuisou import cli
from chuisou.kernels import Kernel

def double(n: int) -> int:
    return 2 * n

def triple(n: int) -> int:
    return 3 * n

def work():
    import numba

    doubled, tripled = Kernel(double).compiled()(1), Kernel(triple).compiled()(1)
    assert Kernel.being_compiled == 0
    print(numba.njit(lambda a, b: a + b)(doubled, tripled))  # Not ours, and never cached.

cli.chuisou.command("work")(work)
cli.main() if sys.argv[1:] else work()
"""


def test_a_command_tells_of_compiling_only_when_it_happens(write, tmp_path):
    program = write("program.py", PROGRAM)

    def said(cache, *arguments):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        line = [sys.executable, program, *arguments]
        done = subprocess.run(line, env=env, capture_output=True, text=True, timeout=120)
        assert done.stdout == "5\n", done.stderr
        return done.stderr

    assert said("command", "work") == "Compiling the inner loops. This takes some seconds.\n"
    assert said("command", "work") == ""
    assert said("library") == ""
