"""The `topic` commands."""

import re
from collections.abc import Sequence
from pathlib import Path

import click

from chuisou.cli.options import FILE, folder_option, open_workspace, refuse_overwriting
from chuisou.cli.output import Figure, say, show, show_table
from chuisou.dictionaries.characters import normalize
from chuisou.dictionaries.layers import LONGEST_WORD
from chuisou.dictionaries.wordlists import domain_terms, read_words
from chuisou.urls import readable

_ON = ("", "on", "1", "true", "yes")
_OFF = ("off", "0", "false", "no")


@click.group()
def topic() -> None:
    """Make and inspect topics."""


@topic.command()
@click.argument("examples", nargs=-1, type=FILE, metavar="[EXAMPLE]...")
@click.option(
    "--keywords",
    multiple=True,
    metavar="WORDS_OR_FILE",
    help="Parted by spaces or commas, or one a line in a file. Repeatable.",
)
@click.option(
    "--background",
    type=FILE,
    metavar="PATH",
    multiple=True,
    help="Pages that are off the topic. Repeatable.",
)
@folder_option("Learn from its kept and off-topic pages too.")
@click.option(
    "--learn-idf", is_flag=True, help="Count IDF on these pages, in place of the general table."
)
@click.option(
    "-o", "--output", required=True, type=FILE, metavar="FILE", help="Where to write the topic."
)
def learn(
    examples: Sequence[Path],
    keywords: Sequence[str],
    background: Sequence[Path],
    folder: Path | None,
    learn_idf: bool,
    output: Path,
) -> None:
    """Make a topic file from keywords, example pages or labelled texts, and propose its r.

    An EXAMPLE is any file or folder that `add` takes. A JSON line with "label": "off" counts as
    background.

    \b
    Example:
      chuisou topic learn saved-pages/ --keywords "面料 纱线 印染" -o textiles.txt
    """
    from chuisou.extract.sources import read_texts
    from chuisou.topic import learning
    from chuisou.topic.files import write_topic

    if not (examples or keywords or folder):
        raise click.UsageError("Give example pages, --keywords, or a workspace with -w.")
    refuse_overwriting(output, [*examples, *background, *map(Path, keywords)])
    texts = list(read_texts(examples, say))
    on = [(each.title, each.text) for each in texts if each.label in _ON]
    off = [(each.title, each.text) for each in texts if each.label in _OFF]
    if others := sorted({each.label for each in texts} - {*_ON, *_OFF}):
        say(
            f"Left out {len(texts) - len(on) - len(off):,} texts labelled neither on nor off: "
            f"{', '.join(others[:5])}"
        )
    off += ((each.title, each.text) for each in read_texts(background, say))
    if folder:
        from chuisou.store import Status

        workspace = open_workspace(folder)
        for side, status in ((on, Status.KEPT), (off, Status.OFF_TOPIC)):
            side += ((page.title, page.text) for page in workspace.pages([status]))
    terms = _keywords(keywords)
    learned = learning.learn(terms, on, off, own_idf=learn_idf)
    source = (
        f"Learned from {len(terms):,} keywords, {len(on):,} examples "
        f"and {len(off):,} background texts."
    )
    write_topic(output, learned.topic, learned.domain_weight, source)
    say(f"{source}\nProposed r = {learned.topic.threshold:g}: {learned.basis}.")
    say(f"Wrote {output}. Read it, delete the terms that do not belong, and use it with --topic.")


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
        raise click.BadParameter(
            f"a word has at most {LONGEST_WORD} characters", param_hint="--keywords"
        )
    return list(dict.fromkeys(map(normalize, words)))


@topic.command("show")
@click.argument("name", required=False, metavar="[NAME_OR_FILE]")
@folder_option("Show this workspace's topic.")
@click.option(
    "--try",
    "trials",
    type=FILE,
    metavar="PATH",
    multiple=True,
    help="Score these pages. Repeatable.",
)
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    metavar="N",
    help="Terms to list.",
)
def show_topic(name: str | None, folder: Path | None, trials: Sequence[Path], limit: int) -> None:
    """Explain a topic: its r, its heaviest terms, and what it makes of some pages.

    \b
    Example:
      chuisou topic show textiles.txt --try saved-pages/
    """
    from chuisou.extract.sources import read_texts
    from chuisou.settings import Settings
    from chuisou.workspace.rules import Rules

    if name and folder:
        raise click.UsageError("Give a topic or a workspace, not both.")
    settings = (
        open_workspace(folder).settings if folder else Settings(topic=name or Settings().topic)
    )
    rules = Rules.read(settings, folder or Path())
    weights = sorted(rules.topic.weights.items(), key=lambda item: -item[1])
    against = [term for term, weight in weights if weight < 0]
    show(f"Topic    {settings.topic}")
    show(
        f"r        {rules.threshold:g}: a page is kept when its cosine to these terms reaches this"
    )
    show(
        f"Terms    {len(weights):,}, of which "
        f"{len(rules.topic.weights.keys() & domain_terms()):,} are in the manufacturing dictionary"
    )
    show(f"IDF      {'its own' if rules.topic.idf else 'the general table'}")
    if against:
        show(f"Against  {' '.join(against[::-1][:limit])}")
    show()
    show_table(
        ("Term", "Weight"), ((term, Figure(weight, ".3f")) for term, weight in weights[:limit])
    )
    if trials:
        scorer, rows = rules.scorer(), []
        for page in read_texts(trials, say):
            found = scorer.read(page.title, page.text)
            verdict = "kept" if found.cosine >= rules.threshold else "off-topic"
            terms = " ".join(term for term, _ in found.top_terms(4))
            rows.append((Figure(found.cosine, ".4f"), verdict, terms, readable(page.url)))
        show()
        show_table(("Cosine", "Verdict", "Terms", "Page"), rows)


COMMANDS = (topic,)
