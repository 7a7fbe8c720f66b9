"""Sites from a few lines of markup, and the firms that are found on them."""

import tomllib
from pathlib import Path

from chuisou.contacts import Imprint
from chuisou.contacts.firms import find_firms
from chuisou.contacts.profiles import profile_site
from chuisou.extract import extract
from chuisou.extract.blocks import whole_text

FACTS = ("company", "phone", "email", "province")
GOODS = ("底座", "法兰", "支架", "护罩", "手轮", "联轴器")


def profiled(site, pages):
    """`pages` has the markup or bytes at each path."""
    imprints, texts = [], []
    for path, body in pages.items():
        url = f"http://{site}/{path}"
        read = extract(body.encode() if isinstance(body, str) else body, url, "text/html")
        imprints.append(Imprint(url, read.title, read.imprint, read.kind))
        texts.append(whole_text(read.blocks))
    return profile_site(site, imprints, lambda numbers: (texts[each] for each in numbers))


def firms_of(sites):
    profiles = (it for site, pages in sites.items() for it in profiled(site, pages).profiles)
    return [firm for firm, _ in find_firms(profiles)]


def facts(firm):
    return {name: fact.value for name in FACTS if (fact := getattr(firm.contacts, name))}


def site(title="", footer="", header="", pages=None, **_):
    """A home page, some products and the given pages, in one template."""
    bodies = {"index.html": "<p>按图加工各种机械零件，交货及时。"}
    for number, name in enumerate(GOODS):
        bodies[f"product/{number}.html"] = (
            f"<h1>K{number}型{name}</h1><p>{name}用灰铸铁制成，经时效处理。"
        )
    return {
        path: f"<meta charset=utf-8><title>{title}</title>"
        f"<header>{header}<a href=/>首页</a></header><main>{body}</main><footer>{footer}</footer>"
        for path, body in (bodies | (pages or {})).items()
    }


def labelled_sites():
    """By the set that they were written in."""
    return tomllib.loads(Path(__file__).with_name("sites.toml").read_text("utf-8"))
