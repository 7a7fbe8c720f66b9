"""Topic files: a term and its weight on each line, and settings as `name = number`."""

import re
from pathlib import Path

from chuisou.dictionaries.characters import normalize
from chuisou.dictionaries.wordlists import checked_word, domain_terms, split_number
from chuisou.errors import InputError
from chuisou.files import line_error, numbered_lines
from chuisou.topic.relevance import Topic

BUILT_IN_TOPICS = {"manufacturing": Path(__file__).with_name("manufacturing.txt")}
DEFAULT_THRESHOLD = 0.05

_SETTING = re.compile(r"([\w-]+)\s*[=＝]\s*(.*?)(?:\s*#.*)?")


def read_topic(path: Path) -> Topic:
    weights: dict[str, float] = {}
    settings = {"threshold": DEFAULT_THRESHOLD, "domain-terms": 0.0}
    for number, line in numbered_lines(path):
        if setting := _SETTING.fullmatch(line):
            name = "threshold" if setting[1].lower() == "r" else setting[1].lower()
            if name not in settings:
                problem = f"unknown setting {setting[1]!r}; there are {' and '.join(settings)}"
                raise line_error(path, number, problem)
            if not re.fullmatch(r"0?\.\d+|0|1(?:\.0*)?", setting[2]):
                raise line_error(path, number, f"{name} must be a number from 0 to 1")
            settings[name] = float(setting[2])
        else:
            term, weight = split_number(line)
            weights[normalize(checked_word(term, path, number))] = 1.0 if weight is None else weight
    if settings["domain-terms"]:
        weights = dict.fromkeys(sorted(domain_terms()), settings["domain-terms"]) | weights
    if not any(weight > 0 for weight in weights.values()):
        raise InputError(f"{path} has no term with a positive weight. Write one term a line.")
    return Topic(
        {term: weight for term, weight in weights.items() if weight}, settings["threshold"]
    )
