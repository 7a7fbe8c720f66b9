"""The topic, word lists and threshold that a workspace's settings point to."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from xxhash import xxh3_64_hexdigest

from chuisou.dictionaries.cache import cached
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.wordlists import domain_terms, read_words, subjectless_words
from chuisou.segmenter import Segmenter
from chuisou.settings import INDEX_FOLDER, Settings
from chuisou.topic import BUILT_IN_TOPICS, Scorer, Topic, missing_words, read_topic, topic_path
from chuisou.urls import typed_site

if TYPE_CHECKING:
    from chuisou.ingest.judge import Judge

# What turns files into rules, besides the dictionary's code, which the cache knows of.
_CODE = (Path(__file__), *sorted(Path(__file__).parents[1].glob("topic/*.py")))


@dataclass(frozen=True)
class Rules:
    """All that decides a verdict or an index term, as read from the user's files."""

    topic: Topic
    threshold: float
    dedup: bool
    domain_only: bool
    words: dict[str, int]
    stop_words: frozenset[str]
    keep_sites: frozenset[str]

    @classmethod
    def read(cls, settings: Settings, folder: Path) -> "Rules":
        topic = read_topic(topic_path(settings.topic, folder))
        words, stops = (
            read_words(_paths(names, folder))
            for names in (settings.dictionaries, settings.stop_words)
        )
        if settings.topic not in BUILT_IN_TOPICS:
            words = missing_words(topic.weights) | words
        threshold = topic.threshold if settings.threshold is None else settings.threshold
        switches = threshold, settings.dedup, settings.domain_only
        sites = frozenset(map(typed_site, settings.keep_sites))
        return cls(topic, *switches, words, frozenset(stops), sites)

    @cached_property
    def digest(self) -> str:
        """The same for any rules that give the same verdicts and index terms."""
        built_in = domain_terms(), subjectless_words()
        return xxh3_64_hexdigest(msgspec.msgpack.encode([self, *built_in], order="sorted"))

    def scorer(self) -> Scorer:
        segmenter = Segmenter(dictionary=Dictionary(self.words))
        return Scorer(self.topic, segmenter, subjectless_words() | self.stop_words)

    def judge(self, folder: Path) -> "Judge":
        from chuisou.ingest.judge import Judge

        return Judge(
            self.scorer(),
            self.threshold,
            folder / INDEX_FOLDER,
            dedup=self.dedup,
            keep_sites=self.keep_sites,
        )


class RulesSummary(NamedTuple):
    """As much of the rules as it takes to tell whether a workspace is up to date with them."""

    digest: str
    threshold: float
    domain_only: bool
    words: dict[str, int]

    @classmethod
    def read(cls, settings: Settings, folder: Path) -> "RulesSummary":
        """Unchanged files are only hashed. A learned IDF would add a quarter to `search`."""

        def build() -> bytes:
            rules = Rules.read(settings, folder)
            return msgspec.json.encode([getattr(rules, name) for name in cls._fields])

        files = [
            topic_path(settings.topic, folder),
            *_paths((*settings.dictionaries, *settings.stop_words), folder),
            *_CODE,
        ]
        names = settings.topic, settings.dictionaries, settings.stop_words, settings.keep_sites
        switches = settings.threshold, settings.dedup, settings.domain_only
        source = ascii([names, switches, *map(_checksum, files)]).encode()
        return msgspec.json.decode(cached("rules", source, build), type=cls)


def _paths(names: Iterable[str], folder: Path) -> list[Path]:
    return [folder / Path(name).expanduser() for name in names]


def _checksum(path: Path) -> str | None:
    with suppress(OSError):  # Reading the rules will name the cause.
        return xxh3_64_hexdigest(path.read_bytes())
    return None
