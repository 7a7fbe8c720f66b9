import subprocess
import sys


def test_domain_mode_loads_no_compiler_when_told_not_to():
    script = (
        "import sys; from chuisou import Segmenter, kernels; "
        "Segmenter('domain', may_compile=False).cut('a' * (kernels.INTERPRETED_CHARACTERS + 1)); "
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0
