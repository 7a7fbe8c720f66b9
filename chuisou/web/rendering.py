"""Templates to HTML. Whatever came from a page or a query stays text."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from html import escape
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from xxhash import xxh3_64_hexdigest

from chuisou.extract.blocks import Location, Table
from chuisou.messages import catalogue
from chuisou.sanitize import plain
from chuisou.search.changes.excerpts import excerpts
from chuisou.search.snippets import Highlighter
from chuisou.store.changes import ProductChange, ValueChange
from chuisou.urls import readable
from chuisou.web.addresses import anchor, query_in, query_without
from chuisou.web.paging import DEEPEST_RESULT, MOST_ROWS
from chuisou.workspace.reports import cosine_text


def render(template: str, language: str, **values: object) -> str:
    page = _environment().get_template(template).render(values, t=catalogue(language))
    return plain(page)  # Escaping leaves the controls that would reverse the text around them.


def load_templates() -> None:
    for name in _environment().list_templates():
        _environment().get_template(name)


@cache
def static_files() -> dict[str, bytes]:
    folder = files(__package__) / "static"
    return {each.name: each.read_bytes() for each in folder.iterdir() if each.is_file()}


def _marked(text: str, spans: Sequence[tuple[int, int]]) -> Markup:
    parts: list[str] = []
    done = 0
    for start, end in spans:
        parts += escape(text[done:start]), "<mark>", escape(text[start:end]), "</mark>"
        done = end
    return Markup("".join(parts) + escape(text[done:]))


def _highlighted(text: str, highlighter: Highlighter | None) -> Markup:
    return _marked(text, highlighter.highlights(text) if highlighter else ())


def _figures(ranges: Sequence[tuple[float | None, float | None]]) -> str:
    def shown(least: float | None, most: float | None) -> str:
        if least is None or most is None:
            return f"≤ {most:.12g}" if least is None else f"≥ {least:.12g}"
        return f"{least:.12g}" if least == most else f"{least:.12g} ~ {most:.12g}"

    return " / ".join(shown(*ends) for ends in ranges)


def _changed_values(products: Sequence[ProductChange]) -> list[tuple[ProductChange, ValueChange]]:
    return [(it, value) for it in products if it.kind == "changed" for value in it.values]


def _moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds).astimezone():%Y-%m-%d %H:%M:%S %z}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["table"] = lambda block: isinstance(block, Table)
    environment.tests["location"] = lambda block: isinstance(block, Location)
    environment.filters.update(
        marked=_marked,
        highlighted=_highlighted,
        readable=readable,
        moment=_moment,
        number="{:,}".format,
        percent="{:.0%}".format,
        cosine=cosine_text,
        exactly="{:.15g}".format,
        figures=_figures,
        anchor=anchor,
        without=query_without,
        in_place=query_in,
        excerpts=excerpts,
        changed_values=_changed_values,
        minute="{:%Y-%m-%d %H:%M}".format,
    )
    # In the address of each static file, so that browsers may keep those for good.
    edition = xxh3_64_hexdigest(b"".join(body for _, body in sorted(static_files().items())))
    environment.globals = {
        "edition": edition[:8],
        "deepest": DEEPEST_RESULT,
        "most_rows": MOST_ROWS,
    }
    return environment
