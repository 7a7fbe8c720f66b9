"""Reading PDFs with their tables, beside pdfplumber: speed, and how many labelled facts are found.

The folder holds the PDFs at any depth, and a facts.jsonl with `file`, `model`, `min` and `max`.
"""

import io
import logging
import re
import time
from pathlib import Path
from typing import Any, NamedTuple

import pdfplumber
from common import arguments, json_lines, seconds

from chuisou.extract.blocks import Table, text_of
from chuisou.extract.formats.pdf import read_blocks

NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Reading(NamedTuple):
    text: str
    rows: list[list[str]]


def ours(body: bytes) -> Reading:
    blocks = read_blocks(body)[2]
    rows = [row for block in blocks if isinstance(block, Table) for row in block.grid()]
    return Reading(text_of(blocks), rows)


def plumbers(body: bytes) -> Reading:
    texts, rows = [], []
    with pdfplumber.open(io.BytesIO(body)) as document:
        for page in document.pages:
            texts.append(page.extract_text())
            rows += [[cell or "" for cell in row] for it in page.extract_tables() for row in it]
    return Reading("\n".join(texts), rows)


def has_numbers(text: str, fact: dict[str, Any]) -> bool:
    found = set(map(float, NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))))
    return {abs(fact[end]) for end in ("min", "max") if fact[end] is not None} <= found


def has_model(text: str, fact: dict[str, Any]) -> bool:
    return "".join(fact["model"].split()) in "".join(text.split())


def is_on_its_row(rows: list[list[str]], fact: dict[str, Any]) -> bool:
    """One cell of a table's row has the model, and another the numbers."""
    return any(
        has_numbers(cell, fact) and not has_model(cell, fact)
        for row in rows
        if any(has_model(cell, fact) for cell in row)
        for cell in row
    )


def main(folder: Path) -> None:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    paths = sorted(folder.rglob("*.pdf"))
    bodies = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    facts = [fact for fact in json_lines(folder / "facts.jsonl") if fact["file"] in bodies]
    print(f"{len(bodies)} files, {len(facts)} facts\n")
    print("| Reader | Seconds | CPU seconds | Facts in the text | On the model's row |")
    print("|---|---|---|---|---|")
    for name, read in (("Chuisou", ours), ("pdfplumber", plumbers)):
        readings = {file: read(body) for file, body in bodies.items()}
        started = time.process_time()
        took = seconds(lambda read=read: list(map(read, bodies.values())))
        cpu = time.process_time() - started
        pairs = [(readings[fact["file"]], fact) for fact in facts]
        in_text = sum(has_model(it.text, fact) and has_numbers(it.text, fact) for it, fact in pairs)
        on_row = sum(is_on_its_row(it.rows, fact) for it, fact in pairs)
        print(f"| {name} | {took:.2f} | {cpu:.2f} | {in_text} | {on_row} |")


if __name__ == "__main__":
    main(arguments(__doc__)[0])
