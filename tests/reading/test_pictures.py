import io
import socket
import struct
import zlib

import numpy as np
import pypdfium2
import pytest
from drawn import FANS, PUMPS, banner, photograph, saved, scan, table
from made_pdfs import column, pdf, text
from PIL import Image, ImageFilter

from chuisou.extract import NotReadable, Response, extract
from chuisou.extract.blocks import UNSURE, Location, Table
from chuisou.extract.formats.html.pictures import picture_urls
from chuisou.extract.ocr import Job, worker
from chuisou.extract.ocr.decoding import picture_pixels
from chuisou.extract.ocr.engine import Engine
from chuisou.extract.ocr.transcribing import transcribe
from chuisou.extract.transcripts import Phrase, Transcript, with_transcripts
from chuisou.products.reader import read_products

URL = "http://maker.example/a/b.html"


def read(body, frame=1, *, is_screened=True):
    return worker.read_picture(Job(body, frame, is_screened))


def grids(body, frame=1):
    blocks = Transcript.unpack(read(body, frame).transcript).blocks()
    found = [block.grid() for block in blocks if isinstance(block, Table)]
    return [tuple(tuple(as_drawn(cell) for cell in row) for row in grid) for grid in found]


def as_drawn(cell):
    return cell.translate(str.maketrans("（）³", "()3", " "))


@pytest.mark.parametrize(
    "look",
    [
        {"style": "ruled"},
        {"style": "ruled", "pad": 5},
        {"style": "striped"},
        {"style": "tiles"},
        {"style": "floors"},
        {"style": "bare", "pad": 40},
        {"ink": "#eef", "ground": "#123"},
    ],
    ids=str,
)
def test_a_table_keeps_its_grid(look):
    assert grids(saved(table(**look), "JPEG", quality=70)) == [PUMPS]


@pytest.mark.parametrize("style", ["ruled", "floors"])
def test_merged_cells_keep_their_span(style):
    rows = (
        ("型号", "外形尺寸(mm)", None, "电压(V)"),
        ("^", "长", "宽", "^"),
        ("KD-12", "1200", "860", "380"),
        ("KD-16", "1650", "940", "^"),
        ("KD-20", "2080", "990", "660"),
    )
    blocks = Transcript.unpack(read(saved(table(rows, "", style, pad=40))).transcript).blocks()
    found = {
        product.model: {spec.name: (spec.min, spec.unit) for spec in product.specs}
        for product in read_products(blocks, "", "", "")
    }
    assert found["KD-16"] == {
        "外形尺寸 长": (1650, "mm"),
        "外形尺寸 宽": (940, "mm"),
        "电压": (380, "V"),
    }


def test_a_slash_is_no_one_and_a_minus_is_kept():
    rows = (("型号", "温度", "级数"), ("A10", "-40", "/"), ("A20", "-25", "1"), ("A30", "5", "7"))
    assert grids(saved(table(rows, ""))) == [rows]


def turned_by_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(table(FANS, "").rotate(90, expand=True), "JPEG", exif=exif, quality=90)


def sixteen_bits():
    grey = np.asarray(table(FANS, "", ink="#333").convert("L")).astype(np.uint16)
    return saved(Image.fromarray(grey * 257))


def crooked():
    page = table(FANS, "")
    page = page.resize((2 * page.width, 2 * page.height), Image.LANCZOS)
    return saved(page.rotate(2.5, Image.BICUBIC, True, fillcolor="white"), "JPEG")


SAVED_AS = {
    "EXIF rotation": turned_by_exif,
    "CMYK": lambda: saved(table(FANS, "").convert("CMYK"), "JPEG", quality=90),
    "GIF": lambda: saved(table(FANS, ""), "GIF"),
    "WebP": lambda: saved(table(FANS, ""), "WEBP"),
    "black on nothing": lambda: saved(table(FANS, "", ground=None)),
    "white on nothing": lambda: saved(table(FANS, "", ink="white", ground=None)),
    "16 bits": sixteen_bits,
    "crooked": crooked,
    "on its side": lambda: saved(table(FANS, "").rotate(90, expand=True)),
    "on its head": lambda: saved(table(FANS, "").rotate(180)),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_however_it_was_saved_it_reads_the_same(how):
    assert grids(SAVED_AS[how]()) == [FANS]


def test_a_very_tall_picture_is_read_in_strips():
    tall = photograph(size=(480, 480)).resize((480, 12_800))
    tall.paste(table(FANS, ""), (0, 1230))  # Across the edge of two strips.
    tall.paste(table(PUMPS, ""), (0, 12_500))
    assert grids(saved(tall, "JPEG", quality=90)) == [FANS, PUMPS]


def test_each_page_of_a_tiff_is_a_frame_that_a_browser_can_show():
    body = saved(table(), "TIFF", save_all=True, append_images=[table(FANS, "")])
    assert extract(body, "file:///a.tif", "image/tiff").scans == (1, 2)
    assert grids(body, 2) == [FANS]
    assert Image.open(io.BytesIO(read(body, 2).view)).format == "JPEG"


@pytest.mark.parametrize(
    "draw",
    [photograph, banner, lambda: banner("远航").resize((180, 40)), lambda: Image.new("L", (1, 1))],
)
def test_photographs_banners_and_logos_reach_no_model(draw, monkeypatch):
    monkeypatch.setattr(Engine, "detect", lambda *_: pytest.fail("The detector ran."))
    assert read(saved(draw(), "JPEG")).transcript is None


def test_a_smudged_number_is_left_out_and_the_rest_stay_in_their_columns():
    image = table(FANS, "")
    spot = (110, 44, 180, 70)
    image.paste(image.crop(spot).filter(ImageFilter.GaussianBlur(2.6)), spot)
    blocks = [Location(picture=1), *Transcript.unpack(read(saved(image)).transcript).blocks()]
    first, second = read_products(blocks, "", "", "")
    assert [(spec.name, spec.min) for spec in first.specs] == [("转速", 1450)]
    assert [spec.min for spec in second.specs] == [8200, 960]


def test_the_values_of_an_unsure_model_go_to_no_other():
    phrases = [
        Phrase(cell, 90 * at, 90 * at + 50, 20 * number, 10, 0.3 if cell == "QLB65-40" else 1, 1)
        for number, row in enumerate(PUMPS)
        for at, cell in enumerate(row)
    ]
    (block,) = Transcript(phrases).blocks()
    assert block.grid()[2][0] == UNSURE
    products = read_products([Location(picture=1), block], "", "", "")
    assert {it.model: [spec.min for spec in it.specs] for it in products} == {
        "QLB50-32": [12.5, 32, 3],
        "QLB80-50": [50, 69, 18.5],
    }


def png_of_size(width, height):
    body = bytearray(saved(Image.new("1", (8, 8))))
    body[16:24] = struct.pack(">II", width, height)
    body[29:33] = struct.pack(">I", zlib.crc32(body[12:29]))
    return bytes(body)


@pytest.mark.parametrize("size", [(9500, 9500), (60_000, 60_000), (10, 70_000)])
def test_an_oversized_picture_is_refused_by_its_header(size):
    assert read(png_of_size(*size)).reason == "too large"


def test_a_picture_that_is_cut_short_is_named_as_damaged():
    problem = read(saved(photograph())[:3000])
    assert isinstance(problem, NotReadable)
    assert (problem.reason, problem.detail) == ("unreadable picture", "it is damaged or cut short")


def with_picture(body, image, box):
    document = pypdfium2.PdfDocument(body)
    page, picture = document[0], pypdfium2.PdfImage.new(document)
    picture.load_jpeg(io.BytesIO(saved(image, "JPEG", quality=90)))
    picture.set_matrix(pypdfium2.PdfMatrix().scale(*box[2:]).translate(*box[:2]))
    page.insert_obj(picture)
    page.gen_content()
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_which_pages_of_a_pdf_need_ocr():
    def needs(body):
        document = extract(body, "file:///a.pdf")
        return document.scans, document.illustrated

    prose = column(50, 50, ["本系列风机用于厂房和仓库的通风换气，叶轮经过动平衡校正。"] * 3)
    ring = "0 2 m 0 9 2 9 3 9 c 5 9 6 9 6 2 c 6 0 5 0 3 0 c 2 0 0 0 0 2 c 1 3 m 1 7 l 5 7 l 5 3 l "
    outlines = "".join(f"q 1 0 0 1 {9 * at} 99 cm {ring * 2}f Q\n" for at in range(80))
    whole, inset = (0, 0, 842, 842), (50, 400, 300, 110)
    assert needs(pdf(prose)) == ((), ())
    assert needs(scan(table(), table())) == ((1, 2), ())
    assert needs(pdf(prose, prose + outlines)) == ((2,), ())
    assert needs(with_picture(pdf(text(9, 830, "扫描全能")), table(), whole)) == ((1,), ())
    assert needs(with_picture(pdf(prose), table(), whole)) == ((), ())  # It has had OCR.
    assert needs(with_picture(pdf(prose), table(), inset)) == ((), (1,))


def test_a_table_that_is_pasted_into_a_pdf_follows_its_pages_own_text():
    prose = column(50, 50, ["本系列风机用于厂房和仓库的通风换气，叶轮经过动平衡校正。"] * 2)
    body = with_picture(pdf(prose, text(50, 50, "售后服务")), table(FANS, ""), (50, 400, 300, 110))
    transcripts = {1: (7, Transcript.unpack(read(body).transcript))}
    blocks = with_transcripts(extract(body, "file:///a.pdf"), "file:///a.pdf", transcripts).blocks
    places = [block for block in blocks if isinstance(block, Location)]
    assert places == [Location(1), Location(1, picture=7), Location(2)]
    assert blocks[blocks.index(places[1]) + 1].grid()[2] == list(FANS[2])


@pytest.mark.parametrize(
    ("markup", "paths"),
    [
        ('<img src="1.jpg"><img src="1.jpg#x"><img src="/2.png">', ["/a/1.jpg", "/2.png"]),
        ('<img src="wait.gif" data-original="t.jpg">', ["/a/t.jpg"]),
        ('<img src="data:image/gif;base64,R0" data-lazyload="/t.jpg" lazy="loaded">', ["/t.jpg"]),
        ('<img srcset="s.jpg 400w, l.jpg 1200w" src="s.jpg">', ["/a/l.jpg"]),
        ('<a href="big.jpg"><img src="small.jpg" width="80"></a>', ["/a/big.jpg"]),
        ('<base href="/c/"><img src="t.jpg" width="100%">', ["/c/t.jpg"]),
        ('<a href="other.html"><img src="t.jpg"></a><nav><img src="n.jpg"></nav>', []),
        ('<img src="i.png" width="32"><img src="l.svg"><img src="file:///etc/a.png"><img>', []),
    ],
)
def test_the_pictures_of_a_pages_own_content(markup, paths):
    found = picture_urls(Response(URL, 0, 200, {}, markup.encode()))
    assert found == [f"http://maker.example{path}" for path in paths]


def test_the_models_load_and_read_with_no_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("It opened a socket."))
    pixels = picture_pixels(saved(table(FANS, "")), 1)
    transcript = transcribe(pixels, Engine(), is_screened=False)
    assert "TFG-560" in [phrase.text for phrase in transcript.phrases]
