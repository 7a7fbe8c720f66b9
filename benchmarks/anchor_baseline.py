"""`chuisou` with the usual focused crawler's link order: best-first on anchor text.

A link's priority is 0.75 of its anchor's cosine and 0.25 of its page's, each over r and at most 1.
Give it the arguments of `chuisou`, with `--strategy best-first`.
"""

from chuisou.cli import main
from chuisou.crawler.frontier.link_scoring import LinkScorer, Source
from chuisou.crawler.frontier.queue import ORDERS, Queue
from chuisou.extract import Link


def score(scorer: LinkScorer, link: Link, source: Source) -> float:
    return 0.75 * scorer._read(link.anchor)[0] + 0.25 * min(source.cosine / scorer._scale, 1)


if __name__ == "__main__":
    LinkScorer.score, ORDERS["best-first"] = score, "score"
    Queue._sought = lambda *_: ()  # No link is put first for any other reason.
    main()
