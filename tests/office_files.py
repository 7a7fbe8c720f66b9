"""Writing the files that suppliers send."""

import zipfile
from io import BytesIO

import docx
import xlsxwriter
import xlwt


def xlsx(fill, **options):
    """`fill` gets the workbook."""
    with xlsxwriter.Workbook(file := BytesIO(), options) as book:
        fill(book)
    return file.getvalue()


def xlsx_of(**sheets):
    def fill(book):
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)

    return xlsx(fill, strings_to_urls=False)


def xls(fill):
    """`fill` gets the one sheet."""
    book = xlwt.Workbook("utf-8")
    fill(book.add_sheet("报价"))
    book.save(file := BytesIO())
    return file.getvalue()


def word(fill):
    fill(document := docx.Document())
    document.save(file := BytesIO())
    return file.getvalue()


def zipped(members, encoding=None, method=zipfile.ZIP_DEFLATED):
    """With an encoding, names are written in it and left unmarked, as Windows does."""

    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):  # noqa: N802
            return self.filename.encode(encoding), self.flag_bits

    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr((Member if encoding else zipfile.ZipInfo)(name), content, method, 1)
    return file.getvalue()


def with_part(package, name, change):
    with zipfile.ZipFile(BytesIO(package)) as archive:
        parts = {each: archive.read(each) for each in archive.namelist()}
    return zipped(parts | {name: change(parts[name])})
