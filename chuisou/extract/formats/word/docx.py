"""Rewriting in plainer markup what office-oxide would misread in a .docx file."""

import re
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from chuisou.extract.document import NotReadable, one_line
from chuisou.extract.formats.runs import join_runs
from chuisou.extract.formats.unpacking import open_member, open_zip
from chuisou.extract.symbol_font import from_symbol_font
from chuisou.messages import english
from chuisou.reasons import Reason

_TEXT_PART = re.compile(r"word/(?:document|header|footer|footnotes|endnotes)\d*\.xml")
_SCRIPTS = {"sup": "superscript", "sub": "subscript"}


def simplified(body: bytes) -> bytes:
    """Pictures and embedded files are left empty. Raises NotReadable for a zip bomb."""
    with open_zip(BytesIO(body)) as archive, ZipFile(result := BytesIO(), "w") as copy:
        for name, member in {it.filename: it for it in archive.infolist()}.items():
            with open_member(archive, member) as file:
                content = file.read() if name.endswith((".xml", ".rels")) else b""
            copy.writestr(name, _rewritten(content) if _TEXT_PART.fullmatch(name) else content)
    return result.getvalue()


def _rewritten(markup: bytes) -> bytes:
    try:
        root = etree.fromstring(markup, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        detail = english("docx_is_damaged", cause=one_line(error.msg, 200))
        raise NotReadable(Reason.UNREADABLE_FILE, detail) from error
    w = root.tag[: root.tag.find("}") + 1]
    for gap in root.findall(f".//{w}trPr/{w}gridBefore"):  # A row that starts further right.
        cell = etree.Element(f"{w}tc")
        etree.SubElement(etree.SubElement(cell, f"{w}tcPr"), f"{w}gridSpan", gap.attrib)
        if gap.get(f"{w}val") != "0":
            gap.getparent().addnext(cell)
        gap.getparent().remove(gap)
    for symbol in root.findall(f".//{w}sym[@{w}font='Symbol']"):
        symbol.tag, symbol.text = f"{w}t", from_symbol_font(chr(int(symbol.get(f"{w}char"), 16)))
    for part in root.iter("{*}sup", "{*}sub", "{*}den"):  # Of an equation.
        if texts := list(part.iter("{*}t")):
            text, name = "".join(it.text or "" for it in texts), etree.QName(part).localname
            for each in texts:
                each.text = ""
            texts[0].text = f"/{text}" if name == "den" else join_runs([(text, _SCRIPTS[name])])
    return bytes(etree.tostring(root, encoding="utf-8"))
