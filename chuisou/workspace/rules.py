"""The topic, word lists and threshold that a workspace's settings point to."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from xxhash import xxh3_64_hexdigest

from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.wordlists import DEFAULT_COUNT, read_words, stop_words
from chuisou.errors import InputError
from chuisou.segmenter import Segmenter
from chuisou.settings import Settings
from chuisou.topic import BUILT_IN_TOPICS, Scorer, Topic, read_topic

if TYPE_CHECKING:
    from chuisou.pipeline import Pipeline


def topic_path(name: str, folder: Path) -> Path:
    path = BUILT_IN_TOPICS.get(name) or folder / Path(name).expanduser()
    if not path.exists():
        known = ", ".join(BUILT_IN_TOPICS)
        raise InputError(f"The topic {name} is neither a file nor a built-in one ({known}).")
    return path


@dataclass(frozen=True, slots=True)
class Rules:
    topic: Topic
    threshold: float
    dedup: bool
    words: dict[str, int]
    stop_words: frozenset[str]

    @classmethod
    def read(cls, settings: Settings, folder: Path) -> "Rules":
        topic = read_topic(topic_path(settings.topic, folder))
        words, stops = (
            read_words(folder / Path(name).expanduser() for name in names)
            for names in (settings.dictionaries, settings.stop_words)
        )
        if settings.topic not in BUILT_IN_TOPICS:  # A term that is never cut out can never score.
            built_in = Dictionary()
            terms = (term for term in topic.weights if not term.isalnum() or not term.isascii())
            words = {term: DEFAULT_COUNT for term in terms if term not in built_in} | words
        threshold = topic.threshold if settings.threshold is None else settings.threshold
        return cls(topic, threshold, settings.dedup, words, frozenset(stops))

    def digest(self) -> str:
        """The same for any rules that give the same verdicts."""
        parts = (self.topic.weights.items(), self.words.items(), self.stop_words)
        return xxh3_64_hexdigest(ascii([self.threshold, self.dedup, *map(sorted, parts)]).encode())

    def scorer(self) -> Scorer:
        segmenter = Segmenter(dictionary=Dictionary(self.words))
        return Scorer(self.topic, segmenter, stop_words() | self.stop_words)

    def pipeline(self) -> "Pipeline":
        from chuisou.pipeline import Pipeline

        return Pipeline(self.scorer(), self.threshold, self.dedup)
