import lzma
from pathlib import Path

import pytest
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from office_files import with_part, word

from chuisou.extract import NotReadable, extract
from chuisou.extract.blocks import Paragraph

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)


def element(markup):
    return parse_xml(f"<w:p {NAMESPACES}>{markup}</w:p>")[0]


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def read(fill):
    return extract(word(fill), "file:///quote.docx")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (run("6", '<w:vertAlign w:val="superscript"/>'), "10^6"),
        (f'<w:ins w:id="1" w:author="a">{run("台")}</w:ins>', "10台"),
        ('<w:del w:id="1" w:author="a"><w:r><w:delText>0</w:delText></w:r></w:del>', "10"),
        (f"<w:smartTag>{run('mm')}</w:smartTag>", "10mm"),
        ("<w:r><w:noBreakHyphen/><w:t>2RS</w:t></w:r>", "10-2RS"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B1"/><w:t>1</w:t></w:r>', "10±1"),
        (run("mm", '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>').replace("mm", "W"), "10Ω"),
        ("<m:oMath><m:sSup><m:sup><m:r><m:t>3</m:t></m:r></m:sup></m:sSup></m:oMath>", "10³"),
        (
            f"<w:r><w:pict><v:shape><v:textbox><w:txbxContent><w:p>{run('含税')}</w:p>"
            "</w:txbxContent></v:textbox></v:shape></w:pict></w:r>",
            "10\n含税",
        ),
    ],
)
def test_what_a_paragraph_shows(markup, text):
    assert read(lambda it: it.add_paragraph("10")._p.append(element(markup))).text == text


def test_headings_lists_and_margins():
    def fill(document):
        document.add_heading("技术参数")
        document.add_paragraph("主轴", "List Bullet")
        document.sections[0].header.paragraphs[0].text = "甲厂"
        document.sections[0].footer.paragraphs[0].text = "电话"
        document.add_section()

    document = read(fill)
    assert document.title == "技术参数"
    assert document.blocks == (
        Paragraph("技术参数", True),
        *map(Paragraph, ["主轴", "甲厂", "电话"]),
    )


def test_the_title_is_a_line_that_stands_out_or_the_file_name():
    def centred(document):
        document.add_paragraph("编号：17")
        document.add_paragraph("报 价 单").alignment = WD_ALIGN_PARAGRAPH.CENTER

    assert read(centred).title == "报价单"
    assert read(lambda it: it.add_heading("车床样本", 0)).title == "车床样本"
    assert read(lambda it: it.add_paragraph("王经理，您好")).title == "quote"


def test_header_rows_indented_rows_and_nested_tables():
    def fill(document):
        table = document.add_table(3, 2)
        for place, text in {(0, 0): "功率", (0, 1): "电流", (1, 1): "22", (2, 0): "备件"}.items():
            table.cell(*place).text = text
        header, indented = (row._tr for row in table.rows[:2])
        for cell, text in zip(table.cell(2, 1).add_table(1, 2).rows[0].cells, "甲乙", strict=True):
            cell.text = text
        header.get_or_add_trPr().append(element("<w:tblHeader/>"))
        indented.remove(indented.tc_lst[0])
        indented.get_or_add_trPr().append(element('<w:gridBefore w:val="1"/>'))

    outer, inner = read(fill).blocks
    assert outer.grid() == [["功率", "电流"], ["", "22"], ["备件"]]
    assert [cell.text for cell in outer.cells if cell.is_header] == ["功率", "电流"]
    assert inner.grid() == [["甲", "乙"]]


def test_merged_cells_of_an_old_document():
    """The file is this table, saved as .doc by LibreOffice. No Python library writes the format."""
    body = lzma.decompress(Path(__file__).with_name("merged-cells.doc.xz").read_bytes())
    (table,) = extract(body, "file:///a.doc").blocks
    assert table.grid() == [
        ["型号", "尺寸", "", "重量", "载荷"],
        ["型号", "d", "D", "重量", "Cr", "C0"],
        ["6204", "20", "47", "0.1", "12.8", "6.65"],
    ]


def test_no_external_entity_is_followed(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private")
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><w:document'.encode()
    body = with_part(
        word(lambda it: it.add_paragraph("轴承 here")),
        "word/document.xml",
        lambda it: it.replace(b"<w:document", entity).replace(b"here", b"&e;"),
    )
    assert "private" not in extract(body, "file:///a.docx").text


@pytest.mark.parametrize(
    ("change", "cause"),
    [(lambda it: it[:-30], "it is damaged"), (lambda it: it + b" " * (200 << 20), "zip bomb")],
)
def test_bad_documents_are_named_with_the_cause(change, cause):
    body = with_part(word(lambda it: it.add_paragraph("轴承")), "word/document.xml", change)
    with pytest.raises(NotReadable, match=cause):
        extract(body, "file:///a.docx")
