"""A whole page as lines and tables."""

from collections.abc import Iterable
from operator import attrgetter

from chuisou.extract.geometry.lattice import ruled_tables
from chuisou.extract.geometry.lines import phrases_of
from chuisou.extract.geometry.reading_order import reading_order
from chuisou.extract.geometry.rulings import Rulings
from chuisou.extract.geometry.words import Region, Word


def regions_of(words: list[Word], rulings: Rulings, slanted: Iterable[Word] = ()) -> list[Region]:
    """In reading order."""
    tables, words = ruled_tables(words, rulings)
    # Labels along a margin, and watermarks, would break up the lines that they lie across.
    aside = sorted((it for it in (*words, *slanted) if it.is_turned), key=attrgetter("order"))
    phrases = phrases_of([word for word in words if not word.is_turned])
    return [*reading_order([*phrases, *tables], rulings.horizontal), [*aside]]
