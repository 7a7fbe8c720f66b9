"""Topic files: a term and its weight on each line, and settings as `name = number`."""

import re
from collections.abc import Mapping
from pathlib import Path

from chuisou.dictionaries.characters import normalize
from chuisou.dictionaries.wordlists import checked_word, domain_terms, entry_lines, split_number
from chuisou.errors import InputError
from chuisou.files import line_error, replace_file
from chuisou.segmenter import is_word
from chuisou.topic.relevance import Topic, usual_threshold

BUILT_IN_TOPICS = {"manufacturing": Path(__file__).with_name("manufacturing.txt")}

_SETTING = re.compile(r"([\w-]+)\s*[=＝]\s*(.*?)(?:\s*#.*)?")
_SETTING_NAMES = {"threshold": "threshold", "r": "threshold", "domain-terms": "domain-terms"}
_IDF_HEADING = "[idf]"


def topic_path(name: str, folder: Path) -> Path:
    path = BUILT_IN_TOPICS.get(name) or folder / Path(name).expanduser()
    if not path.exists():
        known = ", ".join(BUILT_IN_TOPICS)
        raise InputError(f"The topic {name} is neither a file nor a built-in one ({known}).")
    return path


def read_topic(path: Path) -> Topic:
    weights: dict[str, float] = {}
    idf: dict[str, float] = {}
    settings: dict[str, float] = {}
    table = weights
    for number, line in entry_lines(path):
        if line.lower() == _IDF_HEADING:
            table = idf
        elif setting := _SETTING.fullmatch(line):
            if not (name := _SETTING_NAMES.get(setting[1].lower())):
                problem = f"unknown setting {setting[1]!r}; there are threshold and domain-terms"
                raise line_error(path, number, problem)
            if not re.fullmatch(r"0?\.\d+|0|1(?:\.0*)?", setting[2]):
                raise line_error(path, number, f"{name} must be a number from 0 to 1")
            settings[name] = float(setting[2])
        else:
            term, value = split_number(line)
            if not is_word(term):  # A ruled line, or a spreadsheet's empty row.
                continue
            if (name := _SETTING_NAMES.get(term.lower())) and name not in settings:
                raise line_error(path, number, f"write the setting as `{name} = NUMBER`")
            if table is idf and (value or 0) <= 0:
                raise line_error(path, number, "each term under [idf] needs a number above 0")
            table[normalize(checked_word(term, path, number))] = 1.0 if value is None else value
    weights = with_domain_terms(weights, settings.get("domain-terms", 0))
    if not (positive := sum(weight > 0 for weight in weights.values())):
        raise InputError(f"{path} has no term with a positive weight. Write one term a line.")
    return Topic(weights, settings.get("threshold", usual_threshold(positive)), idf)


def with_domain_terms(weights: Mapping[str, float], weight: float) -> dict[str, float]:
    merged = dict.fromkeys(sorted(domain_terms()) if weight else (), weight) | dict(weights)
    return {term: each for term, each in merged.items() if each}


def write_topic(path: Path, topic: Topic, domain_weight: float, comment: str) -> None:
    lines = [f"# {comment}", "# Edit freely: a term and its weight on each line."]
    lines += "", f"threshold = {topic.threshold:.4f}"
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
