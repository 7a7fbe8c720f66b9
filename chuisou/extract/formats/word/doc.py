"""Putting right the merged cells of a .doc file's tables.

office-oxide leaves out a cell that continues the one above, and credits it to the cell with the
same number in that row. After a wide cell that is another column, and values would shift. So the
file is read again with nothing merged, and the cells that were left out show what is.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

Node: TypeAlias = dict[str, Any]

# sprmTDefTable ([MS-DOC] 2.9.321): its length, a count of cells, their edges, and a TC80 each.
_ROW_DEFINITION = re.compile(rb"\x08\xd6(..)([\x01-\x3f])", re.DOTALL)
_TC80_BYTES = 20
_VERTICAL_MERGE = 0x60


def tree_of(body: bytes, parse: Callable[[bytes], Node]) -> Node:
    merged = parse(body)
    if (plain := _unmerged(body)) == body:
        return merged
    tree = parse(plain)
    for rows, shortened in zip(_rows_of_tables(tree), _rows_of_tables(merged), strict=True):
        _merge(rows, shortened)
    return tree


def _unmerged(body: bytes) -> bytes:
    result = bytearray(body)
    for found in _ROW_DEFINITION.finditer(body):
        end, count = found.end(1) + int.from_bytes(found[1], "little") - 1, found[2][0]
        flags = range(found.end() + 2 * (count + 1), end, _TC80_BYTES)
        if end <= len(body) and len(flags) <= count and (end - flags.start) % _TC80_BYTES == 0:
            for offset in flags:
                result[offset] &= ~_VERTICAL_MERGE
    return bytes(result)


def _rows_of_tables(tree: Node) -> Iterator[list[Node]]:
    elements = (element for section in tree["sections"] for element in section["elements"])
    return (element["rows"] for element in elements if element["type"] == "table")


def _merge(rows: list[Node], shortened: list[Node]) -> None:
    above: dict[tuple[int, int], Node] = {}  # By first column and width.
    for row, short in zip(rows, shortened, strict=True):
        cells, kept = row["cells"], short["cells"]
        # Of two blank neighbours either may be the one left out. Then both stay blank.
        from_right = {len(cells) - 1 - it for it in _left_out(cells[::-1], kept[::-1])}
        continuing = from_right.intersection(_left_out(cells, kept))
        row["cells"], owners, column = [], {}, 0
        for number, cell in enumerate(cells):
            place = column, cell["col_span"]
            if number in continuing and place in above and not cell["content"]:
                above[place]["row_span"] += 1
                owners[place] = above[place]
            else:
                row["cells"].append(owners.setdefault(place, cell))
            column += cell["col_span"]
        above = owners


def _left_out(cells: list[Node], kept: list[Node]) -> Iterator[int]:
    waiting = [(cell["content"], cell["col_span"]) for cell in reversed(kept)]
    for number, cell in enumerate(cells):
        if waiting and waiting[-1] == (cell["content"], cell["col_span"]):
            waiting.pop()
        else:
            yield number
