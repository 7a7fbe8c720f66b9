"""The `topic` commands."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chuisou.cli.commands import Group, command
from chuisou.cli.language import t
from chuisou.cli.options import folder_option, open_workspace, refuse_overwriting
from chuisou.cli.output import Figure, say, show, show_fields, show_table
from chuisou.cli.parameters import FILE, argument, option
from chuisou.cli.result_files import Destination, result_options
from chuisou.cli.wording import listed, status_name
from chuisou.dictionaries.characters import normalize
from chuisou.dictionaries.layers import LONGEST_WORD
from chuisou.dictionaries.wordlists import domain_terms, read_words
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.workspace.rules import Rules

_ON = ("", "on", "1", "true", "yes")
_OFF = ("off", "0", "false", "no")


@command(
    "topic learn --keywords 面料,纱线,印染 -o textiles.txt",
    "topic learn saved-pages --background other-pages -o textiles.txt",
)
@argument("examples", nargs=-1, type=FILE, metavar="meta_example")
@option("--keywords", multiple=True, metavar="meta_keywords", help="help_keywords")
@option("--background", type=FILE, metavar="meta_path", multiple=True, help="help_background")
@folder_option("help_learn_folder")
@option("--learn-idf", is_flag=True, help="help_learn_idf")
@option("-o", "--output", required=True, type=FILE, help="help_topic_output")
def learn(
    examples: Sequence[Path],
    keywords: Sequence[str],
    background: Sequence[Path],
    folder: Path | None,
    learn_idf: bool,
    output: Path,
) -> None:
    from chuisou.extract.sources import read_texts
    from chuisou.topic import learning
    from chuisou.topic.files import write_topic

    if not (examples or keywords or folder):
        raise click.UsageError(t.give_examples)
    refuse_overwriting(output, [*examples, *background, *map(Path, keywords)])
    texts = list(read_texts(examples, say))
    on = [(each.title, each.text) for each in texts if each.label in _ON]
    off = [(each.title, each.text) for each in texts if each.label in _OFF]
    if others := sorted({each.label for each in texts} - {*_ON, *_OFF}):
        say(t("labels_left_out", n=len(texts) - len(on) - len(off), labels=listed(others[:5])))
    off += ((each.title, each.text) for each in read_texts(background, say))
    if folder:
        from chuisou.store import Status

        workspace = open_workspace(folder)
        for side, status in ((on, Status.KEPT), (off, Status.OFF_TOPIC)):
            side += ((page.title, page.text) for page in workspace.pages([status]))
    terms = _keywords(keywords)
    learned = learning.learn(terms, on, off, own_idf=learn_idf)
    source = t("learned_from", keywords=len(terms), examples=len(on), background=len(off))
    write_topic(output, learned.topic, learned.domain_weight, source)
    say(source)
    say(t("proposed_threshold", r=learned.topic.threshold, basis=learned.basis))
    say(t("wrote_topic", path=output))


def _keywords(values: Sequence[str]) -> list[str]:
    words: list[str] = []
    for value in values:
        if re.search(r"\.(?:txt|csv)$", value, re.IGNORECASE) or (
            len(value) < 80 and Path(value).is_file()
        ):
            words += read_words([Path(value)])
        else:
            words += re.findall(r"[^\s,，、;；]+", value)
    if any(len(word) > LONGEST_WORD for word in words):
        raise click.BadParameter(t("keyword_is_too_long", n=LONGEST_WORD), param_hint="--keywords")
    return list(dict.fromkeys(map(normalize, words)))


@command("topic show textiles.txt --try saved-pages", name="show")
@argument("name", required=False, metavar="meta_topic")
@folder_option("help_show_folder")
@option("--try", "trials", type=FILE, metavar="meta_path", multiple=True, help="help_try")
@option("--limit", type=click.IntRange(0), default=20, show_default=True, help="help_limit")
@result_options("text")
def show_topic(
    name: str | None,
    folder: Path | None,
    trials: Sequence[Path],
    limit: int,
    destination: Destination,
) -> None:
    from chuisou.settings import Settings
    from chuisou.workspace.rules import Rules

    if name and folder:
        raise click.UsageError(t.topic_or_workspace)
    if name and destination.path:
        refuse_overwriting(destination.path, [Path(name)])
    settings = (
        open_workspace(folder).settings if folder else Settings(topic=name or Settings().topic)
    )
    rules = Rules.read(settings, folder or Path())
    with destination.opened():
        _show_terms(settings.topic, rules, limit)
        if trials:
            _show_trials(trials, rules)


def _show_terms(name: str, rules: "Rules", limit: int) -> None:
    weights = sorted(rules.topic.weights.items(), key=lambda item: -item[1])
    known = len(rules.topic.weights.keys() & domain_terms())
    fields = [
        (t.topic, name),
        ("r", t("threshold_means", r=rules.threshold)),
        (t.field_terms, t("terms_in_topic", n=len(weights), known=known)),
        ("IDF", t.idf_is_own if rules.topic.idf else t.idf_is_general),
    ]
    if against := [term for term, weight in reversed(weights) if weight < 0]:
        fields.append((t.field_against, " ".join(against[:limit])))
    show_fields(fields)
    show()
    rows = ((term, Figure(weight, ".3f")) for term, weight in weights[:limit])
    show_table((t.column_term, t.column_weight), rows)


def _show_trials(paths: Sequence[Path], rules: "Rules") -> None:
    from chuisou.extract.sources import read_texts
    from chuisou.workspace.reports import cosine_text

    scorer, rows = rules.scorer(), []
    for page in read_texts(paths, say):
        found = scorer.read(page.title, page.text)
        verdict = status_name("kept" if found.cosine >= rules.threshold else "off-topic")
        terms = " ".join(term for term, _ in found.top_terms(4))
        rows.append(
            (cosine_text(found.cosine, rules.threshold), verdict, terms, readable(page.url))
        )
    show()
    show_table((t.cosine, t.verdict, t.field_terms, t.page), rows)


topic = Group("topic", commands=[learn, show_topic])
