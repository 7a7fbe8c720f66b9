"""PDFs written by hand. Places are in points from the top left of a square page."""

from itertools import groupby

from chuisou.extract.blocks import Paragraph, Table
from chuisou.extract.formats.pdf import read_blocks

HEIGHT = 842
# A Chinese character is an em wide, and a Latin one 0.6 em.
FONTS = (
    "/F<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts["
    "<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    "/L<</Type/Font/Subtype/Type1/BaseFont/Courier>>"
)


def text(x, y, words, size=10, spacing=0):
    shown = ""
    for is_latin, run in groupby(words, str.isascii):
        font, encoding = ("L", "ascii") if is_latin else ("F", "utf-16-be")
        shown += f"/{font} {size} Tf <{''.join(run).encode(encoding).hex()}> Tj "
    return f"BT {spacing} Tc {x} {HEIGHT - y} Td {shown}ET\n"


def column(x, y, lines, leading=14):
    return "".join(text(x, y + leading * at, each) for at, each in enumerate(lines))


def stroke(x0, y0, x1, y1):
    return f"0.5 w {x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S\n"


def thin_rectangle(x0, y0, x1, y1):
    return f"{x0} {HEIGHT - y1} {x1 - x0 or 0.5} {y1 - y0 or 0.5} re f\n"


def pdf(*pages, title="", rotate=0, form=""):
    """A page may draw the form with `/X Do`."""
    resources = f"/Resources<</Font<<{FONTS}>>/XObject<</X 4 0 R>>>>"
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}{resources}>>",
        f"<</Title<feff{title.encode('utf-16-be').hex()}>>>",
        f"<</Subtype/Form/BBox[0 0 842 842]/Length {len(form)}>>stream\n{form}\nendstream",
    ]
    for drawing in pages:
        page = f"/MediaBox[0 0 842 {HEIGHT}]/Rotate {rotate}/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R{page}>>")
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R>>\n%%EOF".encode()


def blocks(*pages, **options):
    return read_blocks(pdf(*pages, **options))[2]


def lines(*pages, **options):
    return [it.text for it in blocks(*pages, **options) if isinstance(it, Paragraph | Table)]


def tables(*pages, **options):
    return [it for it in blocks(*pages, **options) if isinstance(it, Table)]
