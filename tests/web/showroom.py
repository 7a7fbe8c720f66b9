"""Invented pages for the web tests, and a real server process to show them."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode

from chuisou import Workspace

HOSTILE_TITLE = '<script>alert(1)</script>"><img src=x onerror=alert(2)>\u202e法兰'
HOSTILE_IDS = ("javascript:alert(3)", 'https://evil.example/"><svg/onload=alert(4)>')
ORIGINAL, REPRINT = "https://lathes.example/ck6140", "https://portal.example/reprint"
RECIPE = "https://kitchen.example/pork"
LATHE = (
    "本厂生产卧式数控车床，床身导轨经过淬火和精密磨削，主轴采用高精度轴承。"
    "机床配四工位电动刀架和液压卡盘，适合加工轴类零件和盘类零件，也可以车削螺纹。"
)
BEARINGS = 23
MAKERS = {
    "hengyue.example": ("宁波恒岳传动机械有限公司", "0574-86512307", "浙江省宁波市北仑区"),
    "qingyan.example": ("洛阳青岩精密轴承有限公司", "0379-64921853", "河南省洛阳市涧西区"),
}
PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}
TOO_SMALL = """targets => targets.filter(each => {
    const {width, height} = (each.closest('.identity') ?? each).getBoundingClientRect();
    return each.checkVisibility() && Math.min(width, height) < 43.9;
}).map(each => each.outerHTML)"""


def records():
    yield {"url": ORIGINAL, "title": "CK6140 数控车床", "text": LATHE}
    yield {"url": REPRINT, "title": "CK6140 数控车床", "text": LATHE + "欢迎转载。"}
    yield {"url": RECIPE, "title": "红烧肉", "text": "五花肉切块焯水，加冰糖炒出糖色，小火慢炖。"}
    yield {"id": "note-1", "text": "𠮷田机械的数控铣床，主轴轴承每月加一次润滑脂，导轨每天清理。"}
    yield {"id": "broken"}
    for name, text in zip(
        HOSTILE_IDS, ("锻造法兰用于阀门和管道", "法兰盘经车削和钻孔"), strict=True
    ):
        yield {"id": name, "title": HOSTILE_TITLE, "text": f"=1+1 </p><b>{text}</b>，机床加工。"}
    for number in range(BEARINGS):
        yield {
            "url": f"https://{'ab'[number % 2]}.example/{number}/{'long' * 40}",
            "title": f"深沟球轴承 {6200 + number}-2RS",
            "text": f"深沟球轴承 {6200 + number}-2RS，内径 {10 + 5 * number} 毫米，"
            f"额定载荷 {number * 731 + 500} 牛，极限转速 {9000 - 170 * number} 转。",
        }


def write_records(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def maker_pages():
    """As a WARC file, the one way to add HTML under a web address."""
    for number, (host, (company, phone, town)) in enumerate(MAKERS.items()):
        text = ("回转支承用于挖掘机和起重机，滚道经过淬火", "交叉滚子回转支承，齿轮磨削加工")[
            number
        ]
        mailbox = "sales@" + host.replace(".example", ".internal")  # The other is a placeholder.
        html = (
            f"<meta charset=utf-8><title>回转支承 - {company}</title><p>{text}。</p>"
            f'<meta property="article:published_time" content="202{number + 3}-05-06">'
            f"<footer><p>版权所有 © {company}</p><p>电话：{phone}</p>"
            f"<p>邮箱：{mailbox}</p><p>地址：{town}工业路18号</p></footer>"
        )
        yield warc_record(f"https://{host}/", html.encode())


def warc_record(url, body, media_type="text/html"):
    block = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n".encode() + body
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}"
    )
    return head.encode() + b"\r\n\r\n" + block + b"\r\n\r\n"


def stock(folder):
    """Makes a workspace in the folder, and returns where."""
    (folder / "makers.warc").write_bytes(b"".join(maker_pages()))
    files = [write_records(folder / "pages.jsonl", records()), folder / "makers.warc"]
    with Workspace(folder / "showroom", create=True) as workspace:
        workspace.add(files, engine="tantivy")
    return folder / "showroom"


class Client:
    def __init__(self, port):
        self.port = port

    def get(self, path, method="GET", headers=None, **parameters):
        target = f"{path}?{urlencode(parameters)}" if parameters else path
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, target, headers=headers or {})
            answer = connection.getresponse()
            body = answer.read()
        text = None if body.startswith(b"PK") else body.decode()  # A workbook is a zip.
        return SimpleNamespace(status=answer.status, headers=answer.headers, body=body, text=text)

    def json(self, path, **parameters):
        answer = self.get(path, **parameters)
        assert answer.status == 200, answer.text
        return json.loads(answer.text)


class Server(Client):
    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        said = []
        while not (found := re.search(r"http://127\.0\.0\.1:(\d+)", "".join(said))):
            said.append(process.stderr.readline())
            assert said[-1], "".join(said)
        super().__init__(int(found[1]))
        self.url = found[0]

    def stop(self):
        """Returns what it has logged, but for the notice that a fresh install gives."""
        self.process.terminate()
        return re.sub("Compiling the inner loops.*\n", "", self.process.communicate(timeout=20)[1])


@contextmanager
def serving(folder):
    line = [sys.executable, "-m", "chuisou", "serve", "--port", "0", "-w", str(folder)]
    with subprocess.Popen(line, cwd=folder.parent, stderr=subprocess.PIPE, encoding="utf-8") as run:
        try:
            yield Server(run, folder)
        finally:
            run.kill()
