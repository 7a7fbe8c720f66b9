import subprocess
import sys

# Numba counts allocations only if told to before it is imported.
COUNTING = """
import os
os.environ["NUMBA_NRT_STATS"] = "1"
from numba.core.runtime import rtsys
from chuisou.dedup import Sample
from chuisou.dedup.difference import difference
from chuisou.index.analysis import Analyser
from chuisou.kernels import expect_much_text
from chuisou.topic import Scorer, Topic

expect_much_text()
analyser, text = Analyser({}), "供应CK6140数控车床配件"
scorer = Scorer(Topic({"车床": 1}, 0), analyser.segmenter, ())
for _ in range(2):
    for _ in range(50):
        difference(Sample("", text), Sample("", ""), analyser.segmenter, by_count=True, least=0)
        scorer.cosine("", text), analyser._terms(text)
    counts = rtsys.get_allocation_stats()
    print(counts.alloc, counts.alloc - counts.free)
"""


def test_compiled_kernels_free_what_they_allocate():
    done = subprocess.run([sys.executable, "-c", COUNTING], capture_output=True, check=True)
    made, held, made_later, held_later = map(int, done.stdout.split())
    assert made_later > made
    assert held_later == held
