"""Gold text, and scoring a segmentation against it as the SIGHAN bakeoffs did."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from chuisou.errors import InputError
from chuisou.files import numbered_lines
from chuisou.messages import Message

_LONGEST_MEAN_WORD = 10


def read_gold(path: Path) -> list[list[str]]:
    """A sentence on each line, with white space between its words."""
    sentences = [line.split() for _, line in numbered_lines(path, comments=False)]
    if not sentences:
        raise InputError(Message("gold_text_is_empty", path=path))
    words = [word for sentence in sentences for word in sentence]
    if sum(map(len, words)) > _LONGEST_MEAN_WORD * len(words):
        raise InputError(Message("gold_text_is_not_segmented", path=path))
    if 2 * sum(word.rpartition("/")[2].isalpha() and "/" in word for word in words) > len(words):
        raise InputError(Message("gold_text_has_word_tags", path=path))
    if all(len(sentence) == 2 and sentence[1][0] in "BIMESO" for sentence in sentences):
        raise InputError(Message("gold_text_has_character_tags", path=path))
    return sentences


def spans(words: Iterable[str], text: str) -> set[tuple[int, int]]:
    """Where the words lie in the text, which may hold more between them."""
    found, end = set(), 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        found.add((start, end))
    return found


@dataclass(slots=True)
class Score:
    """A word is right if both its ends are."""

    right: int = 0
    proposed: int = 0
    gold: int = 0
    unknown_right: int = 0
    unknown: int = 0

    def add(self, gold: Sequence[str], proposed: Sequence[str], vocabulary: Container[str]) -> None:
        text = "".join(gold)
        truth, guess = spans(gold, text), spans(proposed, text)
        unknown = {(start, end) for start, end in truth if text[start:end] not in vocabulary}
        self.right += len(truth & guess)
        self.proposed += len(guess)
        self.gold += len(truth)
        self.unknown_right += len(unknown & guess)
        self.unknown += len(unknown)

    @property
    def precision(self) -> float:
        return self.right / max(self.proposed, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.proposed + self.gold, 1)

    @property
    def oov_recall(self) -> float | None:
        return self.unknown_right / self.unknown if self.unknown else None
