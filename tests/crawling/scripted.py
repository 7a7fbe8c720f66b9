"""Pages that scripts fill, and the mark for tests that need a real browser."""

import json

import pytest

from chuisou.crawler.rendering.programs import choose_program

needs_browser = pytest.mark.skipif(
    not choose_program("auto").path, reason="No browser. On Debian: apt-get install chromium"
)

PROSE = "本厂生产蜗轮减速机和齿轮箱，箱体为铸铁，齿面经过渗碳淬火和磨削，用于输送机和搅拌设备。"


def shell(script, body=""):
    """`show(html)` adds to the page, and `prose` is a paragraph on the topic."""
    return (
        f'<!doctype html><title>远岫传动</title><div id="app"></div>{body}<script>'
        "const show = html => app.insertAdjacentHTML('beforeend', html);"
        f"const prose = '<p>{PROSE}</p>';{script}</script>"
    )


def table(model, power):
    rows = [
        ("型号", "功率(kW)", "重量(kg)"),
        (f"{model}A", power, 31),
        (f"{model}B", 2 * power, 47),
    ]
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def script(site, path, code):
    return site.serve(path, code, Content_Type="text/javascript; charset=utf-8")


def data(site, path, value, **headers):
    return site.serve(path, json.dumps(value), Content_Type="application/json", **headers)


def rendered(stats):
    counts = [note.split()[1] for note in stats.notes if note.startswith("Rendered ")]
    return sum(map(int, counts))
