"""The appearance of the sheets in an .xlsx workbook.

openpyxl gives it only with a model of the whole workbook, which takes many times the time and
memory, and refuses styles that it does not know.
"""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from chuisou.extract.formats.excel.appearance import Appearance
from chuisou.extract.formats.runs import join_runs
from chuisou.extract.formats.sheets import Place
from chuisou.extract.formats.unpacking import open_member, open_zip

_BUILT_IN_FORMATS = {
    "1": "0",
    "2": "0.00",
    "9": "0%",
    "10": "0.00%",
    "12": "# ?/?",
    "13": "# ??/??",
    **dict.fromkeys(("3", "5", "6", "37", "38", "41", "42"), "#,##0"),
    **dict.fromkeys(("4", "7", "8", "39", "40", "43", "44"), "#,##0.00"),
}
_REFERENCE = re.compile(r"([A-Z]{1,3})(\d+)")
_TITLE_ROWS = re.compile(r"!\$(\d+):\$(\d+)")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"\s*[,)]')
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|[A-Z])')
_ESCAPE = re.compile("_x(00[0-9A-F]{2})_")


def appearances(body: bytes) -> dict[str, Appearance]:
    """By sheet name. Raises NotReadable for a zip bomb, so it must come before Calamine."""
    with open_zip(BytesIO(body)) as archive:
        return _Workbook(archive).appearances()


class _Workbook:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {it.filename.replace("\\", "/").lower(): it for it in archive.infolist()}
        codes = _BUILT_IN_FORMATS | {
            it.get("numFmtId"): it.get("formatCode", "")
            for formats in self._elements("xl/styles.xml", "numFmts")
            for it in formats
        }
        self._number_formats = {
            str(number): codes.get(style.get("numFmtId"))
            for styles in self._elements("xl/styles.xml", "cellXfs")
            for number, style in enumerate(styles)
        }
        self._scripted = {
            str(number): text
            for number, string in enumerate(self._elements("xl/sharedStrings.xml", "si"))
            if (text := _scripted(string))
        }

    def appearances(self) -> dict[str, Appearance]:
        book = "xl/workbook.xml"
        parts = {key: _resolve(book, target) for key, _, target in self._relationships(book)}
        sheets = [
            (sheet.get("name"), self._sheet(parts.get(_relationship_of(sheet), "")))
            for sheet in self._elements(book, "sheet")
        ]
        by_number = {str(number): look for number, (_, look) in enumerate(sheets)}
        for name in self._elements(book, "definedName"):
            look, rows = (
                by_number.get(name.get("localSheetId")),
                _TITLE_ROWS.search(name.text or ""),
            )
            if name.get("name") == "_xlnm.Print_Titles" and look and rows:
                look.header_rows.append(range(int(rows[1]) - 1, int(rows[2])))
        return dict(sheets)

    def _sheet(self, part: str) -> Appearance:
        look, row, targets = Appearance(), -1, {}
        for key, kind, target in self._relationships(part):
            targets[key] = target
            self._add_related(look, kind, _resolve(part, target))
        for element in self._elements(part, "row", "hyperlink", "oddHeader", "oddFooter"):
            if element.tag.endswith("}row"):
                row = int(element.get("r", row + 2)) - 1
                self._add_row(look, row, element)
            elif not element.tag.endswith("}hyperlink"):
                look.notes.append(_MARGIN_CODE.sub(" ", element.text or ""))
            elif address := targets.get(_relationship_of(element)):
                look.links[_place(element.get("ref", ""))] = address
        return look

    def _add_related(self, look: Appearance, kind: str, part: str) -> None:
        if kind == "table":
            for table in self._elements(part, "table"):
                top, _ = _place(table.get("ref", ""))
                look.header_rows.append(range(top, top + int(table.get("headerRowCount", 1))))
        elif kind in ("drawing", "comments"):
            texts = self._elements(part, "p", "text")
            look.notes += ("".join(text.itertext("{*}t", with_tail=False)) for text in texts)

    def _add_row(self, look: Appearance, row: int, cells: etree._Element) -> None:
        column = -1
        for cell in cells:
            column = _place(reference)[1] if (reference := cell.get("r")) else column + 1
            kind, text = cell.get("t", "n"), None
            if kind == "n" and len(cell) and (code := self._number_formats.get(cell.get("s"))):
                look.number_formats[row, column] = code
            elif kind == "s" and self._scripted:
                text = self._scripted.get(cell.findtext("{*}v"))
            elif kind == "inlineStr":
                text = _scripted(cell)
            elif len(cell) > 1 and (link := _LINK_FORMULA.match(cell[0].text or "")):
                look.links[row, column] = link[1]
            if text:
                look.texts[row, column] = text

    def _relationships(self, part: str) -> list[tuple[str, str, str]]:
        """Each with its id, kind and target."""
        folder, name = posixpath.split(part)
        return [
            (it.get("Id"), it.get("Type", "").rpartition("/")[2], it.get("Target", ""))
            for it in self._elements(f"{folder}/_rels/{name}.rels", "Relationship")
        ]

    def _elements(self, part: str, *names: str) -> Iterator[etree._Element]:
        """Each is emptied after use. Whether a part is too damaged to read is left to Calamine."""
        if (member := self._members.get(part.lower())) and member.filename.endswith(("ml", "rels")):
            tags = [f"{{*}}{name}" for name in names]
            with open_member(self._archive, member) as file, suppress(etree.XMLSyntaxError):
                for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
                    yield element
                    element.clear()


def _scripted(string: etree._Element) -> str:
    """The text of a string, if any of it is raised or lowered."""
    if next(string.iter("{*}vertAlign"), None) is None:
        return ""
    text = join_runs(
        (run.findtext("{*}t", ""), next((it.get("val") for it in run.iter("{*}vertAlign")), None))
        for run in string.iter("{*}r")
    )
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def _relationship_of(element: etree._Element) -> str:
    return next((value for name, value in element.items() if name.endswith("}id")), "")


def _resolve(part: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), target)).lstrip("/")


def _place(reference: str) -> Place:
    """Of a cell such as B7, or of the first in a range."""
    letters, row = found.groups() if (found := _REFERENCE.match(reference)) else ("A", "1")
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(row) - 1, column - 1
