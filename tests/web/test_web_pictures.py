from urllib.request import urlopen

import pytest
from drawn import FANS, saved, scan, table
from showroom import serving

from chuisou import Workspace

# A browser that guessed at the type would find a page in it.
DISGUISED = saved(table()) + b"<html><script>alert(1)</script></html>"


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    (folder / "pumps.jpg").write_bytes(DISGUISED)
    (folder / "fans.pdf").write_bytes(scan(table(FANS, "轴流风机")))
    with Workspace(folder / "w", create=True) as workspace:
        workspace.add([folder / "pumps.jpg", folder / "fans.pdf"])
    with serving(folder / "w") as running:
        yield running
        assert running.stop() == ""


def test_a_picture_is_served_as_what_its_bytes_are(gallery):
    (product,) = gallery.json("/api/products", q="功率7.5kW")["products"]
    with urlopen(f"{gallery.url}/picture/{product['specs'][0]['picture']}") as answer:
        assert (answer.headers["content-type"], answer.read()) == ("image/png", DISGUISED)
        assert answer.headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("number", ["0", "3", "-1", "1.svg", "9" * 30, "%C2%B2"])
def test_there_is_no_other_picture(gallery, number):
    assert gallery.get(f"/picture/{number}").status == 404


def test_each_view_leads_from_a_value_to_its_picture(gallery, visit):
    is_loaded = "image => image.decode().then(() => image.naturalWidth > 0)"
    tab = visit(f"{gallery.url}/?view=products&q=风机")
    assert tab.locator("td a.pictured").count() == 4
    with tab.expect_popup() as opened:
        tab.locator("td a.pictured").first.click()
    assert opened.value.url == f"{gallery.url}/picture/2"
    key = tab.locator(".tick").first.get_attribute("data-id")
    tab.goto(f"{gallery.url}/compare?ids={key}")
    assert tab.locator("td a.pictured").count() == 2
    assert tab.locator(".thumbnail img").evaluate(is_loaded)
    tab.locator("a.model").click()
    assert tab.locator(":target + .scan img").evaluate(is_loaded)
