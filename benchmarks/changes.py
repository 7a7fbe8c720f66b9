"""Which seeded edits a refresh reports, among real pages whose counters and sidebars all change.

It takes the folders of the corpus and of the makers. A page is false if it is listed and was not
edited. The noise in `change_noise.py` and the edits here are model-written.
"""

import argparse
import random
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import change_noise
from common import json_lines, scratch
from selectolax.lexbor import LexborHTMLParser
from testweb import OUTSIDE, decode

from chuisou import Workspace
from chuisou.store import Status

PAGES, EDITS = 2_000, 200
HAN = re.compile("[一-鿿]")
QUANTITY = re.compile(r"(?i)(?<![\d.])\d+(?= ?(?:[mc]?m|k[gw]|mpa|[吨米元台])(?![a-z]))")
PHONE = re.compile(r"(?:电话|手机|热线)\D{0,4}[-\d]{4,}(\d{3})")
WORDS = "进口 国产 加厚 防爆 二手 定制 镀锌 变频".split()
SENTENCES = (
    "本产品已停产。",
    "交货期延长至{}天。",
    "自下月起出厂价上调百分之{}。",
    "新一批设备改用合金钢机架，整机更加耐用。",
    "如需非标尺寸，请提前与销售部确认图纸。",
)


@dataclass
class Site:
    pages: dict[str, str]
    """As they were saved, by path."""
    served: dict[str, str]
    origin: str = ""


def read_sites(corpus: Path, makers: Path) -> list[Site]:
    labelled = json_lines(corpus / "sites.jsonl")
    folders = [corpus / "sites" / it["name"] for it in labelled if it["label"] == "on"]
    names = {folder.name for folder in folders}
    folders += [it for it in sorted((makers / "specs/more").iterdir()) if it.name not in names]
    folders += [corpus / "catalogue", corpus / "sites/motor-drives", corpus / "sites/glass-bottles"]
    sites, room = [], PAGES
    for folder in folders:
        files = sorted(it for it in folder.rglob("*.htm*") if it.is_file())
        # No link may lead off this machine.
        texts = (decode(OUTSIDE.sub(lambda it: it[1] or b"/away/", f.read_bytes())) for f in files)
        texts = [text for text in texts if len(HAN.findall(text)) > 50 and "<body" in text.lower()]
        marked = map(change_noise.with_slots, texts[:room])
        if pages := {f"/page/{at}.html": text for at, text in enumerate(marked)}:
            sites.append(Site(pages, {}))
            room -= len(pages)
    return sites


@contextmanager
def serving(site: Site) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self) -> None:
            body = site.served.get(self.path, "").encode()
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.origin = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield
        server.shutdown()


def edit(html: str, is_own: Callable[[str], bool], kind: str, rng: random.Random) -> str | None:
    """None if the page has nothing for such an edit."""
    tree = LexborHTMLParser(html)
    nodes = [it for it in change_noise.text_nodes(tree) if is_own(it.text().strip())]
    prose = [it for it in nodes if len(HAN.findall(it.text())) > 15 and "。" in it.text()]
    rows = [
        row
        for row in tree.css("tr")
        if not row.css_first("table, a")
        and sum(bool(re.fullmatch(r"[\d.]+", it.text(strip=True))) for it in row.css("td")) > 0
        and is_own("".join(row.text().split()))
    ]
    choices = {
        "number in a table": rows,
        "row added": rows,
        "row removed": rows,
        "quantity": [it for it in nodes if QUANTITY.search(it.text())],
        "phone": [it for it in nodes if PHONE.search(it.text())],
    }.get(kind, prose)
    if not choices:
        return None
    node = rng.choice(choices)
    text, other = node.text(), str(rng.randrange(11, 99))
    if kind == "row removed":
        node.decompose()
    elif node.tag == "tr":
        row = node.html or ""
        numbers = [it for it in node.css("td") if re.fullmatch(r"[\d.]+", it.text(strip=True))]
        for cell in numbers if kind == "row added" else [rng.choice(numbers)]:
            cell.inner_html = cell.text(strip=True) + other[0]
        if kind == "row added":
            return (tree.html or "").replace(node.html or "", row + (node.html or ""), 1)
    elif kind in ("quantity", "phone"):
        found = (QUANTITY if kind == "quantity" else PHONE).search(text)
        start, end = found.span(found.lastindex or 0)
        node.replace_with(f"{text[:start]}{int(text[start:end]) + int(other)}{text[end:]}")
    elif kind == "paragraph added":
        sentence = rng.choice(SENTENCES).format(other)
        node.replace_with(f"{text}@@")
        return (tree.html or "").replace("@@", f"<br>{sentence}<br>", 1)
    elif kind == "sentence added":
        node.replace_with(text.replace("。", "。" + rng.choice(SENTENCES).format(other), 1))
    elif kind == "sentence removed":
        sentences = [it for it in re.findall("[^。]+。", text) if HAN.search(it)]
        node.replace_with(text.replace(rng.choice(sentences), "", 1))
    else:
        at = rng.choice([it.start() for it in HAN.finditer(text)])
        node.replace_with(text[:at] + rng.choice(WORDS) + text[at + 2 * (kind == "word changed") :])
    return tree.html


KINDS = (
    *("number in a table", "row added", "row removed", "quantity", "phone", "word changed"),
    *("word added", "sentence added", "paragraph added", "sentence removed"),
)


def seed_edits(sites: list[Site], workspace: Workspace, rng: random.Random) -> dict[str, str]:
    """In text that a search would find, and that is not the site's template. Gives their kinds."""
    stored = {page.url: page for page in workspace.pages((Status.KEPT, Status.DUPLICATE))}
    pages = [(site, path) for site in sites for path in site.pages if site.origin + path in stored]
    edited: dict[str, str] = {}
    for number in range(EDITS):
        for site, path in rng.sample(pages, len(pages)):
            url, kind = site.origin + path, KINDS[number % len(KINDS)]
            text = "".join(stored[url].text.split())

            def is_own(part: str, text: str = text) -> bool:
                return bool(part) and "".join(part.split()) in text

            if url not in edited and (html := edit(site.pages[path], is_own, kind, rng)):
                site.pages[path], edited[url] = html, kind
                break
    return edited


def measure(corpus: Path, makers: Path, noise: str, seed: int, *, is_verbose: bool) -> None:
    sites, rng = read_sites(corpus, makers), random.Random(seed)
    news = [it["text"] for it in json_lines(corpus / "articles.jsonl")[:3000]]
    weeks = [
        change_noise.NOISES[noise](site.pages, news, at + seed) for at, site in enumerate(sites)
    ]

    def publish(week: int) -> None:
        for site, noisy in zip(sites, weeks, strict=True):
            site.served = {path: noisy(html, path, week) for path, html in site.pages.items()}

    with ExitStack() as stack:
        for site in sites:
            stack.enter_context(serving(site))
        workspace = stack.enter_context(Workspace(stack.enter_context(scratch()), create=True))
        publish(0)
        urls = [site.origin + path for site in sites for path in site.pages]
        workspace.crawl(urls, delay=0, max_depth=0)
        on_topic = sum(1 for _ in workspace.pages((Status.KEPT, Status.DUPLICATE)))
        edited = seed_edits(sites, workspace, rng)
        publish(1)
        stats = workspace.refresh(delay=0, max_depth=0)
        listed = {change.url: change for change in workspace.changes().changes}
        missed, false = edited.keys() - listed.keys(), listed.keys() - edited.keys()
        holdings = workspace.holdings()
        print(
            f"{noise}: {len(urls):,} pages of {len(sites)} sites, {on_topic:,} on the topic. "
            f"{len(edited) - len(missed)} of {len(edited)} edits reported, {len(false)} false; "
            f"{holdings.versions} versions kept, {holdings.failing} pages held back, "
            f"{len(stats.sites_down)} sites down. Missed: {dict(Counter(map(edited.get, missed)))}"
        )
        for url in sorted(missed) if is_verbose else ():
            print("missed", edited[url], url)
        for url in sorted(false) if is_verbose else ():
            print("false", url, listed[url].kind, str(listed[url].details.lines)[:300])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("makers", type=Path)
    parser.add_argument("--only", nargs="+", choices=change_noise.NOISES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the mistakes")
    args = parser.parse_args()
    for name in args.only or change_noise.NOISES:
        measure(args.corpus, args.makers, name, args.seed, is_verbose=args.verbose)
