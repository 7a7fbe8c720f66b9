"""`suppliers` for every one of many made-up sites, beside another release.

python benchmarks/suppliers.py OTHER_RELEASE [--sites 5000 20000] [--keep FOLDER]

OTHER_RELEASE is a folder with that release's `chuisou` package. Each release adds the same WARC
file, and then lists all suppliers through the command line and Python, and the first 5,000 over
HTTP.
"""

import argparse
import csv
import io
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from common import CHUISOU, HERE, scratch, seconds, watched
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

QUERY = "轴承"
REPEATS = 2
MOST_OVER_HTTP = 5000
CITIES = ("江苏省无锡市", "浙江省宁波市", "山东省聊城市", "河南省洛阳市", "辽宁省大连市")
NAME_CHARACTERS = "恒达瑞丰鑫源宏泰华盛永昌德隆金科博远顺通正兴安联凯威创锐腾飞嘉诚"
GOODS = ("深沟球轴承", "圆锥滚子轴承", "调心滚子轴承", "推力球轴承", "滚针轴承", "关节轴承")
MACHINES = ("电机", "减速机", "水泵", "风机", "机床主轴", "输送机", "压缩机", "卷扬机", "轧机")
PARTS = ("套圈", "滚道", "保持架", "滚动体", "密封圈", "挡边", "端面", "内孔")
STEPS = ("锻造", "车削", "淬火", "回火", "磨削", "超精", "清洗", "探伤", "装配")
IN_PYTHON = """
import inspect, sys, timeit
from chuisou import Workspace
workspace = Workspace(sys.argv[1])
has_choice = "snippets" in inspect.signature(workspace.suppliers).parameters
for options in [{}, {"snippets": False}][: 1 + has_choice]:
    call = lambda: workspace.suppliers(sys.argv[2], **options)
    print(min(timeit.repeat(call, "gc.enable()", number=1, repeat=int(sys.argv[3]))))
"""


def phone_of(number: int) -> str:
    """No local number starts with 0."""
    return f"0510-0{(number + 1) * 7919 % 10**7:07}"


def pages_of(number: int) -> Iterator[tuple[str, str]]:
    """A home page, two products and a contact page."""
    chance, host = random.Random(number), f"www.maker{number}.test"
    city = chance.choice(CITIES)
    name = "".join(NAME_CHARACTERS[number * 7919 >> shift & 31] for shift in (0, 5, 10, 15))
    firm = f"{city[3:-1]}{name}轴承有限公司"
    details = (
        f"<p>地址：{city}工业路{number + 1}号</p><p>电话：{phone_of(number)}</p>"
        f"<p>邮箱：sales@made-up-maker{number}.cn</p>"
    )

    def prose(goods: str) -> str:
        return "".join(
            f"<p>{chance.randrange(6000, 33000)}型{goods}用于{chance.choice(MACHINES)}，"
            f"{chance.choice(PARTS)}经{'、'.join(chance.sample(STEPS, 3))}，"
            f"年产{chance.randrange(2, 900)}万套。</p>"
            for _ in range(8)
        )

    first, second, third = chance.sample(GOODS, 3)
    for path, title, body in (
        ("", "首页", prose(first)),
        ("product/1.html", second, prose(second)),
        ("product/2.html", third, prose(third)),
        ("contact.html", "联系我们", f"<p>{firm}</p>{details}"),
    ):
        yield (
            f"http://{host}/{path}",
            f"<html><head><meta charset=utf-8><title>{title} - {firm}</title></head><body>"
            f"<nav><a href='/'>首页</a> <a href='/contact.html'>联系我们</a></nav>"
            f"<main><h1>{title}</h1>{body}</main>"
            f"<footer><p>版权所有 © {firm}</p>{details}</footer></body></html>",
        )


def write_sites(path: Path, count: int) -> None:
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for number in range(count):
            for url, html in pages_of(number):
                headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
                body = io.BytesIO(html.encode())
                writer.write_record(
                    writer.create_warc_record(url, "response", body, http_headers=headers)
                )


@contextmanager
def served(workspace: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*CHUISOU, "serve", "--port", str(port), "-w", str(workspace)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def measure(workspace: Path) -> dict[str, float]:
    command = [*CHUISOU, "suppliers", QUERY, "--format", "csv", "-w", workspace]
    command_line, megabytes, table = min(watched(command) for _ in range(REPEATS))
    python = watched([sys.executable, "-c", IN_PYTHON, workspace, QUERY, REPEATS])[2].split()
    with served(workspace) as address:
        url = f"{address}/api/suppliers.csv?limit={MOST_OVER_HTTP}&q={quote(QUERY)}"
        client = build_opener(ProxyHandler({}))
        http = seconds(lambda: client.open(url).read(), REPEATS)
    rows = list(csv.DictReader(io.StringIO(table.lstrip("\ufeff"))))
    right = sum(row["phone"] == phone_of(int(row["site"][len("maker") : -5])) for row in rows)
    return {
        "command line, s": command_line,
        "Python, s": float(python[0]),
        "  without snippets, s": float(python[-1]),
        "HTTP, s": http,
        "command line, MB": megabytes,
        "suppliers": len(rows),
        "with their own phone": right,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--sites", type=int, nargs="+", default=[5000])
    parser.add_argument("--keep", type=Path, help="Leave the workspaces here, and use them again.")
    chosen = parser.parse_args()
    os.environ["PYTHONSAFEPATH"] = "1"  # The current folder may hold a release too.
    with scratch() as temporary:
        (folder := chosen.keep or temporary).mkdir(exist_ok=True)
        for count in chosen.sites:
            if not (sites := folder / f"{count}.warc").exists():
                write_sites(sites, count)
            columns = []
            for name, release in (("other", chosen.other), ("this", HERE.parent)):
                os.environ["PYTHONPATH"] = str(release.resolve())
                if not (workspace := folder / f"{name}{count}").exists():
                    took = watched([*CHUISOU, "add", sites, "-w", workspace])[0]
                    print(f"{name} release added {count:,} sites in {took:.1f} s", flush=True)
                columns.append(measure(workspace))
            print(f"{f'{count:,} sites':22}{'other':>10}{'this':>10}{'ratio':>8}")
            for what, theirs in columns[0].items():
                ours = columns[1][what]
                print(f"{what:22}{theirs:10,.5g}{ours:10,.5g}{theirs / ours:8.2f}")


if __name__ == "__main__":
    main()
