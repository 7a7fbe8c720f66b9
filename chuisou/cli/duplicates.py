"""The commands about copies: `dedup` and `similar`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.drawing import accuracy_chart, similarity_report
from chuisou.cli.options import FILE, chart_option, format_option, open_workspace, workspace_option
from chuisou.cli.output import Figure, say, show, show_json, show_table
from chuisou.errors import InputError
from chuisou.files import replace_file
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.dedup.methods import Accuracy

_PASSAGES_SHOWN = 5
_PASSAGE_LENGTH = 160


@click.command()
@click.argument("paths", nargs=-1, required=True, type=FILE, metavar="PATH...")
@click.option(
    "--method",
    type=click.Choice(["default", "simhash", "shingles", "descriptive"]),
    default="default",
    help="One method alone.  [default: all that `add` does]",
)
@click.option(
    "--threshold",
    type=float,
    metavar="T",
    help="Most bits apart for simhash (of 128); else the least Jaccard coefficient.",
)
@click.option(
    "--unit",
    type=click.Choice(["word", "character"]),
    default="word",
    show_default=True,
    help="What shingles are made of.",
)
@click.option(
    "--shingle-size", type=click.IntRange(1, 100), default=4, show_default=True, metavar="N"
)
@chart_option("On labelled input, draw precision and recall.")
@format_option("text", "json")
def dedup(
    paths: Sequence[Path], threshold: float | None, chart: Path | None, style: str, **choices: Any
) -> None:
    """Group the duplicates among files of any kind that `add` takes. It changes nothing.

    If every text is a JSON line with a "group", the same for duplicates, it reports precision and
    recall by threshold and recommends one.

    \b
    Example:
      chuisou dedup papers/ --method shingles --unit character --shingle-size 5
    """
    from chuisou.dedup import methods
    from chuisou.extract.sources import read_texts

    matcher = methods.Matcher(**choices)
    steps = matcher.thresholds()
    threshold = methods.USUAL_THRESHOLDS[matcher.method] if threshold is None else threshold
    if not min(steps) <= threshold <= max(steps):
        raise click.BadParameter(
            f"for this method it runs from {min(steps):g} to {max(steps):g}",
            param_hint="--threshold",
        )
    texts = list(read_texts(paths, say))
    if not texts:
        raise InputError("None of the files has any text.")
    labels = [each.group for each in texts]
    if chart and not all(labels):
        raise InputError('--chart needs labelled input: JSON lines that each have a "group".')
    matches = matcher.nearest(texts, steps[-1] if all(labels) else threshold)
    groups = methods.group([each for each in matches if matcher.accepts(each.score, threshold)])
    curve = methods.accuracy(matcher, matches, labels) if all(labels) else []
    best = methods.recommended(curve) if curve else None
    measure = "distance" if matcher.method == "simhash" else "jaccard"
    found = {
        texts[first].url: [(texts[each.text].url, each.score) for each in copies]
        for first, copies in groups.items()
    }
    if style == "json":
        listed = [
            {"first": first, "copies": [{"url": url, measure: score} for url, score in copies]}
            for first, copies in found.items()
        ]
        show_json(
            {
                "groups": listed,
                "accuracy": [each._asdict() for each in curve],
                "recommended_threshold": best and best.threshold,
            },
            indent=2,
        )
    else:
        for first, copies in found.items():
            show(readable(first))
            for url, score in copies:
                show(f"  {readable(url)}  ({measure} {round(score, 2):g})")
        if best:
            _show_curve(curve, best)
    say(
        f"{sum(map(len, found.values())):,} copies in {len(found):,} groups among {len(texts):,} "
        f"texts, at threshold {threshold:g}."
    )
    if chart and best:
        replace_file(
            chart,
            accuracy_chart(curve, best, f"Threshold ({measure}), method {matcher.method}").encode(),
        )


def _show_curve(curve: Sequence["Accuracy"], best: "Accuracy") -> None:
    show()
    rows = (
        (
            Figure(each.threshold, "g"),
            *(Figure(value, ".3f") for value in (each.precision, each.recall, each.f1)),
        )
        for each in curve
    )
    show_table(("Threshold", "Precision", "Recall", "F1"), rows)
    show(f"Recommended: --threshold {best.threshold:g}, the strictest with the best F1.")


@click.command()
@click.argument("file", type=FILE)
@click.option("--limit", type=click.IntRange(1), default=5, show_default=True, metavar="N")
@click.option(
    "--body-only", is_flag=True, help="Leave out a paper's reference list and running headers."
)
@format_option("text", "json", "html")
@workspace_option
def similar(file: Path, limit: int, body_only: bool, style: str, folder: Path) -> None:
    """Check a document against the kept pages: the nearest, and the passages they share.

    \b
    Example:
      chuisou similar paper.pdf --body-only --format html -w parts > report.html
    """
    from chuisou.dedup import BITS, passages
    from chuisou.extract.sources import read_texts

    workspace = open_workspace(folder)
    texts = list(read_texts([file], say))
    if len(texts) != 1:
        raise InputError(f"{file} must hold one document with text; it holds {len(texts):,}.")
    text = passages.body_only(texts[0].text) if body_only else texts[0].text
    found = workspace.similar(text, limit)
    if style == "html":
        show(similarity_report(file.name, text, found))
    elif style == "json":
        show_json(
            [asdict(each) | {"passages": [text[a:b] for a, b in each.passages]} for each in found],
            indent=2,
        )
    elif not found:
        show("No kept page is near it or shares a passage with it.")
    else:
        for rank, each in enumerate(found, 1):
            show(f"{rank}. {each.title or '(no title)'}\n   {readable(each.url)}")
            show(
                f"   shares {each.coverage:.0%} of the document; Hamming distance "
                f"{each.distance} of {BITS}; Jaccard {each.jaccard:.2f}"
            )
            for start, end in sorted(
                sorted(each.passages, key=lambda p: p.start - p.end)[:_PASSAGES_SHOWN]
            ):
                passage = " ".join(text[start:end].split())
                show(f"   > {passage[:_PASSAGE_LENGTH]}{'…' * (len(passage) > _PASSAGE_LENGTH)}")


COMMANDS = (dedup, similar)
