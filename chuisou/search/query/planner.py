"""From the parts of a query to what an engine must find, how to rank it, and what to highlight."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from chuisou.errors import InputError
from chuisou.index.analysis import Analyser, atoms_of
from chuisou.index.engine import NOTHING, Condition, Field, Phrase, Snapshot, all_of, any_of
from chuisou.messages import Message
from chuisou.search.query.needs import Need, Needs
from chuisou.search.query.ranking import Marks, Ranker
from chuisou.search.query.spellings import other_codes, split_quantities
from chuisou.search.query.synonyms import Synonyms
from chuisou.search.query.syntax import Part, parse

_MOST_PARTS_JOINED = 4
_MOST_VERBATIM = 8


@dataclass(frozen=True, slots=True)
class Query:
    full: Condition
    near: Condition
    """What the full and the partial matches have."""
    ranking: dict[Phrase, float]
    marks: Marks
    has_stray_characters: bool = False
    """Some make no word with their neighbours, as after a slip of the input method."""
    verbatim: Sequence[Condition] = ()
    """Each part just as typed. These choose between a page and its copies."""
    close: Condition = NOTHING
    """As `full`, but a long word may be there in pieces: 钢筋调直机 as 钢筋调直切断机."""
    words: Mapping[str, Condition] = field(default_factory=dict)
    """Each that a full match has, so that a partial one can say which it lacks."""


def plan(
    text: str,
    snapshot: Snapshot,
    analyser: Analyser,
    synonyms: Synonyms,
    site: str | None = None,
    among: Condition | None = None,
) -> Query:
    """Every match must have the term `site` in the field `sites`, and be `among` these pages."""
    parsed, planner = parse(text, is_whole=among is None), _Planner(snapshot, analyser, synonyms)
    planner.needs.takes_any_mention = among is not None
    wanted: list[Need] = []
    limits: list[Condition] = [among] if among else []
    for group in _with_names_joined(parsed.groups, synonyms):
        options = list(filter(None, map(planner.wanted, group)))
        if options and all(part.field for part in group):
            limits.append(any_of(all_of(need.full for need in option) for option in options))
        elif options:
            wanted += options[0] if len(options) == 1 else [_either(options)]
    if site is not None and (wanted or limits):
        limits.append(Phrase("sites", (site,)))
    unwanted = [each for part in parsed.excluded if (each := planner.unwanted(part))]
    signs = [sign for need in wanted for sign in need.signs] or [need.full for need in wanted]
    full = all_of([*(need.full for need in wanted), *limits], unwanted)
    return Query(
        full=full,
        near=all_of([any_of(signs), *limits], unwanted) if wanted else full,
        ranking=planner.ranker.ranking(),
        marks=planner.ranker.marks,
        has_stray_characters=planner.has_stray_characters,
        verbatim=planner.verbatim[:_MOST_VERBATIM],
        close=all_of([*(need.close for need in wanted), *limits], unwanted),
        words={need.text: need.full for need in wanted},
    )


def _either(options: list[list[Need]]) -> Need:
    """Every full match must be a partial one too, so each alternative needs a sign."""
    fulls = [all_of(need.full for need in option) for option in options]
    signs = ([sign for need in option for sign in need.signs] for option in options)
    return Need(
        " OR ".join("".join(need.text for need in option) for option in options),
        any_of(fulls),
        any_of(all_of(need.close for need in option) for option in options),
        [sign for each, full in zip(signs, fulls, strict=True) for sign in each or [full]],
    )


def _with_names_joined(groups: list[list[Part]], synonyms: Synonyms) -> Iterator[list[Part]]:
    """`tower crane` and `3 kw` are two parts each, but one name."""
    at = 0
    while at < len(groups):
        ahead = takewhile(_is_plain, groups[at : at + _MOST_PARTS_JOINED])
        parts = [part for (part,) in ahead]
        while len(parts) > 1 and not _is_one_name(" ".join(it.text for it in parts), synonyms):
            parts.pop()
        if len(parts) > 1:
            yield [Part(" ".join(it.text for it in parts), parts[0].start, parts[-1].end)]
        else:
            yield groups[at]
        at += max(len(parts), 1)


def _is_plain(group: list[Part]) -> bool:
    return len(group) == 1 and not (group[0].field or group[0].is_quoted)


def _is_one_name(text: str, synonyms: Synonyms) -> bool:
    if text[0].isdecimal():
        return any(piece == text for piece, others in split_quantities(text) if others)
    return text.isascii() and synonyms.knows(text)


class _Planner:
    def __init__(self, snapshot: Snapshot, analyser: Analyser, synonyms: Synonyms) -> None:
        self._snapshot = snapshot
        self.ranker = Ranker(analyser)
        self.needs = Needs(snapshot, analyser, synonyms, self.ranker)
        self.verbatim: list[Condition] = []
        self.has_stray_characters = False

    def wanted(self, part: Part) -> list[Need]:
        if part.field == "site":
            return [Need.of_just(part.text, Phrase("sites", (part.text,)))]
        if not (atoms := tuple(atoms_of(part.text))):
            return []
        where: Field = "title" if part.field else "text"
        self.ranker.add_part(atoms, runs := self.needs.words_of(atoms))
        self.has_stray_characters |= any(len(run) > 1 and min(map(len, run)) == 1 for run in runs)
        self.verbatim.append(whole := self.needs.holding(atoms, where))
        if part.is_quoted:
            return [Need.of_just(part.text, whole)]
        needs = list(self.needs.of_text(part.text, where))
        if part.field or not (models := other_codes(part.text, self._snapshot)):
            return needs
        self.ranker.add_models(models)
        return [Need.of_just(part.text, any_of([all_of(need.full for need in needs), *models]))]

    def unwanted(self, part: Part) -> Condition | None:
        if part.field == "site":
            return Phrase("sites", (part.text,))
        atoms = tuple(atoms_of(part.text))
        condition = self.needs.holding(atoms, part.field or "text") if atoms else None
        if condition == NOTHING:
            raise InputError(Message("cannot_leave_out_word", text=part.text))
        return condition
