"""A PDF's title. Its metadata often names a program, a draft or a template instead."""

import io
import re
from collections.abc import Iterable
from urllib.parse import unquote_to_bytes, urlsplit

from chuisou.extract.document import one_line
from chuisou.extract.geometry.lines import unwrap
from chuisou.extract.geometry.paragraphs import is_heading, stacks_of
from chuisou.extract.geometry.words import Region
from chuisou.files import as_text

_JUNK = re.compile(
    r"""
    [(\[]? (?: anonymous | untitled | unknown | unspecified | none | null | title | doc | pdf
        | (?:new\ )?document | print | layout | slide | sheet | book | page | scan | image | img
        | model | powerpoint\ (?:presentation|演示文稿) | 未命名 | 未标题 | 无标题 | 标题
        | (?:新建.*)?文[档件稿] | 演示文稿 | 幻灯片 | 工作簿 | 图形 | 画板 | 页面 | 封面
        )? [\W\d_]*
    | (?:microsoft|wps)\ \w+(?:\ \w+)?\ -\ .*
    | .*\.(?:docx?|xlsx?|pptx?|wps|rtf|txt|pdf|cdr|ai|psd|indd|eps|ps|dwg|dvi|qxd|fh\d+|jpe?g|png
        |tiff?|html?|tmp)\W*
    | [a-z]:\\.* | \w+://.* | about:blank | <?[\da-f-]{16,}>?
    | .*(?:\ufffd|[\xa1-\xff]{4}).*  # GBK, where the format allows only Latin or Unicode.
    """,
    re.IGNORECASE | re.VERBOSE,
)


def choose_title(declared: str, heading: str, url: str) -> str:
    return (heading or _file_name(url)) if _JUNK.fullmatch(one_line(declared)) else declared


def main_heading(regions: Iterable[Region], body: float) -> str:
    """The first of the largest texts on a page, if any stands out."""
    stacks = [it for region in regions for it in stacks_of(region) if isinstance(it, list)]
    headings = [
        (round(stack[0].size), text)
        for stack in stacks
        if is_heading(stack[0], text := unwrap(line.text for line in stack), body)
    ]
    return max(headings, key=lambda heading: heading[0], default=(0, ""))[1]


def _file_name(url: str) -> str:
    """Older sites spell their addresses in GBK."""
    name = unquote_to_bytes(urlsplit(url).path.rpartition("/")[2])
    return re.sub(r"(?i)\.pdf$", "", as_text(io.BytesIO(name)).read())
