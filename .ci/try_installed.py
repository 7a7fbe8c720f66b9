"""Runs an installed `chuisou` as a new user would: the demo, searches, and the served pages."""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

MODEL = "6204-2RS"


def expect(wanted: str, text: str, what: object) -> None:
    if wanted not in text:
        sys.exit(f"{what} gave no {wanted}:\n{text}")


def try_commands(program: str) -> None:
    for wanted, *arguments in (
        (f"[{MODEL}]", "demo"),
        (MODEL, "search", "深沟球轴承"),
        (MODEL, "products", "轴承", "内径20"),
        ("轴承", "suppliers", "轴承"),
        ("", "remove", "maker.com.cn"),  # Only a real name needs the list of public suffixes.
    ):
        line = [program, *arguments, "-w", "示例"]
        expect(wanted, subprocess.check_output(line, encoding="utf-8"), arguments)


def try_server(program: str) -> None:
    line = [program, "serve", "-w", "示例", "--port", "0"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as server:
        try:
            assert server.stdout
            said = server.stdout.readline()
            expect("http://127.0.0.1:", said, "serve")
            address = re.findall(r"http://[\d.:]+", said)[0]
            for wanted, path in (
                (MODEL, f"/?q={quote('深沟球轴承')}"),
                (MODEL, f"/api/products?q={MODEL}"),
                ("/api/search", "/openapi.json"),
            ):
                with build_opener(ProxyHandler({})).open(address + path, timeout=60) as response:
                    expect(wanted, response.read().decode(), path)
        finally:
            server.terminate()


if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)
    with TemporaryDirectory() as folder:
        os.environ["CHUISOU_CACHE"] = str(Path(folder, "cache"))
        os.chdir(folder)
        try_commands(sys.argv[1])
        try_server(sys.argv[1])
