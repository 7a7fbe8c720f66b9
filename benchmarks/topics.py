"""The built-in topic on the test web, and topics learned from 20 examples."""

import random
import re
import statistics
from collections.abc import Sequence

from common import arguments, json_lines
from testweb import Web, page_of

from chuisou.dictionaries.wordlists import subjectless_words
from chuisou.extract import NotReadable, extract
from chuisou.segmenter import Segmenter
from chuisou.topic import BUILT_IN_TOPICS, Scorer, Topic, read_topic
from chuisou.topic.learning import learn

corpus, _ = arguments(__doc__)


def f1(kept: Sequence[bool], wanted: Sequence[bool]) -> float:
    return 2 * sum(map(min, kept, wanted)) / (sum(kept) + sum(wanted))


def scorer_for(topic: Topic) -> Scorer:
    return Scorer(topic, Segmenter(), subjectless_words())


built_in = scorer_for(read_topic(BUILT_IN_TOPICS["manufacturing"]))


def keeps(body: bytes) -> bool:
    try:
        page = extract(body, "http://example.com/", "text/html")
    except NotReadable:
        return False
    is_read = bool(page.text) and not page.garbled
    return is_read and built_in.read(page.title, page.text).cosine >= built_in.topic.threshold


web = Web(corpus, 80, 0)
bodies = {page_of(web.url(host, path.decode())): body for (host, path), body in web.pages.items()}
pages = [
    (*web.labels[name], keeps(body))
    for name, body in bodies.items()
    if web.labels[name][0] != "unscored"
]
print(
    f"Test web F1: {f1([kept for *_, kept in pages], [label == 'on' for label, *_ in pages]):.3f}"
)
sites = {site["name"] for site in json_lines(corpus / "sites.jsonl")}
for side in ("on", "off"):
    share = statistics.mean(kept for label, kind, kept in pages if label == side and kind in sites)
    print(f"Kept of the real sites' `{side}` pages: {share:.2%}")
catalogue = [keeps(file.read_bytes()) for file in (corpus / "catalogue").iterdir()]
print(f"Kept of the catalogue: {statistics.mean(catalogue):.1%}")

articles = [each for each in json_lines(corpus / "articles.jsonl") if each["label"] != "near"]
subjects = {"manufacturing": (articles, [each["label"] == "on" for each in articles])}
# The corpus labels no other subject, so words stand in: four of the first kind make a text `on`,
# none of the second make it `off`, and the rest are left out.
for subject, sure, possible in (
    ("medicine", "患者|临床|治疗|疗效", "医|病|药|癌|症|患者|临床|治疗"),
    ("sport", "比赛|冠军|决赛|球队|选手", "赛|体育|运动|球"),
    ("floods", "暴雨|台风|防汛|洪水|降雨", "雨|台风|汛|洪|灾|气象"),
    ("shares", "股价|A股|涨停|板块|净利润|股东", "股|证券|基金|营收|利润|上市"),
    ("farming", "种植|农户|水稻|作物|亩", "农|种植|亩|作物"),
):
    marked = [(each, len(re.findall(sure, each["text"])) >= 4) for each in articles]
    clear = [(each, on) for each, on in marked if on or not re.search(possible, each["text"])]
    subjects[subject] = [each for each, _ in clear], [on for _, on in clear]
for subject, (texts, wanted) in subjects.items():
    scores = []
    for seed in range(5):
        chosen = set(random.Random(seed).sample([i for i, on in enumerate(wanted) if on], 20))
        topic = learn([], [(texts[i]["title"], texts[i]["text"]) for i in sorted(chosen)]).topic
        scorer, rest = scorer_for(topic), [i for i in range(len(texts)) if i not in chosen]
        kept = [
            scorer.read(texts[i]["title"], texts[i]["text"]).cosine >= topic.threshold for i in rest
        ]
        scores.append(f1(kept, [wanted[i] for i in rest]))
    print(
        f"Learned from 20, {subject}: F1 {statistics.mean(scores):.3f}",
        [round(each, 3) for each in scores],
    )
