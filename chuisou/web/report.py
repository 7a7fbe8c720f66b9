"""The crawl view as one HTML file, which loads nothing and runs nothing."""

from base64 import b64encode
from functools import partial
from hashlib import sha256

from markupsafe import Markup

from chuisou.demo import noted_sites
from chuisou.web.addresses import is_reachable
from chuisou.web.crawl_report import crawl_report
from chuisou.web.rendering import render, static_files
from chuisou.workspace import Workspace


def report(workspace: Workspace, language: str) -> str:
    sheets = b"".join(static_files()[name] for name in ("base.css", "crawl.css"))
    style = sheets.replace(b"\r\n", b"\n")  # A browser does this before it checks the hash.
    return render(
        "report.html",
        language,
        report=crawl_report(workspace),
        links=None,
        is_reachable=partial(is_reachable, stopped_sites=noted_sites(workspace.folder)),
        style=Markup(style.decode()),
        style_hash=Markup(b64encode(sha256(style).digest()).decode()),
    )
