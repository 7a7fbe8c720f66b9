"""Measuring one contender."""

import json
import subprocess
import sys
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

import psutil

from chuisou.comparison.contenders import Contender, Cut
from chuisou.errors import ChuisouError
from chuisou.kernels import INTERPRETED_CHARACTERS
from chuisou.messages import Message
from chuisou.segmenter.gold import Score, spans

SAMPLE = Path(__file__).with_name("sample.gold.txt")
LINES_PER_DOCUMENT = 40

Gold: TypeAlias = Sequence[Sequence[str]]

_TIMED_SECONDS = 0.5
_LONGEST_SHOWN = 40


@dataclass(frozen=True, slots=True)
class Measurement:
    name: str
    scores: dict[str, Score]
    """By gold file."""
    characters_per_second: float
    startup_seconds: float
    memory_bytes: int


class Difference(NamedTuple):
    gold: Sequence[str]
    chuisou: Sequence[str]
    jieba: Sequence[str]


def measure(
    contender: Contender, golds: Mapping[str, Gold], vocabulary: Container[str]
) -> Measurement:
    cut = contender.start()
    lines = ["".join(sentence) for gold in golds.values() for sentence in gold]
    if contender.library == "chuisou":  # Have the compiled path loaded before the clock starts.
        cut(" " * INTERPRETED_CHARACTERS)
    scores = {name: score(cut, gold, vocabulary) for name, gold in golds.items()}
    startup, memory = min(start_up(contender) for _ in range(2))
    return Measurement(contender.name, scores, speed(cut, documents(lines)), startup, memory)


def score(cut: Cut, gold: Gold, vocabulary: Container[str]) -> Score:
    total = Score()
    for sentence in gold:
        total.add(sentence, cut("".join(sentence)), vocabulary)
    return total


def documents(lines: Sequence[str]) -> list[str]:
    starts = range(0, len(lines), LINES_PER_DOCUMENT)
    return ["\n".join(lines[start : start + LINES_PER_DOCUMENT]) for start in starts]


def speed(cut: Cut, texts: Sequence[str]) -> float:
    """Characters a second, in the best of as many passes as fit in half a second."""
    passes: list[float] = []
    while sum(passes) < _TIMED_SECONDS:
        started = time.perf_counter()
        for text in texts:
            cut(text)
        passes.append(time.perf_counter() - started)
    return sum(map(len, texts)) / min(passes)


def start_up(contender: Contender) -> tuple[float, int]:
    """The seconds until a new process has cut one sentence, and the memory it then holds."""
    command = [sys.executable, "-P", "-m", Contender.__module__, json.dumps(contender)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        if not (child.stdout and child.stdout.readline()):
            raise ChuisouError(Message("contender_did_not_start", name=contender.name))
        seconds = time.perf_counter() - started
        process = psutil.Process(child.pid)  # On Windows the launcher's child does the work.
        return seconds, max(each.memory_info().rss for each in [process, *process.children()])


def differences(ours: Cut, theirs: Cut, gold: Gold, count: int) -> list[Difference]:
    """Short sentences where the two differ, taking turns between our wins and our losses."""
    wins: list[Difference] = []
    losses: list[Difference] = []
    for sentence in sorted(gold, key=lambda words: len("".join(words)) > _LONGEST_SHOWN):
        text = "".join(sentence)
        found = Difference(sentence, ours(text), theirs(text))
        if found.chuisou != found.jieba:
            truth, mine, other = (spans(words, text) for words in found)
            (wins if len(truth ^ mine) < len(truth ^ other) else losses).append(found)
        if min(len(wins), len(losses)) >= count:
            break
    turns = sorted([*enumerate(wins), *enumerate(losses)], key=lambda turn: turn[0])
    return [found for _, found in turns[:count]]
