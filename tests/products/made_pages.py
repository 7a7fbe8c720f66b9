"""Made-up pages with specifications. In a table, `<r2>` and `<c2>` after a cell are its spans."""

import re
from io import BytesIO

from warcio import StatusAndHeaders, WARCWriter

from chuisou.extract.blocks import Cell, Paragraph, Table
from chuisou.products.reader import read_products


def table(text):
    cells, taken = [], set()
    for row, line in enumerate(text.strip().split("\n")):
        column = 0
        for cell in line.strip().split("|"):
            while (row, column) in taken:
                column += 1
            rows, columns = (int((re.search(rf"<{it}(\d+)>", cell) or "01")[1]) for it in "rc")
            cells.append(Cell(row, column, re.sub(r"<[rc]\d+>", "", cell), rows, columns))
            taken |= {(row + i, column + j) for i in range(rows) for j in range(columns)}
            column += columns
    return Table.of(cells)


def blocks(*parts):
    lines = (
        [table(part)] if "|" in part else [Paragraph(it.strip()) for it in part.split("\n")]
        for part in parts
    )
    return [block for each in lines for block in each]


def read(heading, *parts, kind="product"):
    return read_products(blocks(*parts), heading, heading, kind)


def shown(spec):
    if not spec.is_numeric:
        return spec.text
    ends = ["" if end is None else f"{end:.12g}" for end in (spec.min, spec.max)]
    return "..".join(ends[: 1 + (spec.min != spec.max)]) + spec.unit


def summary(products):
    """For each, its model and then its values, as in `A1: 功率=5kW 行程=10..20mm`."""
    return [
        f"{it.model}: " + " ".join(f"{spec.name}={shown(spec)}" for spec in it.specs)
        for it in products
    ]


def html(heading, *parts):
    body = []
    for block in blocks(*parts):
        if isinstance(block, Paragraph):
            body.append(f"<p>{block.text}</p>")
            continue
        cell = "<td rowspan={0.rows} colspan={0.columns}>{0.text}</td>".format
        rows = ("<tr>" + "".join(map(cell, row)) for row in block.rows())
        body.append(f"<table>{''.join(rows)}</table>")
    return f"<meta charset=utf-8><title>{heading}</title><h1>{heading}</h1>{''.join(body)}"


def write_warc(path, pages):
    """Each address with its heading and parts."""
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for url, parts in pages.items():
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            body = BytesIO(html(*parts).encode())
            writer.write_record(
                writer.create_warc_record(url, "response", body, http_headers=headers)
            )
    return path
