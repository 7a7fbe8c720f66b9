"""Run the corpus's robots.txt cases, sitemaps and WARC files through Chuisou, offline.

Usage: python benchmarks/conformance.py CORPUS
"""

import argparse
import ast
import gzip
import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from chuisou.crawler.fetch.robots import Robots, parse
from chuisou.extract import NotReadable, extract
from chuisou.extract.sources import read_files

Result = tuple[str, str]
"""The kind of case, and what went wrong, if anything did."""

_STRING = r'"(?:[^"\\]|\\.)*"'
_FIELD = re.compile(rf"#.*|(\w+):\s*((?:{_STRING}\s*)+|\w+)|(\}})")
_ENTRY = re.compile(
    r"<(?:\w+:)?(?:loc|sitemap)>\s*(http[^<\s]+)|<entry>.*?<link href=\"(.*?)\"", re.S
)


def robots_cases(path: Path) -> Iterator[dict[str, bytes]]:
    """The expectations in a text-format protocol buffer, each with its robots.txt."""
    case: dict[str, bytes] = {}
    for name, value, closes in _FIELD.findall(path.read_text("latin-1")):
        if name:
            parts = map(ast.literal_eval, re.findall(_STRING, value))
            case[name] = ("".join(parts) if value[0] == '"' else value).encode("latin-1")
        elif closes and "expected_outcome" in case:
            yield case
            case = {"robotstxt": case["robotstxt"]}


def check_robots(path: Path) -> Iterator[Result]:
    for case in robots_cases(path):
        url, agent = case["testurl"].decode(), case["useragent"].decode()
        refusal = Robots(parse(case["robotstxt"], agent)).refusal(url)
        expected = case["expected_outcome"].decode()
        is_right = expected == ("DISALLOWED" if refusal else "ALLOWED")
        kind = "Google only" if case.get("test_type") == b"GOOGLE_SPECIFIC" else "standard"
        miss = f"{url!r} should be {expected.lower()} for {agent!r} by {case['robotstxt']!r}"
        yield f"robots, {kind}", "" if is_right else miss


def _unpacked(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def check_sitemap(path: Path) -> Iterator[Result]:
    """The files come with no answers, so a plain search for addresses stands in."""
    text = _unpacked(path).decode("utf-8-sig")
    listed = [html.unescape("".join(found)) for found in _ENTRY.findall(text)]
    expected = set(listed if "<" in text else text.split())
    try:
        found = {link.url for link in extract(path.read_bytes(), "http://sitemap.test/").links}
    except NotReadable as problem:
        yield "sitemaps", problem.reason
    else:
        yield "sitemaps", "" if found == expected else f"differs in {sorted(found ^ expected)}"


def check_warc(path: Path) -> Iterator[Result]:
    """Every page that a plain search of the record headers finds must come out with a text."""
    headers = re.findall(r"(?s)WARC/1\.\d\r\n(.*?)\r\n\r\n", _unpacked(path).decode("latin-1"))
    expected = [
        target[1]
        for header in headers
        if re.search("WARC-Type: (?:response|resource|conversion)", header)
        and (target := re.search(r"WARC-Target-URI: <?(http[^\s>]+)", header))
    ]
    found = [
        entry.url
        for _, entry in read_files([path])
        if not isinstance(entry.document, NotReadable)
        and entry.document.text
        and not entry.document.garbled
    ]
    yield "warc", "" if found == expected else f"read {found}, not {expected}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds conformance/")
    folder = parser.parse_args().corpus / "conformance"
    if not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    total: Counter[str] = Counter()
    passed: Counter[str] = Counter()
    for name, check in {
        "robots": check_robots,
        "sitemaps": check_sitemap,
        "warc": check_warc,
    }.items():
        for path in sorted((folder / name).iterdir()):
            for kind, miss in check(path):
                total[kind] += 1
                passed[kind] += not miss
                if miss:
                    print(f"miss ({kind}) {path.name}: {miss}")
    for kind in sorted(total):
        print(f"{kind:20}{passed[kind]:4} of {total[kind]}")


if __name__ == "__main__":
    main()
