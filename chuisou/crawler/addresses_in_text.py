"""Finding web addresses in what people type: 官网：www.example.com（洛阳）。"""

import re
from collections.abc import Iterator

from chuisou.extract.formats.registry import format_of_file, has_unread_suffix
from chuisou.urls import split_domain

# What a Chinese input method makes of an address. Its commas and brackets still end one.
_HALF_WIDTH = {
    code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；（）！"
}
_STOP_FOR_DOT = re.compile(r"(?i)(?<=[a-z\d])。(?=[a-z\d])(?!www|http)")
_SCHEME = re.compile(r"(?i)(https?) ?[:;；] ?[/\\]{1,2} ?")
_IN_URL = r"""(?:(?![,;|]+(?:https?:|www\.)|\([^ -~])[^\s"<>，。；、（）【】《》“”！])"""
_ADDRESS = re.compile(
    rf"""(?ix) (?P<url> (?<![a-z]) [a-z]+ :// {_IN_URL}* )
    | (?<![a-z\d._+-]) (?:
        (?: [a-z\d._+-]* \ ? @ \ ? | [a-z\d._+-]+ \# ) [a-z\d-]+ \. [a-z\d.-]+  # An e-mail address.
        | (?P<host> www \. [\w-]+ \. (?:中国|公司|网络|网址|com|cn|net) (?![a-z\d.])
                  | [a-z\d-]+ (?: \. [a-z\d-]+ )+ | localhost )
          (?P<rest> (?: :\d+ )? (?: [/?] {_IN_URL}* )? )
    )"""
)
# A note straight after the host, or a further column. A query may hold commas of its own.
_BEFORE_NOTE = re.compile(
    r"(?i)\w+://(?:[a-z\d-]+\.)+(?:com|cn|net|org|\d+)(?::\d+)?(?=[^ -~]|[,;(])"
    r"|[^?]*?(?=[,;]+[^ -~])"
)
_IP_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
_USUAL_ENDINGS = (".com", ".cn", ".net", ".org")


def addresses_in(text: str) -> Iterator[str]:
    """Each with a scheme, and not yet checked. E-mail addresses and model numbers are none."""
    text = _SCHEME.sub(r"\1://", _STOP_FOR_DOT.sub(".", text.translate(_HALF_WIDTH)))
    for found in _ADDRESS.finditer(text):
        if found["url"]:
            yield _trimmed(found["url"])
        elif found["host"] and _is_host(found["host"], found["rest"]):
            yield _trimmed(f"http://{found[0]}")


def _trimmed(url: str) -> str:
    url = (before[0] if (before := _BEFORE_NOTE.match(url)) else url).rstrip(".,;'")
    return url.removesuffix(")") if url.count(")") > url.count("(") else url


def _is_host(host: str, rest: str) -> bool:
    """Many a model number ends as a country's domains do: 22220.CA, 6204.RS, 22.kw."""
    if host == "localhost" or _IP_ADDRESS.fullmatch(host):
        return bool(rest)
    domain, suffix = split_domain(name := host.lower())
    if not (domain and suffix):
        return False
    if name.startswith("www.") or name.endswith(_USUAL_ENDINGS):
        return True
    is_file = format_of_file(name) or has_unread_suffix(name)
    return host == name and domain[0].isalpha() and domain != "co" and not is_file
