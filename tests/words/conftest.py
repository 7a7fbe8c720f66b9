import pytest

from chuisou.dictionaries.stack import Dictionary
from chuisou.kernels import Kernel
from chuisou.segmenter import Segmenter


@pytest.fixture(scope="session")
def segmenter():
    return Segmenter()


@pytest.fixture(scope="session")
def only():
    """Makes a segmenter that knows the given words and no others, which takes no time."""

    def make(words, mode=None, **options):
        counts = words if isinstance(words, dict) else dict.fromkeys(words, 1000)
        dictionary = Dictionary(counts, general=False, domain=False)
        return Segmenter(mode, dictionary=dictionary, **options)

    return make


@pytest.fixture(scope="session")
def both_ways():
    """Calls a function with every kernel interpreted, and again with every kernel compiled."""

    def call(function):
        results = []
        for choose in (lambda kernel, _: kernel.interpreted, lambda kernel, _: kernel.compiled()):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(Kernel, "sized", choose)
                results.append(function())
        return results

    return call
