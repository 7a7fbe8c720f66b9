"""Filling an empty cache on another core, while the command imports its libraries.

It only saves time. Whichever process first wants a table builds it, and the other waits for that.
"""

import gc
import sys
from importlib import import_module

import click


def build_tables_meanwhile() -> None:
    from subprocess import DEVNULL, Popen

    from chuisou.dictionaries.cache import claim_first_run

    if claim_first_run():
        command = sys.executable, "-P", "-m", __name__
        builder = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
        context = click.get_current_context()
        context.call_on_close(context.with_resource(builder).kill)


def _build_tables() -> None:
    """In the order in which a crawl wants them."""
    from chuisou.segmenter import Segmenter
    from chuisou.topic import BUILT_IN_TOPICS, read_topic
    from chuisou.topic.relevance import general_idf_table

    for path in BUILT_IN_TOPICS.values():
        read_topic(path)
    Segmenter()
    general_idf_table()


def _write_bytecode() -> None:
    """Of what a crawl imports last. pip writes it on installing, but uv does not."""
    for module in ("crawler.fetch.client", "index.engines.whoosh.engine", "contacts.profiles"):
        import_module(f"chuisou.{module}")


if __name__ == "__main__":
    gc.disable()
    _build_tables()
    _write_bytecode()
