"""The commands about words: `segment`, `compare` and `dict`."""

import io
import os
import stat
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.commands import Group, command
from chuisou.cli.language import t
from chuisou.cli.options import (
    chart_option,
    dictionary_option,
    open_workspace,
    refuse_overwriting,
    workspace_option,
)
from chuisou.cli.output import Figure, say, show, show_fields, show_table
from chuisou.cli.parameters import FILE, argument, option
from chuisou.cli.result_files import Destination, result_options
from chuisou.cli.wording import as_argument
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

_SAMPLE_NAME = "bundled sample (model-labelled)"
"""As JSON has it, in any language."""

_model_option = option("--model", type=FILE, help="help_model")


@command("segment titles.txt -o words.txt")
@argument("file", type=FILE, required=False)
@option("--mode", type=click.Choice(MODES), help="help_mode")
@dictionary_option
@_model_option
@option("--no-stop-words", is_flag=True, help="help_no_stop_words")
@option("--stop-words", "stop_lists", type=FILE, multiple=True, help="help_stop_words")
@result_options("text")
def segment(
    file: Path | None,
    mode: str | None,
    dictionaries: Sequence[Path],
    model: Path | None,
    no_stop_words: bool,
    stop_lists: Sequence[Path],
    destination: Destination,
) -> None:
    if mode and (mode == "model") != bool(model):
        raise click.UsageError(t.mode_needs_model)
    segmenter = Segmenter(mode, dictionary=dictionaries, model=model)
    unwanted = {*read_words(stop_lists), *(stop_words() if no_stop_words else ())}
    is_wanted = (lambda word: fold(word) not in unwanted) if unwanted else None
    with destination.opened():
        _show_segmented(file, segmenter, is_wanted)


def _show_segmented(
    file: Path | None, segmenter: Segmenter, is_wanted: Callable[[str], bool] | None
) -> None:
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
        say(t.some_were_unreadable)


@command("compare gold.txt --chart comparison.svg")
@argument("files", nargs=-1, type=FILE, metavar="meta_gold")
@dictionary_option
@_model_option
@option("--vocabulary", type=FILE, help="help_vocabulary")
@chart_option("help_compare_chart")
@option(
    "--differences",
    "shown",
    type=click.IntRange(0),
    default=4,
    show_default=True,
    help="help_differences",
)
@result_options("text", "json")
def compare(
    files: Sequence[Path],
    dictionaries: Sequence[Path],
    model: Path | None,
    vocabulary: Path | None,
    chart: Path | None,
    shown: int,
    destination: Destination,
) -> None:
    from chuisou.comparison.contenders import Contender, contenders
    from chuisou.comparison.measure import SAMPLE, differences, measure
    from chuisou.dictionaries.general import jieba_words

    golds = {str(file): read_gold(file) for file in files} or {_SAMPLE_NAME: read_gold(SAMPLE)}
    known = (
        {line.split()[0] for _, line in numbered_lines(vocabulary)} if vocabulary else jieba_words()
    )
    lists = list(map(str, dictionaries))
    ours = Segmenter(dictionary=lists).cut
    results = []
    for contender in contenders(lists, str(model) if model else None):
        say(t("is_measuring", name=contender.name))
        results.append(measure(contender, golds, known))
    sentences = [sentence for gold in golds.values() for sentence in gold]
    found = differences(ours, Contender("jieba", dictionaries=lists).start(), sentences, shown)
    with destination.opened():
        if destination.style == "json":
            records = list(map(_as_json, results)), [each._asdict() for each in found]
            destination.write_json({"results": records[0], "differences": records[1]})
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


def _gold_name(name: str) -> str:
    return t.bundled_sample if name == _SAMPLE_NAME else name


def _show_comparison(results: Sequence["Measurement"], differences: Sequence["Difference"]) -> None:
    for name, first in results[0].scores.items():
        show(t("gold_size", name=_gold_name(name), n=first.gold, unknown=first.unknown))
        rows = []
        for result in results:
            score = result.scores[name]
            figures = (score.precision, score.recall, score.f1, score.oov_recall)
            rows.append(
                [result.name, *("" if each is None else Figure(each, ".3f") for each in figures)]
            )
        show_table(
            (t.column_segmenter, t.measure_precision, t.measure_recall, "F1", t.measure_oov), rows
        )
        show()
    show_table(
        (t.column_segmenter, t.measure_speed, t.measure_startup, t.measure_memory),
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
    show(t.domain_recall_is_low)
    for difference in differences:
        show()
        names = t.gold_words, "chuisou", "jieba"
        show_fields(zip(names, map(" ".join, difference), strict=True))


def _draw(results: Sequence["Measurement"], path: Path) -> None:
    from chuisou.comparison.chart import bar_chart

    golds = results[0].scores
    names_differ = len({Path(name).name for name in golds}) == len(golds)
    panels = {
        f"F1, {_gold_name(Path(name).name if names_differ else name)}": [
            r.scores[name].f1 for r in results
        ]
        for name in golds
    }
    panels[t.measure_speed] = [each.characters_per_second / 1e6 for each in results]
    panels[t.measure_startup] = [each.startup_seconds for each in results]
    panels[t.measure_memory] = [each.memory_bytes / 1e6 for each in results]
    replace_file(path, bar_chart([each.name for each in results], panels).encode())


@command("dict train gold.txt -o mine.model")
@argument("files", nargs=-1, required=True, type=FILE, metavar="meta_gold")
@option("-o", "--output", required=True, type=FILE, help="help_model_output")
@dictionary_option
def train(files: Sequence[Path], output: Path, dictionaries: Sequence[Path]) -> None:
    from chuisou.segmenter import training

    refuse_overwriting(output, [*files, *dictionaries])
    sentences = [sentence for file in files for sentence in read_gold(file)]
    say(t("is_learning", n=len(sentences)))
    training.train(sentences, Dictionary(read_words(dictionaries))).save(output)
    say(t("wrote_model", path=as_argument(output)))


@command("dict mine -o terms.txt -w parts")
@option("--min-count", type=click.IntRange(2), default=3, show_default=True, help="help_min_count")
@option("--limit", type=click.IntRange(1), default=200, show_default=True, help="help_limit")
@result_options("text")
@workspace_option
def mine(min_count: int, limit: int, destination: Destination, folder: Path) -> None:
    proposals = open_workspace(folder).mine_terms(min_count)[:limit]
    with destination.opened():
        show(f"# {t.mined_heading}")
        for term, count, example in proposals:
            show(f"{term} {count}  # {' '.join(example.split())}")
    say(t("terms_were_mined", n=len(proposals)))


dictionary = Group("dict", commands=[mine, train])
