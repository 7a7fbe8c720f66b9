"""The curve that `dedup` draws, and the report that `similar` writes. Both stand alone."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

from chuisou.cli.language import t
from chuisou.cli.wording import labelled
from chuisou.urls import host_of

if TYPE_CHECKING:
    from chuisou.dedup.methods import Accuracy
    from chuisou.workspace.similar import Resemblance

_LEFT, _TOP, _WIDTH, _HEIGHT = 50, 40, 520, 260
_COLOURS = {"precision": "#1f6feb", "recall": "#d1620a"}

_STYLE = """
body { font: 16px/1.7 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { border-bottom: 1px solid #ddd; padding: .3rem .6rem; text-align: left }
td small { display: block; color: #555; overflow-wrap: anywhere }
article { white-space: pre-wrap; overflow-wrap: anywhere }
mark { background: #ffe9a8 }
"""


def accuracy_chart(curve: Sequence["Accuracy"], best: "Accuracy", title: str) -> str:
    """Precision and recall by threshold, as SVG."""
    xs = [_LEFT + _WIDTH * i / (len(curve) - 1) for i in range(len(curve))]
    bottom, right, chosen = _TOP + _HEIGHT, _LEFT + _WIDTH, xs[list(curve).index(best)]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 30}" height="{bottom + 50}" '
        'font-family="sans-serif" font-size="12" text-anchor="middle">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_LEFT + _WIDTH / 2}" y="{bottom + 40}">{escape(title)}</text>',
        f'<path d="M{chosen:.0f} {_TOP}V{bottom}" stroke="#555" stroke-dasharray="4"/>',
    ]
    for quarter in range(5):
        y = bottom - _HEIGHT * quarter / 4
        parts.append(f'<path d="M{_LEFT} {y}H{right}" stroke="#ddd"/>')
        parts.append(f'<text x="{_LEFT - 22}" y="{y + 4}">{quarter / 4:.2f}</text>')
    for x, point in list(zip(xs, curve, strict=True))[::2]:
        parts.append(f'<text x="{x:.0f}" y="{bottom + 18}">{point.threshold:g}</text>')
    for place, (name, colour) in enumerate(_COLOURS.items()):
        points = " ".join(
            f"{x:.0f},{bottom - _HEIGHT * getattr(each, name):.1f}"
            for x, each in zip(xs, curve, strict=True)
        )
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        label = t(f"measure_{name}")
        parts.append(f'<text x="{_LEFT + 30 + 70 * place}" y="24" fill="{colour}">{label}</text>')
    return "\n".join([*parts, "</svg>\n"])


def similarity_report(name: str, text: str, found: Sequence["Resemblance"]) -> str:
    """The document with each shared passage marked by the number of its first source."""
    marked, done = [], 0
    passages = (
        (start, rank, end) for rank, each in enumerate(found, 1) for start, end in each.passages
    )
    for start, rank, end in sorted(passages):
        if end > done:
            start = max(start, done)
            marked.append(f"{escape(text[done:start])}<mark>{escape(text[start:end])}</mark>")
            marked.append(f'<sup><a href="#page-{rank}">{rank}</a></sup>')
            done = end
    rows = "".join(
        f'<tr id="page-{rank}"><td>{rank}<td>{escape(each.title)}<small>{_link(each.url)}</small>'
        f"<td>{each.coverage:.0%}<td>{each.distance}<td>{each.jaccard:.2f}\n"
        for rank, each in enumerate(found, 1)
    )
    return f"""<!doctype html>
<html lang="{t.html_language}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{labelled(t.similar_pages, escape(name))}</title><style>{_STYLE}</style>
<h1>{escape(name)}</h1>
<h2>{labelled(t.similar_pages, str(len(found)))}</h2>
<table><tr><th>#<th>{t.page}<th>{t.measure_shared}<th>{t.measure_hamming}<th>Jaccard
{rows}</table>
<h2>{t.the_document}</h2>
<article>{"".join(marked)}{escape(text[done:])}</article>
"""


def _link(url: str) -> str:
    text = escape(url)
    return f'<a href="{text}" rel="noreferrer">{text}</a>' if host_of(url) else text
