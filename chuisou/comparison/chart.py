"""Bar charts side by side, as one SVG image."""

from collections.abc import Mapping, Sequence
from html import escape

_ROW, _LABELS, _PANEL, _BAR, _TOP = 24, 170, 210, 140, 40
_OURS, _THEIRS = "#1f6feb", "#9aa4af"


def bar_chart(names: Sequence[str], panels: Mapping[str, Sequence[float]]) -> str:
    """Each panel has a value for each name. Bars start at zero."""
    width, height = _LABELS + _PANEL * len(panels), _TOP + _ROW * len(names) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    tops = range(_TOP, height, _ROW)
    for name, y in zip(names, tops, strict=False):
        parts.append(
            f'<text x="{_LABELS - 10}" y="{y + 13}" text-anchor="end">{escape(name)}</text>'
        )
    for x, (title, values) in zip(range(_LABELS, width, _PANEL), panels.items(), strict=True):
        parts.append(f'<text x="{x}" y="24" font-weight="bold">{escape(title)}</text>')
        for name, value, y in zip(names, values, tops, strict=False):
            length = _BAR * value / (max(values) or 1)
            colour = _OURS if name.startswith("chuisou") else _THEIRS
            parts.append(
                f'<rect x="{x}" y="{y}" width="{length:.1f}" height="17" fill="{colour}"/>'
            )
            parts.append(f'<text x="{x + length + 5:.1f}" y="{y + 13}">{value:.3g}</text>')
    return "\n".join([*parts, "</svg>\n"])
