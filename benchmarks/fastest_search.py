"""The fastest way that we know to search Chinese from Python: rjieba's words in Tantivy.

python benchmarks/fastest_search.py index FOLDER FILE.jsonl
python benchmarks/fastest_search.py search FOLDER QUERY

It indexes with Tantivy's own threads beside the segmenting one, and stores the texts.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import rjieba
import tantivy


def words(text: str) -> str:
    return " ".join(rjieba.cut_for_search(text))


def build(folder: str, source: str) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw")
    for field in ("title", "text"):
        schema.add_text_field(field, stored=True, tokenizer_name="whitespace")
    Path(folder).mkdir()
    writer = tantivy.Index(schema.build(), folder).writer(512_000_000)
    with Path(source).open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            title, text = words(record["title"]), words(record["text"])
            writer.add_document(tantivy.Document(id=record["id"], title=title, text=text))
    writer.commit()
    writer.wait_merging_threads()


def searcher(folder: str) -> Callable[[str], tuple[int, list[tuple[str, str]]]]:
    """From a query to the total of pages with all its words, and the top ten with snippets."""
    index = tantivy.Index.open(folder)
    reader = index.searcher()

    def search(text: str) -> tuple[int, list[tuple[str, str]]]:
        wanted = " ".join(f'+"{word}"' for word in rjieba.cut(text) if word.strip())
        query = index.parse_query(wanted, ["title", "text"])
        found = reader.search(query, 10)
        snippets = tantivy.SnippetGenerator.create(reader, query, index.schema, "text")
        hits = (reader.doc(address) for _, address in found.hits)
        return found.count, [
            (it["title"][0], snippets.snippet_from_doc(it).to_html()) for it in hits
        ]

    return search


if __name__ == "__main__":
    job, place, given = sys.argv[1:]
    print(build(place, given) if job == "index" else searcher(place)(given))
