"""Ways to narrow a list of products, each with the number that it would leave."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from chuisou.dictionaries.characters import fold
from chuisou.products.attributes import Attributes
from chuisou.search.products.columns import Column
from chuisou.search.products.comparison import Comparison
from chuisou.search.products.results import Choice, Filter

PRODUCTS_SAMPLED = 300
"""Choices come from about so many. Their counts are of all."""

_MOST_FILTERS = 8
_MOST_CHOICES = 6
_WORD = re.compile(r'[^\s,，;；=<>"“”]{1,16}')  # What a query can hold as one value.
_NOT_IN_A_NAME = re.compile(r"[(（].*?[)）]|[\W_]")


def filters_of(sample: Comparison, total: int, count: Callable[[str], int]) -> list[Filter]:
    """`count` gives the products that are left when a condition is added."""
    filters = []
    for column in sample.shared_columns(2 * _MOST_FILTERS):
        texts = list(_numbers(column)) if column.is_numeric else _words(column)
        for name in _spellings(column.name, sample.attributes):
            choices = (Choice(text, f"{name}={text}", count(f"{name}={text}")) for text in texts)
            if useful := [choice for choice in choices if 0 < choice.products < total]:
                filters.append(Filter(column.name, useful))
                break
        if len(filters) == _MOST_FILTERS:
            break
    return filters


def _spellings(name: str, attributes: Attributes) -> Iterable[str]:
    """As printed, and then without what says nothing: in a query, 机床净重 would ask for a 机床."""
    attribute = attributes.parse(name)
    short = attribute.head and attribute.key[1] + attribute.head
    return filter(None, dict.fromkeys((_NOT_IN_A_NAME.sub("", name), short)))


def _numbers(column: Column) -> Iterator[str]:
    """Each value, or if there are many, ranges that hold about as many each."""
    if any(len(value.ranges) > 1 and re.search("[×xX*]", value.text) for value in column.values):
        return
    ends = (end for value in column.values for span in value.ranges for end in span)
    numbers = sorted({end for end in ends if end is not None})
    size = -(-len(numbers) // _MOST_CHOICES)
    for start in range(0, len(numbers), size):
        span = dict.fromkeys((numbers[start], numbers[start : start + size][-1]))
        yield "~".join(f"{end:.9f}".rstrip("0").rstrip(".") for end in span) + column.unit


def _words(column: Column) -> list[str]:
    """The commonest, and each once: 西門子 is 西门子."""
    spellings: dict[str, str] = {}
    counts = Counter(spellings.setdefault(fold(it.text), it.text) for it in column.values)
    return [text for text, _ in counts.most_common() if _WORD.fullmatch(text)][:_MOST_CHOICES]
