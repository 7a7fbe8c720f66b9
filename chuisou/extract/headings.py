"""A page's own heading, without the site's name and the keywords that its title trails."""

import re
from collections.abc import Callable

_BETWEEN_PARTS = re.compile(
    r"\s*[_|｜–—·【】]+\s*|\s+-\s+|-{2,}|-(?=[一-鿿])|(?<=[一-鿿])-(?![\dA-Za-z])"
)
_BETWEEN_KEYWORDS = re.compile(r"[,，、]\s*")
_FIRM = re.compile(r"(?i)(?:公司|集[团團]|[厂廠]|官网|官方网站|ltd\.?|inc\.?)\W*$")
_LONGEST_KEYWORD = 12


def title_parts(title: str) -> list[str]:
    return [part for part in _BETWEEN_PARTS.split(title) if part]


def is_firm(text: str) -> bool:
    return bool(_FIRM.search(text))


def own_heading(title: str, headline: str, is_site_wide: Callable[[str], bool] = is_firm) -> str:
    """`headline` is what the page's text calls it. `is_site_wide` tests a part of the title."""
    parts = [part for part in title_parts(title) if not (is_site_wide(part) or is_firm(part))]
    # Of more parts, the later ones are the sections that the page lies in.
    is_confirmed = title.startswith(headline) or (headline in parts and len(parts) <= 2)
    if headline and not is_firm(headline) and (is_confirmed or not parts):
        return headline
    return _first_keyword(parts[0]) if parts else title or headline


def _first_keyword(part: str) -> str:
    """Three short phrases in a row are keywords. Fewer, or longer ones, are a sentence."""
    keywords = _BETWEEN_KEYWORDS.split(part)
    is_list = len(keywords) > 2 and max(map(len, keywords[1:])) <= _LONGEST_KEYWORD
    return keywords[0] if is_list and keywords[0] else part
