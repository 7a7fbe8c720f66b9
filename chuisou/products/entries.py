"""What one row, column or run of lines says, before the page's products are made from them."""

from dataclasses import dataclass, field

from chuisou.extract.blocks import Location
from chuisou.products.labels import Label
from chuisou.products.records import Spec


@dataclass(slots=True)
class Entry:
    model: str = ""
    name: str = ""
    specs: list[Spec] = field(default_factory=list)
    is_one_of_several: bool = False
    """Otherwise it may describe a whole series."""
    evidence: int = 0
    """How many of its values are numbers under a known attribute or with a unit."""
    caption: str = ""
    """The product that the heading above it names."""
    location: Location = field(default_factory=Location)


def is_evidence(label: Label, spec: Spec) -> bool:
    """Shares, durations and prices are as common in news as in specifications."""
    is_measure = spec.unit not in ("", "%", "年", "月", "d", "元", "万元")
    return spec.is_numeric and (is_measure or label.is_listed or label.is_symbol)
