"""Pictures of tables and of other things, drawn here so that their true values are known."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

PUMPS = (
    ("型号", "流量(m3/h)", "扬程(m)", "功率(kW)"),
    ("QLB50-32", "12.5", "32", "3"),
    ("QLB65-40", "25", "48", "7.5"),
    ("QLB80-50", "50", "69", "18.5"),
)
FANS = (
    ("型号", "风量(m3/h)", "转速(r/min)"),
    ("TFG-410", "3600", "1450"),
    ("TFG-560", "8200", "960"),
)

_FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")


@cache
def font(size):
    if not _FONT.exists():
        pytest.skip("No Noto Sans CJK. On Debian: apt-get install fonts-noto-cjk")
    return ImageFont.truetype(_FONT, size, index=2)


def table(rows=PUMPS, title="离心泵技术参数", style="ruled", ink="black", ground="white", pad=22):
    """A cell of None is part of the one to its left, and "^" of the one above."""
    size, height, mode = 16, 30, "RGB" if ground else "RGBA"
    widths = [
        max(font(size).getlength(row[at] or "") for row in rows if None not in row[at : at + 2])
        + pad
        for at in range(len(rows[0]))
    ]
    xs, top = np.cumsum([12, *widths]).round().tolist(), 12 + 36 * bool(title)
    image = Image.new(mode, (int(xs[-1]) + 12, top + height * len(rows) + 12), ground or 0)
    draw = ImageDraw.Draw(image)
    draw.text((12, 10), title, ink, font(22))
    for number, row in enumerate(rows):
        for at, text in enumerate(row):
            if text in (None, "^"):
                continue
            end = next((it for it in range(at + 1, len(row)) if row[it] is not None), len(row))
            below = range(number + 1, len(rows))
            foot = next((it for it in below if rows[it][at] != "^"), len(rows))
            box = xs[at], top + height * number, xs[end], top + height * foot
            if style == "ruled":
                draw.rectangle(box, outline=ink)
            elif style == "striped" and number % 2 == 0:
                draw.rectangle(box, "#e4e9f0")
            elif style == "tiles" and number % 2 == 0:
                draw.rectangle(box, "#dde3ec", "white")
            elif style == "floors":
                draw.line((box[0], box[3], *box[2:]), ink)
            draw.text(((box[0] + box[2]) / 2, (box[1] + box[3]) / 2), text, ink, font(size), "mm")
    return image


def photograph(seed=0, size=(640, 480)):
    """Shapes with shading and grain."""
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.integers(256, size=(6, 8, 3), dtype=np.uint8)).resize(size)
    draw = ImageDraw.Draw(image)
    for x, y, width, height in random.integers(20, size[1] // 2, size=(12, 4)).tolist():
        colour = tuple(random.integers(256, size=3).tolist())
        draw.rounded_rectangle((2 * x, 2 * y, 2 * x + width, 2 * y + height), 12, colour)
    grain = random.normal(0, 6, (*size[::-1], 1))
    blurred = np.asarray(image.filter(ImageFilter.GaussianBlur(1)))
    return Image.fromarray((blurred + grain).clip(0, 255).astype(np.uint8))


def banner(words="匠心制造 品质为先"):
    image = photograph(1, (900, 200))
    ImageDraw.Draw(image).text((40, 60), words, "white", font(48))
    return image


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def scan(*images):
    """A PDF of these pages, with no text layer."""
    return saved(images[0], "PDF", save_all=True, append_images=images[1:], quality=90)


def values(product):
    return {spec.name: spec.min for spec in product.specs}
