"""Words in, a cosine with its evidence out. What to do with the page is left to the pipeline."""

from chuisou.topic.files import BUILT_IN_TOPICS, read_topic, topic_path
from chuisou.topic.relevance import Relevance, Scorer, Topic, missing_words

__all__ = [
    "BUILT_IN_TOPICS",
    "Relevance",
    "Scorer",
    "Topic",
    "missing_words",
    "read_topic",
    "topic_path",
]
