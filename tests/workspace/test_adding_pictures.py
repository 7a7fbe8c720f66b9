import csv
import io
import json
import subprocess
import sys
import zipfile

import pytest
from drawn import FANS, photograph, saved, scan, table, values
from made_pdfs import column, pdf
from pypdfium2 import PdfDocument

from chuisou.extract import ocr
from chuisou.store import Status

PAGE = """<title>QLB 离心泵</title><h1>QLB50 离心泵</h1><img src="{}">
<p>本系列单级离心泵的叶轮经过动平衡校正，采用机械密封，适用于工业给排水。</p>"""


@pytest.fixture
def without_the_extra(monkeypatch):
    return lambda is_gone=True: monkeypatch.setattr(ocr, "is_installed", lambda: not is_gone)


def models(workspace):
    return {product.model: product for product in workspace.products("", 100).products}


def test_a_named_picture_gives_products_that_are_marked_everywhere(run, write, workspace, tmp_path):
    picture = write("样本 2024/离心泵.png", saved(table()))
    assert "Read 1 picture." in run("add", picture).output
    (product,) = json.loads(run("products", "功率7.5kW", "--format", "json").stdout)["products"]
    assert [(it["name"], it["min"], it["picture"]) for it in product["specs"]] == [
        ("流量", 25, 1),
        ("扬程", 48, 1),
        ("功率", 7.5, 1),
    ]
    for options in ([], ["--compare"]):
        shown = run("products", "离心泵", *options).stdout
        assert "48 m †" in shown or "48 †" in shown
        assert "chuisou picture 1" in shown
    listed = run("products", "离心泵", "--format", "csv").stdout
    row = next(csv.DictReader(io.StringIO(listed)))
    assert row["read from pictures"] == "picture 1: 流量, 扬程, 功率"
    assert "48 m (from picture 1)" in run("export", "--products", "--format", "csv").stdout
    run("picture", 1)
    assert (tmp_path / "picture-1.png").read_bytes() == picture.read_bytes()
    assert "no picture 2" in run("picture", 2, status=1).output


def test_a_picture_is_read_once_and_needs_no_extra_afterwards(workspace, write, without_the_extra):
    body = saved(table())
    assert workspace.add([write("a.png", body), write("b.jpg", body)]).pictures_seen == 1
    assert workspace.add(write("c.png", body)).pictures_seen == 0
    before = workspace.products("", 100).products
    without_the_extra()
    stats = workspace.reindex(reread=True)
    assert (stats.notes, workspace.products("", 100).products) == ([], before)
    assert len(models(workspace)) == 3


def test_without_the_extra_the_run_says_so_and_a_later_one_reads_them(
    run, write, workspace, verdicts, without_the_extra
):
    files = write("scan.pdf", scan(table())), write("fans.png", saved(table(FANS, "轴流风机")))
    without_the_extra()
    said = run("add", *files).output
    assert "2 pages needed OCR" in said
    assert 'pip install ".[ocr]"' in said
    assert "needed OCR" not in run("add", write("a.txt", "数控车床")).output
    without_the_extra(False)
    workspace.reindex()
    assert set(verdicts().values()) == {Status.KEPT}
    assert len(models(workspace)) == 5


def test_a_pdf_of_text_and_scans_keeps_its_order_and_marks_only_the_scans(workspace, write):
    lines = ["型号：QLB25-10", "流量：4 m3/h", "扬程：11 m", "本系列离心泵采用机械密封。"]
    mixed = PdfDocument(pdf(column(50, 50, lines, 30)))
    mixed.import_pages(PdfDocument(scan(table())))
    mixed.save(file := io.BytesIO())
    workspace.add(write("mixed.pdf", file.getvalue()))
    found = models(workspace)
    assert (found["QLB25-10"].page, found["QLB25-10"].pictures) == (1, [])
    assert (found["QLB65-40"].page, values(found["QLB65-40"])["扬程"]) == (2, 48)
    assert workspace.picture(*found["QLB65-40"].pictures).media_type == "image/jpeg"
    assert workspace.search("QLB80-50").hits[0].page == 2


def test_a_folders_pictures_need_the_option_and_photographs_are_passed_over(workspace, write):
    folder = write("in/photo.jpg", saved(photograph(), "JPEG")).parent
    write("in/pumps.png", saved(table()))
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("风机.png", saved(table(FANS, "轴流风机")))
    stats = workspace.add(folder)
    assert (stats.skipped, stats.pictures_seen) == (3, 0)
    assert all("--ocr" in verdict.detail for verdict in stats.skips.values())
    stats = workspace.add(folder, ocr=True)
    assert [it.detail[:26] for it in stats.skips.values()] == ["it looks like a photograph"]
    assert len(models(workspace)) == 5


def test_a_saved_page_gets_its_own_pictures_and_no_others(workspace, write):
    write("secret.png", saved(table(FANS, "轴流风机")))
    write("site/泵_files/参数 表.png", saved(table()))
    write("site/other.html", PAGE.format("../secret.png").replace("QLB50", "QLB90"))
    page = write("site/泵.html", PAGE.format("./泵_files/参数%20表.png"))
    workspace.add(page.parent, ocr=True)
    found = models(workspace)
    assert found["QLB65-40"].url == page.as_uri()
    assert "TFG-410" not in found


def test_remove_erases_a_picture_with_its_last_page(workspace, write):
    body = scan(table())
    first, second = write("a.pdf", body), write("b.pdf", body)
    workspace.add([first, second])
    view = workspace.picture(1).data
    workspace.remove(first)
    assert workspace.picture(1).data == view
    workspace.remove(second)
    assert workspace.picture(1) is None
    assert view[1000:1100] not in (workspace.folder / "store.sqlite").read_bytes()


def test_bad_pictures_fail_by_name_and_the_run_goes_on(workspace, write):
    whole = saved(photograph())
    stats = workspace.add([write("cut.png", whole[:3000]), write("page.jpg", "<html>404</html>")])
    assert [verdict.reason for verdict in stats.failures.values()] == ["unreadable picture"] * 2


def test_no_ocr_reads_nothing_and_asks_for_nothing(workspace, write):
    stats = workspace.add(write("a.pdf", scan(table())), ocr=False)
    assert (stats.skipped, stats.pictures_seen, stats.notes) == (1, 0, [])


def test_the_plain_install_needs_no_imaging_library_even_for_what_was_read(workspace, write):
    workspace.add(write("a.pdf", scan(table())))
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['cv2', 'PIL', 'rapidocr', 'onnxruntime']));"
        "from chuisou import Workspace; workspace = Workspace(sys.argv[1]);"
        "workspace.reindex(reread=True); print(*workspace.add(sys.argv[2], ocr=True).notes);"
        "print(workspace.products('').total)"
    )
    line = [sys.executable, "-c", script, workspace.folder, write("b.png", saved(table()))]
    said = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    assert "1 page needed OCR" in said
    assert said.endswith("\n3\n")
