"""Filling an empty cache on another core, while the command imports its libraries.

It only saves time. Whichever process first wants a table builds it, and the other waits for that.
"""

import os
import sys

import click


def build_tables_meanwhile() -> None:
    from subprocess import DEVNULL, Popen

    from chuisou.dictionaries.cache import claim_first_run

    if claim_first_run():
        command = sys.executable, "-P", "-m", __name__
        builder = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
        click.get_current_context().with_resource(builder)


def _build_tables() -> None:
    """In the order in which a crawl wants them."""
    from chuisou.segmenter import Segmenter
    from chuisou.topic import BUILT_IN_TOPICS, read_topic
    from chuisou.topic.relevance import general_idf_table

    for path in BUILT_IN_TOPICS.values():
        read_topic(path)
    Segmenter()
    general_idf_table()


if __name__ == "__main__":
    import gc

    gc.disable()
    _build_tables()
    os._exit(0)
