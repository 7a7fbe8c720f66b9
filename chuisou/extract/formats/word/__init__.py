"""Word documents, from the tree that office-oxide makes of .docx and .doc alike."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal

import msgspec
import office_oxide

from chuisou.extract.blocks import Cell, Paragraph, Table
from chuisou.extract.document import Document, NotReadable, one_line
from chuisou.extract.formats.assembly import LONGEST_HEADING, assemble
from chuisou.extract.formats.registry import ZIP_SIGNATURES
from chuisou.extract.formats.runs import join_runs
from chuisou.extract.formats.unpacking import needs_password
from chuisou.extract.formats.word.doc import Node, tree_of
from chuisou.extract.formats.word.docx import simplified
from chuisou.extract.symbol_font import from_symbol_font
from chuisou.extract.tidying import tidy
from chuisou.messages import english
from chuisou.reasons import Reason

_OPENING_LINES = 3
_TITLE_HALF_POINTS = 30  # 小三, against 21 or 24 for body text.


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    sections = _tree(body)["sections"]
    elements = [element for section in sections for element in section["elements"]]
    margins = [
        part
        for section in sections
        for name, part in section.items()
        if name.endswith(("header", "footer")) and part
    ]
    blocks = [*_blocks(elements), *dict.fromkeys(_blocks(margins))]
    return assemble(_title(elements), blocks, url)


def _tree(body: bytes) -> Node:
    try:
        if body.startswith(ZIP_SIGNATURES):
            tree = _parse(simplified(body), "docx")
        else:
            tree = tree_of(body, _parse)
    except office_oxide.OfficeOxideError as error:
        if "encrypted" in str(error).lower():
            raise needs_password() from error
        detail = english("not_a_word_document", cause=one_line(str(error), 200))
        raise NotReadable(Reason.UNREADABLE_FILE, detail) from error
    if tree["metadata"].get("text_truncated"):
        raise NotReadable(Reason.UNREADABLE_FILE, english("word_text_breaks_off"))
    return tree


def _parse(body: bytes, kind: Literal["doc", "docx"] = "doc") -> Node:
    with office_oxide.Document.from_bytes(body, kind) as document:
        tree = document.to_ir_json()
    return msgspec.json.decode(tree, type=Node)


def _blocks(nodes: Iterable[Node]) -> Iterator[Paragraph | Table]:
    for node in nodes:
        if (kind := node.get("type")) == "table":
            yield from _tables(node)
        elif kind in ("paragraph", "heading"):
            lines = filter(None, map(tidy, _text(node).split("\n")))
            yield from (Paragraph(line, kind == "heading") for line in lines)
        elif isinstance(content := node.get("content") or node.get("items") or [], str):
            yield from map(Paragraph, filter(None, map(tidy, content.split("\n"))))
        else:  # A list, an item of one, a text box or a note.
            yield from _blocks([*content, *filter(None, [node.get("nested")])])


def _text(paragraph: Node) -> str:
    def text(run: Node) -> str:
        if run["type"] == "line_break":
            return "\n"
        words: str = run.get("text", "")
        return from_symbol_font(words) if run.get("font_name") == "Symbol" else words

    runs = ((text(run), run.get("vertical_align")) for run in paragraph["content"])
    return join_runs(runs).replace("\u2011", "-")  # YE4-180L must be found with a plain hyphen.


def _tables(table: Node) -> Iterator[Table]:
    """The table, and after it those in its cells, each with its own columns."""
    cells, nested = [], []
    covered: dict[int, int] = {}  # By column, the first row below a merged cell.
    for row, line in enumerate(table["rows"]):
        column, is_header = 0, line.get("repeat_as_header", False)
        for cell in line["cells"]:
            while covered.get(column, 0) > row:
                column += 1
            blocks = list(_blocks(cell["content"]))
            nested += [block for block in blocks if isinstance(block, Table)]
            text = tidy("\n".join(it.text for it in blocks if isinstance(it, Paragraph)))
            height, width = cell["row_span"], cell["col_span"]
            cells.append(Cell(row, column, text, height, width, is_header))
            covered.update(dict.fromkeys(range(column, column + width), row + height))
            column += width
    if (outer := Table.of(cells, tidy(table.get("caption") or ""))).text:
        yield outer
    yield from nested


def _title(elements: list[Node]) -> str:
    """Few people use heading styles: a title is more often just centred, bold or large."""
    lines = (
        (text, node)
        for node in elements
        if node["type"] in ("paragraph", "heading") and (text := tidy(_text(node)))
    )
    for text, node in islice(lines, _OPENING_LINES):
        runs = [run for run in node["content"] if run.get("text", "").strip()]
        stands_out = (
            node["type"] == "heading"
            or node.get("alignment") == "center"
            or all(run.get("bold") for run in runs)
            or all((run.get("font_size_half_pt") or 0) >= _TITLE_HALF_POINTS for run in runs)
        )
        if stands_out and len(text) <= LONGEST_HEADING:
            return text
    return ""
