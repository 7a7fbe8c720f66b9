"""The commands about words: `segment`, `compare` and `dict`."""

import io
import os
import stat
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.options import (
    FILE,
    chart_option,
    dictionary_option,
    format_option,
    open_workspace,
    refuse_overwriting,
    workspace_option,
)
from chuisou.cli.output import Figure, say, show, show_json, show_table
from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.wordlists import read_words, stop_words
from chuisou.files import WholeLines, as_text, numbered_lines, open_bytes, replace_file
from chuisou.sanitize import plain
from chuisou.segmenter import MODES, Segmenter
from chuisou.segmenter.gold import read_gold
from chuisou.segmenter.streaming import spaced_lines

if TYPE_CHECKING:
    from chuisou.comparison.measure import Difference, Measurement

_model_option = click.option(
    "--model", type=FILE, metavar="FILE", help="A model from `dict train`."
)


@click.command()
@click.argument("file", type=FILE, required=False)
@click.option("--mode", type=click.Choice(MODES), help="[default: rmm, or model if one is given]")
@dictionary_option
@_model_option
@click.option("--no-stop-words", is_flag=True, help="Leave out the built-in stop words.")
@click.option(
    "--stop-words",
    "stop_lists",
    type=FILE,
    metavar="FILE",
    multiple=True,
    help="Leave out these words. Repeatable.",
)
def segment(
    file: Path | None,
    mode: str | None,
    dictionaries: Sequence[Path],
    model: Path | None,
    no_stop_words: bool,
    stop_lists: Sequence[Path],
) -> None:
    """Print each line of FILE, or of standard input, with spaces between its words.

    \b
    Example:
      echo 供应CK6140数控车床 | chuisou segment
    """
    if mode and (mode == "model") != bool(model):
        raise click.UsageError(
            "--mode model and --model FILE go together. `chuisou dict train` makes a model."
        )
    segmenter = Segmenter(mode, dictionary=dictionaries, model=model)
    unwanted = {*read_words(stop_lists), *(stop_words() if no_stop_words else ())}
    is_wanted = (lambda word: fold(word) not in unwanted) if unwanted else None
    to_terminal, is_garbled = sys.stdout.isatty(), False
    is_named = file is not None and str(file) != "-"
    with open_bytes(file) if file and is_named else io.FileIO(0, closefd=False) as source:
        if not is_named and source.isatty():
            stream = sys.stdin
        elif stat.S_ISREG(os.fstat(source.fileno()).st_mode):
            stream = as_text(source)
        else:  # A program that sends a line may wait for its words before it sends the next.
            stream = as_text(WholeLines(source, sys.stdout.flush))
        for piece in spaced_lines(stream, segmenter, is_wanted):
            sys.stdout.write(plain(piece) if to_terminal else piece)
            is_garbled = is_garbled or "\ufffd" in piece
    if is_garbled:
        say("Some characters were unreadable and are shown as \ufffd. Save the text as UTF-8.")


@click.command()
@click.argument("files", nargs=-1, type=FILE, metavar="[GOLD]...")
@dictionary_option
@_model_option
@click.option(
    "--vocabulary",
    type=FILE,
    metavar="FILE",
    help="The known words, for OOV recall.  [default: jieba's list]",
)
@chart_option("Draw the results too.")
@click.option(
    "--differences",
    "shown",
    type=click.IntRange(0),
    default=4,
    show_default=True,
    metavar="N",
    help="Sentences to show where rmm and jieba differ.",
)
@format_option("text", "json")
def compare(
    files: Sequence[Path],
    dictionaries: Sequence[Path],
    model: Path | None,
    vocabulary: Path | None,
    chart: Path | None,
    shown: int,
    style: str,
) -> None:
    """Measure each mode beside jieba, on gold text with spaces between its words.

    With no GOLD it uses a small bundled sample, which is model-labelled.

    \b
    Example:
      chuisou compare pku_test_gold.utf8 --chart comparison.svg
    """
    from chuisou.comparison.contenders import Contender, contenders
    from chuisou.comparison.measure import SAMPLE, differences, measure
    from chuisou.dictionaries.general import jieba_words

    golds = {str(file): read_gold(file) for file in files} or {
        "bundled sample (model-labelled)": read_gold(SAMPLE)
    }
    known = (
        {line.split()[0] for _, line in numbered_lines(vocabulary)} if vocabulary else jieba_words()
    )
    lists = list(map(str, dictionaries))
    ours = Segmenter(dictionary=lists).cut
    results = []
    for contender in contenders(lists, str(model) if model else None):
        say(f"Measuring {contender.name} ...")
        results.append(measure(contender, golds, known))
    sentences = [sentence for gold in golds.values() for sentence in gold]
    found = differences(ours, Contender("jieba", dictionaries=lists).start(), sentences, shown)
    if style == "json":
        report = {
            "results": list(map(_as_json, results)),
            "differences": [each._asdict() for each in found],
        }
        show_json(report, indent=2)
    else:
        _show_comparison(results, found)
    if chart:
        _draw(results, chart)


def _as_json(result: "Measurement") -> Mapping[str, Any]:
    figures = ("precision", "recall", "f1", "oov_recall")
    costs = ("characters_per_second", "startup_seconds", "memory_bytes")
    accuracy = {
        name: {each: getattr(score, each) for each in figures}
        for name, score in result.scores.items()
    }
    return {
        "name": result.name,
        "accuracy": accuracy,
        **{each: getattr(result, each) for each in costs},
    }


def _show_comparison(results: Sequence["Measurement"], differences: Sequence["Difference"]) -> None:
    for name, first in results[0].scores.items():
        show(f"{name}: {first.gold:,} words, {first.unknown:,} out of vocabulary")
        rows = []
        for result in results:
            score = result.scores[name]
            figures = (score.precision, score.recall, score.f1, score.oov_recall)
            rows.append(
                [result.name, *("" if each is None else Figure(each, ".3f") for each in figures)]
            )
        show_table(("Segmenter", "Precision", "Recall", "F1", "OOV recall"), rows)
        show()
    show_table(
        ("Segmenter", "Million chars/s", "Start-up s", "Memory MB"),
        (
            (
                each.name,
                Figure(each.characters_per_second / 1e6, ".2f"),
                Figure(each.startup_seconds, ".2f"),
                round(each.memory_bytes / 1e6),
            )
            for each in results
        ),
    )
    show("`domain` emits domain terms only, so its recall is low by design.")
    for difference in differences:
        show()
        for name, words in difference._asdict().items():
            show(f"{name:8}{' '.join(words)}")


def _draw(results: Sequence["Measurement"], path: Path) -> None:
    from chuisou.comparison.chart import bar_chart

    golds = results[0].scores
    names_differ = len({Path(name).name for name in golds}) == len(golds)
    panels = {
        f"F1, {Path(name).name if names_differ else name}": [r.scores[name].f1 for r in results]
        for name in golds
    }
    panels["Million characters/s"] = [each.characters_per_second / 1e6 for each in results]
    panels["Start-up, seconds"] = [each.startup_seconds for each in results]
    panels["Memory, MB"] = [each.memory_bytes / 1e6 for each in results]
    replace_file(path, bar_chart([each.name for each in results], panels).encode())


@click.group("dict")
def dictionary() -> None:
    """Learn a segmentation model, or find new terms."""


@dictionary.command()
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="GOLD...")
@click.option(
    "-o", "--output", required=True, type=FILE, metavar="FILE", help="Where to write the model."
)
@dictionary_option
def train(files: Sequence[Path], output: Path, dictionaries: Sequence[Path]) -> None:
    """Learn a model from gold text with spaces between its words.

    \b
    Example:
      chuisou dict train gold.txt -o mine.model
    """
    from chuisou.segmenter import training

    refuse_overwriting(output, [*files, *dictionaries])
    sentences = [sentence for file in files for sentence in read_gold(file)]
    say(f"Learning from {len(sentences):,} sentences ...")
    training.train(sentences, Dictionary(read_words(dictionaries))).save(output)
    say(f"Wrote {output}. Use it with `chuisou segment --model {output}`.")


@dictionary.command()
@click.option("--min-count", type=click.IntRange(2), default=3, show_default=True, metavar="N")
@click.option("--limit", type=click.IntRange(1), default=200, show_default=True, metavar="N")
@workspace_option
def mine(min_count: int, limit: int, folder: Path) -> None:
    """Propose new terms from the kept pages, as a word list to edit and use.

    \b
    Example:
      chuisou dict mine -w parts > terms.txt
    """
    proposals = open_workspace(folder).mine_terms(min_count)[:limit]
    show("# Term, count and an example. Delete the lines you do not want.")
    for term, count, example in proposals:
        show(f"{term} {count}  # {' '.join(example.split())}")
    say(
        f"{len(proposals):,} terms. List the edited file under `dictionaries` in chuisou.toml, "
        "then reindex."
    )


COMMANDS = (segment, compare, dictionary)
