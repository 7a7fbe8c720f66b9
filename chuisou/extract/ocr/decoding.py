"""From a picture file or a page of a PDF to upright, opaque pixels."""

import io
import math
import warnings
from contextlib import closing

import cv2
import numpy as np
import pypdfium2
from PIL import Image, ImageOps

from chuisou.extract.document import NotReadable
from chuisou.extract.formats.pdf.artwork import Artwork
from chuisou.extract.formats.pdf.scans import unread_of
from chuisou.extract.formats.pdf.text_layer import read_words
from chuisou.extract.ocr.pixels import Pixels
from chuisou.messages import english
from chuisou.reasons import Reason

MOST_PIXELS = 80_000_000
"""An A3 scan at 600 dots an inch has 70 million, and so has a strip of 1,200 by 58,000."""
LONGEST_SIDE = 65_000

_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF")  # No other decoder sees a site's bytes.
_MOST_KEPT = 30_000_000
_ENOUGH_ACROSS = 2500  # The shorter side of A4 at 300 dots an inch.
_PIXELS_PER_POINT = 200 / 72
_MOST_RENDERED = 12_000_000
_VIEW_QUALITY = 75


def picture_pixels(body: bytes, frame: int) -> Pixels:
    """The size is checked before anything is unpacked."""
    too_large = NotReadable(
        Reason.TOO_LARGE,
        english("picture_has_too_many_pixels", millions=MOST_PIXELS // 10**6, side=LONGEST_SIDE),
    )
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(body), formats=_FORMATS) as image,
        ):
            image.seek(frame - 1)
            if math.prod(image.size) > MOST_PIXELS or max(image.size) > LONGEST_SIDE:
                raise too_large
            ImageOps.exif_transpose(image, in_place=True)
            return _in_colour(_opaque(_reduced(_in_bytes(image))))
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, EOFError, SyntaxError, ValueError) as error:
        raise NotReadable(Reason.UNREADABLE_PICTURE, english("picture_is_damaged")) from error


def _in_bytes(image: Image.Image) -> Image.Image:
    """Converting would cut the 16 bits of a scan off at 255, and not scale them."""
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    is_grey = image.mode in ("1", "L")
    mode = "RGBA" if image.has_transparency_data else "L" if is_grey else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _reduced(image: Image.Image) -> Image.Image:
    """A fax has half as many dots to the inch down as across."""
    across, down = map(float, image.info.get("dpi") or (1, 1))
    stretch = across / down if down and 0.4 < across / down < 2.5 else 1
    width, height = image.width, image.height * stretch
    factor = min(1, _ENOUGH_ACROSS / min(width, height), math.sqrt(_MOST_KEPT / (width * height)))
    size = math.ceil(factor * width), math.ceil(factor * height)
    return image if size == image.size else image.resize(size, Image.Resampling.BILINEAR)


def _opaque(image: Image.Image) -> Image.Image:
    """On white, unless all that it shows is light, and so was meant for a dark page."""
    if image.mode != "RGBA":
        return image
    shown = np.asarray(image.convert("L"))[np.asarray(image.getchannel("A")) > 127]
    is_light = shown.size and shown.min() > 160 and 2 * shown.size < math.prod(image.size)
    ground = Image.new("RGB", image.size, "black" if is_light else "white")
    ground.paste(image, mask=image)
    return ground


def _in_colour(image: Image.Image) -> Pixels:
    code = cv2.COLOR_GRAY2BGR if image.mode == "L" else cv2.COLOR_RGB2BGR
    return cv2.cvtColor(np.asarray(image), code)


def page_pixels(body: bytes, number: int) -> tuple[Pixels, bool]:
    """A scanned page whole, or else only its pictures on white, and whether it is the latter."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf, closing(pdf[number - 1]) as page:
            width, height = page.get_size()
            scale = min(
                _PIXELS_PER_POINT,
                math.sqrt(_MOST_RENDERED / max(width * height, 1)),
                LONGEST_SIDE / max(width, height, 1),
            )
            bitmap = page.render(scale, force_bitmap_format=pypdfium2.raw.FPDFBitmap_BGR)
            pixels: Pixels = bitmap.to_numpy().copy()
            unread = unread_of(page, read_words(page), Artwork(page))
            if unread.is_scan:
                return pixels, False
            shown, to_bitmap = np.full_like(pixels, 255), bitmap.get_posconv(page).to_bitmap
            for left, bottom, right, top in unread.pictures:
                xs, ys = np.sort([to_bitmap(left, bottom), to_bitmap(right, top)], 0).clip(0).T
                shown[slice(*ys), slice(*xs)] = pixels[slice(*ys), slice(*xs)]
            return shown, True
    except pypdfium2.PdfiumError as error:
        raise NotReadable(Reason.UNREADABLE_PDF, str(error)) from error


def as_jpeg(pixels: Pixels) -> bytes:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, _VIEW_QUALITY])[1].tobytes()
