"""Topic files: a term and its weight on each line, and settings as `name = number`."""

import re
from collections.abc import Mapping
from pathlib import Path

from chuisou.dictionaries.characters import normalize
from chuisou.dictionaries.glossary import glossary
from chuisou.dictionaries.wordlists import checked_word, domain_terms, entry_lines, split_number
from chuisou.errors import InputError
from chuisou.files import line_error, replace_file
from chuisou.messages import Message
from chuisou.segmenter import is_word
from chuisou.topic.kinds import terms_of_kinds
from chuisou.topic.relevance import TITLE_REPEATS, Topic, usual_threshold

BUILT_IN_TOPICS = {"manufacturing": Path(__file__).with_name("manufacturing.txt")}

_SETTING = re.compile(r"([\w-]+)\s*[=＝]\s*(.*?)(?:\s*#.*)?")
_SHARE = re.compile(r"0?\.\d+|0|1(?:\.0*)?"), "topic_setting_is_no_share"
_VALUES = {
    "threshold": _SHARE,
    "domain-terms": _SHARE,
    "title-repeats": (re.compile("[1-9][0-9]?"), "topic_setting_is_no_count"),
}
_SETTING_NAMES = {"r": "threshold"} | {name: name for name in _VALUES}
_IDF_HEADING, _KINDS_HEADING = "[idf]", "[kinds]"


def topic_path(name: str, folder: Path) -> Path:
    path = BUILT_IN_TOPICS.get(name) or folder / Path(name).expanduser()
    if not path.exists():
        known = ", ".join(BUILT_IN_TOPICS)
        raise InputError(Message("topic_is_unknown", name=name, known=known))
    return path


def read_topic(path: Path) -> Topic:
    weights: dict[str, float] = {}
    idf: dict[str, float] = {}
    kinds: dict[str, float] = {}
    settings: dict[str, float] = {}
    table = weights
    for number, line in entry_lines(path):
        if line.lower() == _IDF_HEADING:
            table = idf
        elif line.lower() == _KINDS_HEADING:
            table = kinds
        elif setting := _SETTING.fullmatch(line):
            if not (name := _SETTING_NAMES.get(setting[1].lower())):
                problem = Message(
                    "topic_setting_is_unknown", name=setting[1], choices=", ".join(_VALUES)
                )
                raise line_error(path, number, problem)
            form, complaint = _VALUES[name]
            if not form.fullmatch(setting[2]):
                raise line_error(path, number, Message(complaint, name=name))
            settings[name] = float(setting[2])
        else:
            term, value = split_number(line)
            if not is_word(term):  # A ruled line, or a spreadsheet's empty row.
                continue
            if (name := _SETTING_NAMES.get(term.lower())) and name not in settings:
                raise line_error(path, number, Message("topic_setting_is_malformed", name=name))
            if table is idf and (value or 0) <= 0:
                raise line_error(path, number, Message("topic_idf_is_invalid"))
            if table is kinds and not glossary().kind(term):
                raise line_error(path, number, Message("glossary_lacks_kind", term=term))
            table[normalize(checked_word(term, path, number))] = 1.0 if value is None else value
    weights = with_domain_terms(terms_of_kinds(kinds) | weights, settings.get("domain-terms", 0))
    if not (positive := sum(weight > 0 for weight in weights.values())):
        raise InputError(Message("topic_has_no_terms", path=path))
    threshold = settings.get("threshold", usual_threshold(positive))
    return Topic(weights, threshold, idf, int(settings.get("title-repeats", TITLE_REPEATS)))


def with_domain_terms(weights: Mapping[str, float], weight: float) -> dict[str, float]:
    merged = dict.fromkeys(sorted(domain_terms()) if weight else (), weight) | dict(weights)
    return {term: each for term, each in merged.items() if each}


def write_topic(path: Path, topic: Topic, domain_weight: float, comment: str) -> None:
    lines = [f"# {comment}", "# Edit freely: a term and its weight on each line."]
    lines += "", f"threshold = {topic.threshold:.4f}"
    if topic.title_repeats != TITLE_REPEATS:
        lines.append(f"title-repeats = {topic.title_repeats}")
    if domain_weight:
        lines += "", "# The weight of every manufacturing term that is not listed below."
        lines.append(f"domain-terms = {domain_weight:.4f}")
    implied = with_domain_terms({}, domain_weight)
    weights = dict.fromkeys(implied, 0.0) | dict(topic.weights)
    listed = sorted(weights.items() - implied.items(), key=lambda item: (-item[1], item[0]))
    # With a space between, `iso 12` would be read back as the name of a standard.
    lines += "", *(f"{term}\t{weight:g}" for term, weight in listed)
    if topic.idf:
        lines += "", _IDF_HEADING, *(f"{term}\t{n:g}" for term, n in sorted(topic.idf.items()))
    replace_file(path, "\n".join([*lines, ""]).encode())
