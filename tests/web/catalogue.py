"""Invented makers who print the same attributes under other names, in other units and layouts."""

from made_pdfs import pdf, stroke, text
from office_files import xlsx_of
from showroom import warc_record

from chuisou import Workspace

NORTH, SOUTH = "https://north.example/screw", "https://south.example/screw"
BOOKLET, PRICES = "https://north.example/pumps.pdf", "https://south.example/valves.xlsx"
NORTH_MODELS = 25
COMPRESSORS = NORTH_MODELS + 3
HOSTILE_VALUE = "=1+1<img src=x onerror=alert(1)>"


def page(title, words, rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    table = "".join(f"<tr>{row}</tr>" for row in cells)
    html = f"<meta charset=utf-8><title>{title}</title><h1>{title}</h1><p>{words}</p>"
    return f"{html}<table>{table}</table>".encode()


def ruled(rows, width=110, height=24):
    right, bottom = 50 + width * len(rows[0]), 100 + height * len(rows)
    parts = [stroke(50, y, right, y) for y in range(100, bottom + 1, height)]
    parts += [stroke(x, 100, x, bottom) for x in range(50, right + 1, width)]
    for down, row in enumerate(rows):
        parts += [text(55 + width * at, 116 + height * down, it) for at, it in enumerate(row)]
    return "".join(parts)


def responses():
    rows = [["型号", "功率(kW)", "排气压力(MPa)", "重量(kg)", "冷却方式"]]
    for n in range(1, NORTH_MODELS + 1):
        rows.append(
            [f"NB-{n}", 4 * n, 0.8 if n % 2 else 1.3, 200 * n, "水冷" if n > 20 else "风冷"]
        )
    yield warc_record(NORTH, page("螺杆空压机", "机组适用于喷砂，转子经过精密磨削。", rows))
    rows = [
        ["型号", "SV-10", "SV-30", "SV-200"],
        ["主电机功率", "10HP", "30HP", "200HP"],
        ["排气压力", "8bar", "8bar", "10bar"],
        ["机组质量", "0.2t", "0.65t", "5.5t"],
        ["冷却方式", "風冷", "風冷", "水冷"],
        ["材质", HOSTILE_VALUE.replace("<", "&lt;"), "铸铁", "铸铁"],
    ]
    yield warc_record(SOUTH, page("永磁变频空压机", "电机与主机直联，用气量变化时自动调速。", rows))
    rows = [["型号", "流量(m3/h)", "扬程(m)"], ["LP-50", "12.5", "20"], ["LP-80", "50", "32"]]
    booklet = pdf(text(50, 50, "水泵产品样本"), text(50, 60, "离心泵", size=16) + ruled(rows))
    yield warc_record(BOOKLET, booklet, "application/pdf")
    rows = [["型号", "公称通径(mm)", "公称压力(MPa)"], ["QF-25", 25, 1.6], ["QF-50", 50, 2.5]]
    yield warc_record(PRICES, xlsx_of(**{"球阀 #1": rows}), "application/octet-stream")


def stock(folder):
    (folder / "makers.warc").write_bytes(b"".join(responses()))
    with Workspace(folder / "catalogue", create=True) as workspace:
        workspace.add(folder / "makers.warc", engine="tantivy", threshold=0)
    return folder / "catalogue"
