"""What one row, column or run of lines says, before the page's products are made from them."""

from dataclasses import dataclass, field

from chuisou.extract.blocks import Location
from chuisou.products.labels import Label
from chuisou.products.records import Spec

_EVERYDAY = ("", "%", "年", "月", "d", "h", "min", "元", "万元", "g", "mL", "斤")


@dataclass(slots=True)
class Entry:
    model: str = ""
    name: str = ""
    specs: list[Spec] = field(default_factory=list)
    is_one_of_several: bool = False
    """Otherwise it may describe a whole series."""
    evidence: int = 0
    """How many of its values are numbers under a known attribute or with a unit."""
    variant: str = ""
    """What tells it from others with the same model or none, such as its nominal size."""
    size: str = ""
    """Such as DN50. It stands for a model that has no other number."""
    caption: str = ""
    """The product that the heading above it names."""
    location: Location = field(default_factory=Location)
    rows: dict[str, int] = field(default_factory=dict)
    """As a product's."""


def is_evidence(label: Label, spec: Spec) -> bool:
    """Shares, durations, prices and spoonfuls are as common elsewhere as in specifications."""
    return spec.is_numeric and (label.is_listed or spec.unit not in _EVERYDAY)
