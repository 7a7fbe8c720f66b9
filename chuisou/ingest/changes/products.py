"""How a page's products differ: models that came or went, and each value before and after."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from chuisou.products.records import Product, Spec
from chuisou.store.changes import LineChange, ProductChange, ValueChange


def product_changes(
    old: Sequence[Product], new: Sequence[Product], lines: Sequence[LineChange]
) -> Iterator[ProductChange]:
    """Only what these lines account for, since a new template may be read otherwise too."""
    lost, gained = (
        _squeezed("".join(side))
        for side in ((line.before for line in lines), (line.after for line in lines))
    )
    for before, after in _paired(old, new):
        if before and after:
            values = [
                value
                for value, was, now in _values(before, after)
                if (was and was in lost) or (now and now in gained)
            ]
            if values:
                yield ProductChange(after.name, after.model, "changed", values)
        elif before and _is_named(before, lost):
            yield ProductChange(before.name, before.model, "gone", _all_values(before, after))
        elif after and _is_named(after, gained):
            yield ProductChange(after.name, after.model, "added", _all_values(before, after))


def _paired(
    old: Sequence[Product], new: Sequence[Product]
) -> Iterator[tuple[Product | None, Product | None]]:
    """By model, or failing that by name. Those of one model go in order, once equals are out."""
    is_one = len(old) == len(new) == 1 and not (old[0].model and new[0].model)
    groups: dict[str, tuple[list[Product], list[Product]]] = defaultdict(lambda: ([], []))
    same = Counter(map(_content, old)) & Counter(map(_content, new))
    for side, products in enumerate((old, new)):
        left = same.copy()
        for product in products:
            left[content := _content(product)] -= 1
            if left[content] < 0:
                groups["" if is_one else product.model or product.name][side].append(product)
    for before, after in groups.values():
        yield from zip_longest(before, after)


def _content(product: Product) -> tuple[str | Spec, ...]:
    return product.model or product.name, *product.specs


def _values(
    before: Product | None, after: Product | None
) -> Iterator[tuple[ValueChange, str, str]]:
    """Each with its two texts as the page prints them."""
    old, new = _by_name(before), _by_name(after)
    for name in old | new:
        was, now = old.get(name, {}), new.get(name, {})
        went, came = (
            [text for text in one if one[text] != other.get(text)]
            for one, other in ((was, now), (now, was))
        )
        for left, right in zip_longest(went, came, fillvalue=""):
            value = ValueChange(name, was.get(left, ""), now.get(right, ""))
            yield value, _squeezed(left), _squeezed(right)


def _all_values(before: Product | None, after: Product | None) -> list[ValueChange]:
    return [value for value, _, _ in _values(before, after)]


def _by_name(product: Product | None) -> dict[str, dict[str, str]]:
    """Each printed text, and that with the unit which its label gave."""
    named: dict[str, dict[str, str]] = defaultdict(dict)
    for spec in product.specs if product else ():
        is_bare = spec.unit and spec.text[-1:].isdecimal() and spec.unit not in spec.text
        named[spec.name].setdefault(spec.text, f"{spec.text} {spec.unit}" if is_bare else spec.text)
    return named


def _is_named(product: Product, text: str) -> bool:
    return _squeezed(product.model or product.name) in text


def _squeezed(text: str) -> str:
    return "".join(text.split())
