"""The places in a page that a script may be about to fill."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chuisou.extract.document import one_line

_MOST_GAPS, _LONGEST_NAME = 50, 80
_SCRIPTS = "script:not([type*=json i])"
_EMPTY = (
    ":is(div, section, main, article, td, ul, ol, dl):is([id], [class]):blank,"
    ":is(ul, main, tbody):blank, table:not(:has(td))"
)
_TEMPLATES = "[v-for], [v-html], [ng-repeat], [x-for], template, script[type*=templ i]"
_TEMPLATES += ", script[type*=tmpl i], script[type='text/html']"
_PLACEHOLDER = re.compile(r"加载中|正在加载|[Ll]oading[.…]|\{\{")
_REQUEST = re.compile(
    r"(?:fetch|axios|\.(?:ajax|getJSON|get|post|load))\(|new XMLHttpRequest|<t(?:able|[rd])\b"
)
_WRITING = re.compile(r"\.(?:innerHTML|write|insertAdjacent|append)")
_ADDRESS = re.compile(r"""["'`]([\w:-]{0,40}[./][\w./-]{1,80})""")
_NUMBERS = re.compile(r"\d+")


def find_gaps(tree: LexborHTMLParser, shown: str) -> tuple[tuple[str, ...], int]:
    """Their names, which pages of one template share, and how many script files it loads.

    A page with no script has none. Any other has at least `script`, which may write anywhere.
    """
    scripts = tree.css(_SCRIPTS)
    files = sum(bool(script.attributes.get("src")) for script in scripts)
    code = "".join(script.text() for script in scripts).strip()
    if not (files or code):
        return (), 0
    names = (_NUMBERS.sub("", one_line(name, _LONGEST_NAME)) for name in _names(tree, shown, code))
    return tuple(dict.fromkeys(islice(names, 20 * _MOST_GAPS)))[:_MOST_GAPS], files


def _names(tree: LexborHTMLParser, shown: str, code: str) -> Iterator[str]:
    yield "script"
    if tree.css_first(_TEMPLATES):
        yield "template"
    if tree.css_first("a[href^='#/'], a[href^='#!/']"):
        yield "routes"
    if _PLACEHOLDER.search(shown):
        yield "placeholder"
    if _WRITING.search(code):
        yield "writing"
    for call in islice(_REQUEST.finditer(code), _MOST_GAPS // 5):
        address = _ADDRESS.search(code, call.end(), call.end() + 200)
        yield f"request {address[1] if address else ''}"
    yield from map(_selector, tree.css(_EMPTY))


def _selector(node: LexborNode) -> str:
    attributes = node.attributes
    name = attributes.get("id")
    return f"{node.tag}#{name}" if name else f"{node.tag}.{attributes.get('class') or ''}"
