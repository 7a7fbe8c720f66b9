"""The usual way to search Chinese in Python: Whoosh with jieba's analyzer.

python benchmarks/usual_search.py index FOLDER FILE.jsonl PROCESSES
python benchmarks/usual_search.py search FOLDER QUERY
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from jieba.analyse import ChineseAnalyzer
from whoosh import fields, index, qparser, query


def build(folder: str, source: str, processes: str) -> None:
    analyzer = ChineseAnalyzer()
    schema = fields.Schema(
        id=fields.ID(stored=True),
        title=fields.TEXT(stored=True, analyzer=analyzer),
        text=fields.TEXT(stored=True, analyzer=analyzer),
    )
    Path(folder).mkdir()
    several = {"procs": int(processes), "multisegment": True} if int(processes) > 1 else {}
    with (
        index.create_in(folder, schema).writer(limitmb=512, **several) as writer,
        Path(source).open(encoding="utf-8") as lines,
    ):
        for record in map(json.loads, lines):
            writer.add_document(id=record["id"], title=record["title"], text=record["text"])


def any_word_searcher(folder: str) -> Callable[[str], list[str]]:
    """From a question to the ids of its top ten, with OR between its words."""
    opened = index.open_dir(folder)
    words, reader = ChineseAnalyzer(), opened.searcher()

    def search(question: str) -> list[str]:
        terms = {query.Term(name, it.text) for name in ("title", "text") for it in words(question)}
        return [hit["id"] for hit in reader.search(query.Or(list(terms)), limit=10)]

    return search


def searcher(folder: str) -> Callable[[str], tuple[int, list[tuple[str, str]]]]:
    """From a query to its total and its top ten with snippets. The index stays open."""
    opened = index.open_dir(folder)
    parser, reader = qparser.MultifieldParser(["title", "text"], opened.schema), opened.searcher()

    def search(text: str) -> tuple[int, list[tuple[str, str]]]:
        results = reader.search(parser.parse(text), limit=10)
        return len(results), [(hit["title"], hit.highlights("text", top=1)) for hit in results]

    return search


if __name__ == "__main__":
    if sys.argv[1] == "index":
        build(*sys.argv[2:])
    else:
        print(searcher(sys.argv[2])(sys.argv[3]))
