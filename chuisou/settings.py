"""A workspace's `chuisou.toml`."""

import ipaddress
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from chuisou.errors import InputError
from chuisou.files import open_text, replace_file
from chuisou.urls import typed_site

SETTINGS_FILE = "chuisou.toml"
STORE_FILE = "store.sqlite"
INDEX_FOLDER = "index"
SYNONYMS_FILE = "synonyms.txt"

USUAL_BUDGET = 10_000
"""The new pages that one run may fetch, unless `max_pages` is set."""

Strategy = Literal["focused", "best-first", "breadth-first"]
Engine = Literal["whoosh", "tantivy", "opensearch"]
Render = Literal["auto", "never", "always"]
STRATEGIES: tuple[str, ...] = get_args(Strategy)
ENGINES: tuple[str, ...] = get_args(Engine)
RENDER_MODES: tuple[str, ...] = get_args(Render)

_Count = Annotated[int, Meta(ge=0)]
_Seconds = Annotated[float, Meta(ge=0, le=86_400)]
_BACKSLASH_HINT = "Write Windows paths with / or in 'single quotes'"
_ESCAPE_HINT = "In a password, write @ as %40 and / as %2F"
_AUTHORITY = r"(?:[^\s@/?#]+@)?(?:[\w.-]*|\[[\da-fA-F:]+\])(?::\d{1,5})?"
_STORE = re.compile(rf"postgres(?:ql)?(?:\+\w+)?://{_AUTHORITY}(?:[/?][^\s@]*)?")
_SERVER = re.compile(rf"https?://(?=[^/:]){_AUTHORITY}(?:/[\w/.-]*)?")
_PASSWORD = re.compile(r"(?m)^[^#\n]*(?:://[^\s/@:]*:[^\s/@]+@|[?&]password=)")
_HEADER = re.compile(r"[\w-]+:[ -~]*", re.ASCII)


class CrawlSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The [crawl] table. An instance has passed every check."""

    strategy: Strategy = "focused"
    delay: _Seconds = 1.0
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 30.0
    concurrency: Annotated[int, Meta(ge=1, le=256)] = 64
    max_pages: _Count | None = None
    max_depth: _Count | None = None
    max_minutes: Annotated[float, Meta(gt=0, le=1e7)] | None = None
    max_pages_per_host: _Count | None = None
    same_site: bool = False
    sites: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    allow_networks: tuple[str, ...] = ()
    insecure_hosts: tuple[str, ...] = ()
    proxy: str = ""
    render: Render = "auto"
    headers: dict[str, dict[str, str]] = {}
    contact: Annotated[str, Meta(pattern=r"\A[ -~]*\Z")] = ""

    def __post_init__(self) -> None:
        for network in self.allow_networks:
            ipaddress.ip_network(network, strict=False)
        for pattern in (*self.include, *self.exclude):
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error
        for site in (*self.sites, *self.insecure_hosts, *self.headers):
            typed_site(site)
        # Neither value is quoted back: both may hold secrets.
        lines = (
            f"{name}:{value}" for site in self.headers.values() for name, value in site.items()
        )
        if not all(map(_HEADER.fullmatch, lines)):
            raise ValueError("a header needs a name, and both name and value must be plain ASCII")
        if self.proxy and not re.fullmatch(r"https?://[^\s/]+/?", self.proxy):
            raise ValueError("write the proxy as http://host:port")


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The whole file. An instance has passed every check."""

    topic: str = "manufacturing"
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None
    keep_sites: tuple[str, ...] = ()
    dedup: bool = True
    history: _Count = 10
    engine: Engine = "whoosh"
    domain_only: bool = False
    ocr: bool | None = None
    store: str = ""
    opensearch: str = "http://127.0.0.1:9200"
    opensearch_certificates: str = ""
    dictionaries: tuple[str, ...] = ()
    stop_words: tuple[str, ...] = ()
    removed_sites: tuple[str, ...] = ()
    crawl: CrawlSettings = CrawlSettings()

    def __post_init__(self) -> None:
        # Neither is quoted back: both may hold passwords.
        if self.store and not _STORE.fullmatch(self.store):
            raise InputError(
                f"write `store` as postgresql://user@host:port/database. {_ESCAPE_HINT}."
            )
        if not _SERVER.fullmatch(self.opensearch):
            raise InputError(f"write `opensearch` as https://user@host:port. {_ESCAPE_HINT}.")
        for site in (*self.keep_sites, *self.removed_sites):
            typed_site(site)
        for name in (
            self.topic,
            self.opensearch_certificates,
            *self.dictionaries,
            *self.stop_words,
        ):
            if min(name, default=" ") < " ":  # "D:\terms.txt" is valid TOML, with a tab in it.
                raise InputError(f"{name!r} holds a control character. {_BACKSLASH_HINT}.")


def read_settings(path: Path) -> Settings:
    with open_text(path) as file:
        text = file.read()
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = f" {_BACKSLASH_HINT}." if "\\" in text else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from error
    try:
        return _convert(values)
    except _SettingError as error:
        line = re.search(rf"(?m)^[ \t\[\"']*{re.escape(error.name)}[\]\"' \t]*(?:=|$)", text)
        place = f", line {text.count(chr(10), 0, line.start()) + 1}" if line and error.name else ""
        raise InputError(f"{path}{place}: {error}") from error


def with_changes(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Checked settings. A name may be one of either table."""
    values = msgspec.to_builtins(settings)
    for name, value in changes.items():
        (values["crawl"] if name in CrawlSettings.__struct_fields__ else values)[name] = value
    return _convert(values)


def write_settings(path: Path, changes: Mapping[str, Any]) -> None:
    """Change top-level settings, keeping the user's comments. None unsets one."""
    import tomlkit

    with open_text(path if path.exists() else Path(__file__).with_name("template.toml")) as file:
        text = file.read()
    for name, value in changes.items():
        # Put it under its commented-out line, if that stands above the first table.
        example = re.match(rf"(?:(?![ \t]*\[).*\n)*?# {name} = .*\n", text)
        if example and name not in tomllib.loads(text):
            text = f"{example[0]}{name} = 0\n{text[example.end() :]}"
        document = tomlkit.parse(text)
        if value is None:
            document.pop(name, None)
        else:
            document[name] = value
        text = tomlkit.dumps(document)
    replace_file(path, text.encode(), private=bool(_PASSWORD.search(text)))


class _SettingError(InputError):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


def _convert(values: dict[str, Any]) -> Settings:
    try:
        return msgspec.convert(values, Settings)
    except InputError as error:
        raise _SettingError("", str(error)) from error
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$.")
        if unknown := re.search("unknown field `(.*)`", problem):
            raise _SettingError(unknown[1], _unknown(unknown[1], in_crawl=bool(where))) from error
        name = re.sub(r"\[\d+\]|`|crawl\.", "", where)
        choices = {"strategy": STRATEGIES, "engine": ENGINES, "render": RENDER_MODES}.get(name)
        problem = f"choose from {', '.join(choices)}" if choices else problem
        problem = "it must be a number from 0 to 1" if name == "threshold" else problem
        raise _SettingError(name, f"bad setting `{name}`: {problem}.") from error


def _unknown(name: str, *, in_crawl: bool) -> str:
    top, crawl = Settings.__struct_fields__, CrawlSettings.__struct_fields__
    if name in (top if in_crawl else crawl):
        return f"`{name}` belongs {'above' if in_crawl else 'under'} [crawl]."
    close = ["threshold"] if name == "r" else get_close_matches(name.lower(), (*top, *crawl), 1)
    return f"unknown setting `{name}`." + (f" Did you mean `{close[0]}`?" if close else "")
