"""Conditions and rankings in OpenSearch's query language."""

from collections.abc import Iterable, Iterator

from chuisou.index.engine import AllOf, AnyOf, Condition, Field, Keys, Phrase, Ranking
from chuisou.index.engines.opensearch.server import Json

_MOST_TERMS = 65_536


def ranked(condition: Condition, ranking: Ranking) -> Json:
    """The condition adds nothing to the score."""
    scored = [_phrase(phrase, weight) for phrase, weight in ranking.items()]
    return {"bool": {"filter": _query(condition), "should": scored}}


def _query(condition: Condition) -> Json:
    match condition:
        case Phrase():
            return _phrase(condition)
        case Keys(keys):
            starts = range(0, max(len(keys), 1), _MOST_TERMS)
            return {
                "bool": {
                    "should": [{"terms": {"key": keys[at : at + _MOST_TERMS]}} for at in starts]
                }
            }
        case AnyOf(parts):
            options = _options(parts)
            return {"bool": {"should": options}} if options else {"match_none": {}}
        case AllOf(parts, unwanted):
            return {"bool": {"filter": list(map(_query, parts)), "must_not": _options(unwanted)}}


def _phrase(phrase: Phrase, weight: float = 1) -> Json:
    if len(phrase.terms) == 1:
        return {"term": {phrase.field: {"value": phrase.terms[0], "boost": weight}}}
    return {"match_phrase": {phrase.field: {"query": " ".join(phrase.terms), "boost": weight}}}


def _options(parts: Iterable[Condition]) -> list[Json]:
    """A query may have 1,024 clauses in all, but any number of a field's terms count as one."""
    terms: dict[Field, list[str]] = {}
    others = []
    for part in dict.fromkeys(_flattened(parts)):
        if isinstance(part, Phrase) and len(part.terms) == 1:
            terms.setdefault(part.field, []).append(part.terms[0])
        else:
            others.append(_query(part))
    return [{"terms": {field: sorted(values)}} for field, values in terms.items()] + others


def _flattened(options: Iterable[Condition]) -> Iterator[Condition]:
    for option in options:
        if isinstance(option, AnyOf):
            yield from _flattened(option.parts)
        else:
            yield option
