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
from chuisou.messages import Message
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
            try:
                ipaddress.ip_network(network, strict=False)
            except ValueError as error:
                raise ValueError(Message("setting_bad_network", network=network)) from error
        for pattern in (*self.include, *self.exclude):
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(
                    Message("setting_bad_pattern", pattern=pattern, error=str(error))
                ) from error
        for site in (*self.sites, *self.insecure_hosts, *self.headers):
            typed_site(site)
        # Neither value is quoted back: both may hold secrets.
        lines = (
            f"{name}:{value}" for site in self.headers.values() for name, value in site.items()
        )
        if not all(map(_HEADER.fullmatch, lines)):
            raise ValueError(Message("setting_bad_header"))
        if self.proxy and not re.fullmatch(r"https?://[^\s/]+/?", self.proxy):
            raise ValueError(Message("setting_bad_proxy"))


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
            raise InputError(Message("setting_bad_store"))
        if not _SERVER.fullmatch(self.opensearch):
            raise InputError(Message("setting_bad_opensearch"))
        for site in (*self.keep_sites, *self.removed_sites):
            typed_site(site)
        for name in (
            self.topic,
            self.opensearch_certificates,
            *self.dictionaries,
            *self.stop_words,
        ):
            if min(name, default=" ") < " ":  # "D:\terms.txt" is valid TOML, with a tab in it.
                raise InputError(Message("setting_holds_control_character", name=name))


def read_settings(path: Path) -> Settings:
    with open_text(path) as file:
        text = file.read()
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = Message("setting_backslash_hint") if "\\" in text else ""
        raise InputError(
            Message("setting_file_is_not_toml", path=path, why=str(error), hint=hint)
        ) from error
    try:
        return _convert(values)
    except _SettingError as error:
        line = re.search(rf"(?m)^[ \t\[\"']*{re.escape(error.name)}[\]\"' \t]*(?:=|$)", text)
        if not (line and error.name):
            raise InputError(Message("setting_in_file", path=path, problem=error)) from error
        number = text.count("\n", 0, line.start()) + 1
        raise InputError(
            Message("setting_in_line", path=path, number=number, problem=error)
        ) from error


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
    def __init__(self, name: str, message: Message) -> None:
        super().__init__(message)
        self.name = name


def _convert(values: dict[str, Any]) -> Settings:
    try:
        return msgspec.convert(values, Settings)
    except InputError as error:
        raise _SettingError("", error.args[0]) from error
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$.")
        if unknown := re.search("unknown field `(.*)`", problem):
            raise _SettingError(unknown[1], _unknown(unknown[1], in_crawl=bool(where))) from error
        name = re.sub(r"\[.*|`|crawl\.", "", where)
        wanted = error.__cause__ or _wanted(name) or problem
        raise _SettingError(name, Message("setting_is_bad", name=name, problem=wanted)) from error


def _wanted(name: str) -> Message | None:
    """What the type of a setting asks for."""
    from msgspec import inspect

    fields = (*msgspec.structs.fields(Settings), *msgspec.structs.fields(CrawlSettings))
    annotation = next((it.type for it in fields if it.name == name), Any)
    kind = inspect.type_info(annotation)
    match kind.types[0] if isinstance(kind, inspect.UnionType) else kind:
        case inspect.LiteralType():
            return Message("setting_wants_a_choice", choices=", ".join(get_args(annotation)))
        case inspect.BoolType():
            return Message("setting_wants_true_or_false")
        case inspect.IntType(ge=least, le=None):
            return Message("setting_wants_a_count", least=least)
        case inspect.IntType(ge=least, le=most):
            return Message("setting_wants_a_count_between", least=least, most=most)
        case inspect.FloatType(ge=None, le=most):
            return Message("setting_wants_a_positive_number", most=most)
        case inspect.FloatType(ge=least, le=most):
            return Message("setting_wants_a_number_between", least=least, most=most)
        case inspect.StrType(pattern=None):
            return Message("setting_wants_text")
        case inspect.StrType():
            return Message("setting_wants_ascii")
        case inspect.VarTupleType():
            return Message("setting_wants_a_list")
        case inspect.DictType() | inspect.StructType():
            return Message("setting_wants_a_table")
    return None


def _unknown(name: str, *, in_crawl: bool) -> Message:
    top, crawl = Settings.__struct_fields__, CrawlSettings.__struct_fields__
    if in_crawl and name in top:
        return Message("setting_belongs_above_crawl", name=name)
    if not in_crawl and name in crawl:
        return Message("setting_belongs_under_crawl", name=name)
    close = ["threshold"] if name == "r" else get_close_matches(name.lower(), (*top, *crawl), 1)
    if close:
        return Message("setting_is_misspelt", name=name, meant=close[0])
    return Message("setting_is_unknown", name=name)
