"""OCR: its CPU time beside plain RapidOCR's, and its accuracy on tables whose values are known.

    python benchmarks/pictures.py MAKERS [--only cpu drawn sample]

`drawn` has Chromium draw tables of the specification pages in eight styles. `sample` prints numbers
that were read from the real pictures, to be checked against them.
"""

import html
import io
import random
import re
import shutil
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import pypdfium2
from common import arguments
from PIL import Image, ImageFilter

from chuisou.extract import extract
from chuisou.extract.blocks import Block, Location, Table
from chuisou.extract.ocr import Job
from chuisou.extract.ocr.worker import read_picture
from chuisou.extract.transcripts import Transcript
from chuisou.products.reader import read_products

SEED, DRAWN, SAMPLED = 2, 64, 200
STYLES = {
    "ruled": "td {border: 1px solid #555}",
    "pale": "td {border: 1px solid #ddd} tr:first-child {background: #2a63a8; color: #fff}",
    "dark": "body {background: #16233a; color: #eee} td {border: 1px solid #678}",
    "tiles": "td {border: 2px solid #fff; background: #dde8f3}",
    "scanned": "td {border: 1px solid #000}",
    "striped": "tr:nth-child(odd) {background: #eee} td {padding-inline: 12px}",
    "floors": "td {border-bottom: 1px solid #999; padding-inline: 12px}",
    "bare": "td {padding-inline: 1em}",
}


def as_jpeg(image: Image.Image, quality: int = 85) -> bytes:
    image.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def blocks_of(body: bytes) -> list[Block]:
    packed = read_picture(Job(body, 1, is_screened=True)).transcript
    return [Location(picture=1), *Transcript.unpack(packed or b"").blocks()]


def photographs(makers: Path) -> Iterator[bytes]:
    """Those in the catalogues, at a web page's size. A few are drawings."""
    seen = set()
    for path in sorted((makers / "documents/pdf").iterdir()):
        for page in pypdfium2.PdfDocument(path):
            for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                image = each.get_bitmap().to_pil()
                image.thumbnail((800, 800))
                if min(image.size) >= 200 and (body := as_jpeg(image)) not in seen:
                    seen.add(body)
                    yield body


def cpu(makers: Path) -> None:
    from rapidocr import RapidOCR

    tables = [path.read_bytes() for path in sorted((makers / "documents/pictures").iterdir())]
    photos = list(photographs(makers))
    plain = RapidOCR(
        params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"}
    )

    def mean_seconds(read: Callable[[bytes], object], bodies: list[bytes]) -> float:
        read(tables[-1])  # It loads the models.
        started = time.process_time()
        for body in bodies:
            read(body)
        return (time.process_time() - started) / len(bodies)

    totals = []
    for name, read in (
        ("Chuisou", blocks_of),
        ("RapidOCR", lambda body: plain(Image.open(io.BytesIO(body)).convert("RGB"))),
    ):
        table, photo = mean_seconds(read, tables), mean_seconds(read, photos)
        totals.append(table + 3 * photo)
        print(f"{name}: {table:.2f} CPU seconds a table, {photo:.2f} a photograph")
    print(f"A table and three photographs: {totals[0] / totals[1]:.2f} of RapidOCR's time")
    for name, bodies in (("tables", tables), ("photographs", photos)):
        passed = sum(read_picture(Job(it, 1, True)).transcript is None for it in bodies)
        print(f"Passed over {passed} of {len(bodies)} {name}")


def folded(text: str) -> str:
    return re.sub(r"[^\w.]|_", "", unicodedata.normalize("NFKC", text).lower())


def facts(blocks: list[Block]) -> set[tuple[object, ...]]:
    return {
        (folded(product.model), folded(spec.name), spec.min, spec.max, spec.unit)
        for product in read_products(blocks, "", "", "product")
        for spec in product.specs
        if spec.is_numeric
    }


def source_tables(makers: Path, chance: random.Random) -> list[Table]:
    """One each from some pages."""
    chosen = []
    for path in sorted((makers / "specs").rglob("*.html")):
        blocks = extract(path.read_bytes(), path.resolve().as_uri(), "text/html").blocks
        tables = [it for it in blocks if isinstance(it, Table) and 12 < len(it.cells) < 140]
        short = [it for it in tables if all(len(cell.text) < 40 for cell in it.cells)]
        if fit := [it for it in short if len(facts([it])) > 6]:
            chosen.append(chance.choice(fit))
    return chance.sample(list(dict.fromkeys(chosen)), DRAWN)


def drawings(makers: Path) -> Iterator[tuple[str, Table, bytes]]:
    from playwright.sync_api import sync_playwright

    chance = random.Random(SEED)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1000, "height": 300}, device_scale_factor=2)
        for number, table in enumerate(source_tables(makers, chance)):
            style, pick = list(STYLES)[number % len(STYLES)], chance.choice
            cell = "<td rowspan={0.rows} colspan={0.columns}>{1}"
            rows = (
                "".join(cell.format(it, html.escape(it.text)) for it in row) for row in table.rows()
            )
            tab.set_content(
                f"<!doctype html><style>body {{font: {pick([12, 13, 14, 16])}px/1.3 "
                f"'Noto {pick(['Sans', 'Serif'])} CJK SC'}} table {{border-collapse: collapse}} "
                f"div {{display: inline-block; padding: {pick([2, 20])}px}} "
                f"td {{padding: {pick([1, 3, 7])}px {pick([4, 8, 16])}px; "
                f"text-align: {pick(['center', 'center', 'left'])}}} {STYLES[style]}</style>"
                f"<div><table><tr>{'<tr>'.join(rows)}</table></div>"
            )
            image = Image.open(io.BytesIO(tab.locator("div").screenshot())).convert("RGB")
            scale = pick([0.42, 0.5, 0.5, 0.7])
            if style == "scanned":
                image = image.rotate(
                    chance.uniform(-2.5, 2.5), Image.BICUBIC, True, fillcolor="white"
                )
                image, scale = image.filter(ImageFilter.GaussianBlur(0.8)), 0.8
            size = round(image.width * scale), round(image.height * scale)
            yield style, table, as_jpeg(image.resize(size, Image.LANCZOS), pick([55, 75, 90]))


def drawn(makers: Path) -> None:
    """A value is right if its model, name, numbers and unit are all as from the table itself."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for style, table, body in list(drawings(makers)):
        wanted, found = facts([table]), facts(blocks_of(body))
        numbers = {fact[2:4] for fact in wanted}
        for name in (style, "all"):
            counts[name].update(wanted=len(wanted), found=len(found), right=len(wanted & found))
            counts[name]["known"] += sum(fact[2:4] in numbers for fact in found)
    for name, count in sorted(counts.items()):
        print(
            f"{name}: recall {count['right'] / count['wanted']:.2f}, precision "
            f"{count['right'] / count['found']:.2f}; {count['known'] / count['found']:.3f} of "
            f"{count['found']} numbers are the table's"
        )


def sample(makers: Path) -> None:
    """As many from each picture as it has, up to an equal share."""
    chance, found = random.Random(SEED), []
    for path in sorted((makers / "documents/pictures").iterdir()):
        specs = [
            f"{path.name} {product.model} | {spec.name} | {spec.text} | "
            f"{spec.min} {spec.max} {spec.unit}"
            for product in read_products(blocks_of(path.read_bytes()), "", "", "")
            for spec in product.specs
            if spec.is_numeric
        ]
        found += enumerate(chance.sample(specs, len(specs)))
    print(*sorted(line for _, line in sorted(found)[:SAMPLED]), sep="\n")


if __name__ == "__main__":
    folder, parts = arguments(__doc__, "cpu", "drawn", "sample")
    for part in parts:
        {"cpu": cpu, "drawn": drawn, "sample": sample}[part](folder)
