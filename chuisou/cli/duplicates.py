"""The commands about copies: `dedup` and `similar`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.commands import command
from chuisou.cli.drawing import accuracy_chart, similarity_report
from chuisou.cli.language import t
from chuisou.cli.options import chart_option, open_workspace, workspace_option
from chuisou.cli.output import Figure, say, show, show_table
from chuisou.cli.parameters import FILE, argument, option
from chuisou.cli.result_files import Destination, result_options
from chuisou.errors import InputError
from chuisou.files import replace_file
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.dedup.methods import Accuracy
    from chuisou.workspace.similar import Resemblance

_Groups = dict[str, list[tuple[str, float]]]

_PASSAGES_SHOWN = 5
_PASSAGE_LENGTH = 160


@command("dedup papers", "dedup papers --method shingles --unit character --shingle-size 5")
@argument("paths", nargs=-1, required=True, type=FILE, metavar="meta_path")
@option(
    "--method",
    type=click.Choice(["default", "simhash", "shingles", "descriptive"]),
    default="default",
    help="help_method",
)
@option("--threshold", type=float, help="help_dedup_threshold")
@option(
    "--unit",
    type=click.Choice(["word", "character"]),
    default="word",
    show_default=True,
    help="help_unit",
)
@option(
    "--shingle-size",
    type=click.IntRange(1, 100),
    default=4,
    show_default=True,
    help="help_shingle_size",
)
@chart_option("help_dedup_chart")
@result_options("text", "json")
def dedup(
    paths: Sequence[Path],
    threshold: float | None,
    chart: Path | None,
    destination: Destination,
    **choices: Any,
) -> None:
    from chuisou.dedup import methods
    from chuisou.extract.sources import read_texts

    matcher = methods.Matcher(**choices)
    steps = matcher.thresholds()
    threshold = methods.USUAL_THRESHOLDS[matcher.method] if threshold is None else threshold
    if not min(steps) <= threshold <= max(steps):
        raise click.BadParameter(
            t("threshold_of_method", least=min(steps), most=max(steps)),
            param_hint="--threshold",
        )
    texts = list(read_texts(paths, say))
    if not texts:
        raise InputError(t.files_have_no_text)
    labels = [each.group for each in texts]
    if chart and not all(labels):
        raise InputError(t.chart_needs_labels)
    matches = matcher.nearest(texts, steps[-1] if all(labels) else threshold)
    groups = methods.group([each for each in matches if matcher.accepts(each.score, threshold)])
    curve = methods.accuracy(matcher, matches, labels) if all(labels) else []
    best = methods.recommended(curve) if curve else None
    measure = "distance" if matcher.method == "simhash" else "jaccard"
    found = {
        texts[first].url: [(texts[each.text].url, each.score) for each in copies]
        for first, copies in groups.items()
    }
    with destination.opened():
        if destination.style == "json":
            destination.write_json(_as_record(found, measure, curve, best))
        else:
            _show_groups(found, t(f"measure_{measure}"))
            if best:
                _show_curve(curve, best)
    copies = sum(map(len, found.values()))
    say(t("copies_found", copies=copies, groups=len(found), texts=len(texts), threshold=threshold))
    if chart and best:
        title = t("threshold_axis", measure=t(f"measure_{measure}"), method=matcher.method)
        replace_file(chart, accuracy_chart(curve, best, title).encode())


def _as_record(
    found: _Groups, measure: str, curve: Sequence["Accuracy"], best: "Accuracy | None"
) -> dict[str, Any]:
    return {
        "groups": [
            {"first": first, "copies": [{"url": url, measure: score} for url, score in copies]}
            for first, copies in found.items()
        ],
        "accuracy": [each._asdict() for each in curve],
        "recommended_threshold": best and best.threshold,
    }


def _show_groups(found: _Groups, measure: str) -> None:
    for first, copies in found.items():
        show(readable(first))
        for url, score in copies:
            show(f"  {readable(url)}  ({measure} {round(score, 2):g})")


def _show_curve(curve: Sequence["Accuracy"], best: "Accuracy") -> None:
    show()
    rows = (
        (
            Figure(each.threshold, "g"),
            *(Figure(value, ".3f") for value in (each.precision, each.recall, each.f1)),
        )
        for each in curve
    )
    show_table((t.field_threshold, t.measure_precision, t.measure_recall, "F1"), rows)
    show(t("recommended_threshold", threshold=best.threshold))


@command("similar paper.pdf --body-only -o report.html -w parts")
@argument("file", type=FILE)
@option("--limit", type=click.IntRange(1), default=5, show_default=True, help="help_limit")
@option("--body-only", is_flag=True, help="help_body_only")
@result_options("text", "json", "html")
@workspace_option
def similar(
    file: Path, limit: int, body_only: bool, destination: Destination, folder: Path
) -> None:
    from chuisou.dedup import passages
    from chuisou.extract.sources import read_texts

    workspace = open_workspace(folder)
    texts = list(read_texts([file], say))
    if len(texts) != 1:
        raise InputError(t("needs_one_document", path=file, n=len(texts)))
    text = passages.body_only(texts[0].text) if body_only else texts[0].text
    found = workspace.similar(text, limit)
    with destination.opened():
        if destination.style == "html":
            show(similarity_report(file.name, text, found))
        elif destination.style == "json":
            destination.write_json(
                [asdict(it) | {"passages": [text[a:b] for a, b in it.passages]} for it in found]
            )
        else:
            _show_resemblances(text, found)


def _show_resemblances(text: str, found: Sequence["Resemblance"]) -> None:
    from chuisou.dedup import BITS

    if not found:
        show(t.nothing_is_similar)
    for rank, each in enumerate(found, 1):
        show(f"{rank}. {each.title or t.no_title}\n   {readable(each.url)}")
        figures = t(
            "resemblance",
            share=each.coverage,
            distance=each.distance,
            bits=BITS,
            jaccard=each.jaccard,
        )
        show(f"   {figures}")
        longest = sorted(each.passages, key=lambda it: it.start - it.end)[:_PASSAGES_SHOWN]
        for start, end in sorted(longest):
            passage = " ".join(text[start:end].split())
            show(f"   > {passage[:_PASSAGE_LENGTH]}{'…' * (len(passage) > _PASSAGE_LENGTH)}")
