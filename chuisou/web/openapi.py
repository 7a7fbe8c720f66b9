"""Describing the answers in OpenAPI, from the very classes that they are made of.

Those are plain dataclasses, which msgspec writes out. Pydantic only reads their types and notes.
"""

from dataclasses import is_dataclass
from typing import Any, TypeVar, get_args, get_type_hints

from pydantic import ConfigDict, TypeAdapter, with_config

from chuisou.web.answers import Refusal

_Shape = TypeVar("_Shape")


def _inherit_notes(schema: dict[str, Any], shape: type) -> None:
    """Pydantic reads only those that are written in the class itself."""
    for base in filter(is_dataclass, shape.__bases__):
        for name, field in TypeAdapter(described(base)).json_schema()["properties"].items():
            schema["properties"][name]["description"] = field["description"]


_CONFIG = ConfigDict(
    extra="forbid",
    use_attribute_docstrings=True,
    json_schema_serialization_defaults_required=True,
    json_schema_extra=_inherit_notes,
)


def described(shape: _Shape) -> _Shape:
    """Makes the note under each field its description, in this class and in all that it holds."""
    parts = get_args(shape)
    if isinstance(shape, type) and is_dataclass(shape):
        with_config(_CONFIG)(shape)
        parts = tuple(get_type_hints(shape).values())
    for part in parts:
        described(part)
    return shape


REFUSALS: dict[int | str, Any] = {
    "4XX": {"model": described(Refusal), "description": "A request that cannot be answered"},
    503: {"model": Refusal, "description": "The workspace cannot be read just now"},
}
