"""The segmenters that are compared. Run as a script, it starts one, so that this can be timed."""

import json
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TypeAlias

Cut: TypeAlias = Callable[[str], list[str]]


class Contender(NamedTuple):
    """A segmenter to measure: its library and its settings."""

    library: str
    mode: str = ""
    hmm: bool = True
    domain_terms: bool = False
    dictionaries: Sequence[str] = ()
    model: str | None = None

    @property
    def name(self) -> str:
        traits = [
            self.library,
            self.mode,
            "" if self.hmm else "no HMM",
            "+ terms" * self.domain_terms,
        ]
        return " ".join(filter(None, traits))

    def start(self) -> Cut:
        if self.library == "chuisou":
            from chuisou.segmenter import Segmenter

            return Segmenter(self.mode, dictionary=self.dictionaries, model=self.model).cut
        if self.library == "rjieba":
            import rjieba

            cut: Cut = rjieba.cut
            return cut
        return self._start_jieba()

    def _start_jieba(self) -> Cut:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import jieba

        jieba.setLogLevel("ERROR")
        tokenizer = jieba.Tokenizer()
        if self.domain_terms or self.dictionaries:
            from chuisou.dictionaries.wordlists import domain_terms, read_words

            own = read_words(map(Path, self.dictionaries))
            terms = [*sorted(domain_terms() if self.domain_terms else ()), *filter(own.get, own)]
            for term in terms:
                for spelling in {term, term.upper()}:  # Unlike ours, its matching minds case.
                    tokenizer.add_word(spelling)
        return lambda text: tokenizer.lcut(text, HMM=self.hmm)


def contenders(dictionaries: Sequence[str], model: str | None) -> list[Contender]:
    modes = ("rmm", "mm", "bidirectional", "domain")
    found = [Contender("chuisou", mode, dictionaries=dictionaries) for mode in modes]
    if model:
        found.append(Contender("chuisou", "model", dictionaries=dictionaries, model=model))
    found += (
        Contender("jieba", "", hmm, terms, dictionaries)
        for terms in (False, True)
        for hmm in (True, False)
    )
    return [*found, Contender("rjieba")] if find_spec("rjieba") else found


if __name__ == "__main__":
    started = Contender(*json.loads(sys.argv[1])).start()
    print(len(started("供应CK6140数控车床及配件。")), flush=True)
    sys.stdin.read()  # Stays alive while its memory is read.
