"""Brands by any of their names: 卡特, 卡特彼勒 and Caterpillar."""

from functools import cache
from pathlib import Path

from chuisou.dictionaries.glossary import name_key


def brand_names(name: str) -> list[str]:
    """The usual one first. Empty if it is no known brand."""
    return _brands().get(name_key(name), [])


@cache
def _brands() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("brands.txt").read_text("utf-8").splitlines()
    groups = [line.split(", ") for line in lines if not line.startswith("#")]
    return {name.lower().replace(" ", ""): names for names in groups for name in names}
