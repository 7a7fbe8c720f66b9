"""What a sheet shows besides its bare values."""

from dataclasses import dataclass, field

from chuisou.extract.formats.sheets import Place


@dataclass(slots=True)
class Appearance:
    """Each mapping has only the cells that it applies to."""

    number_formats: dict[Place, str] = field(default_factory=dict)
    texts: dict[Place, str] = field(default_factory=dict)
    """Of cells with superscripts or subscripts."""
    links: dict[Place, str] = field(default_factory=dict)
    header_rows: list[range] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
