"""The built-in topic on the test web, and topics learned from 20 examples.

If a folder `makers` lies beside the corpus, its specification pages are judged too.
"""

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
if (specs := corpus.parent / "makers" / "specs").is_dir():
    labelled = {specs / "pages" / each["page"] for each in json_lines(specs / "products.jsonl")}
    for name, files in (("with products", labelled), ("unlabelled", specs.glob("more/*/*.html"))):
        share = statistics.mean(keeps(file.read_bytes()) for file in files)
        print(f"Kept of the makers' specification pages, {name}: {share:.1%}")


def learned_f1(name: str, texts: Sequence[dict[str, str]], wanted: Sequence[bool]) -> None:
    pages, scores = [(each["title"], each["text"]) for each in texts], []
    for seed in range(5):
        chosen = set(random.Random(seed).sample([i for i, on in enumerate(wanted) if on], 20))
        topic = learn([], [pages[i] for i in sorted(chosen)]).topic
        scorer, rest = scorer_for(topic), [i for i in range(len(pages)) if i not in chosen]
        kept = [scorer.cosine(*pages[i]) >= topic.threshold for i in rest]
        scores.append(f1(kept, [wanted[i] for i in rest]))
    print(
        f"Learned from 20, {name}: F1 {statistics.mean(scores):.3f}",
        [round(each, 3) for each in scores],
    )


def by_keyword(
    texts: Sequence[dict[str, str]], sure: str, possible: str
) -> tuple[list[dict[str, str]], list[bool]]:
    """Four `sure` words make a text `on`, no `possible` word makes it `off`; the rest go."""
    marked = [(each, len(re.findall(sure, each["text"])) >= 4) for each in texts]
    clear = [(each, on) for each, on in marked if on or not re.search(possible, each["text"])]
    return [each for each, _ in clear], [on for _, on in clear]


# The corpus labels no subject but manufacturing, so words stand in.
SUBJECTS = {
    "medicine": ("患者|临床|治疗|疗效", "医|病|药|癌|症|患者|临床|治疗"),
    "sport": ("比赛|冠军|决赛|球队|选手", "赛|体育|运动|球"),
    "floods": ("暴雨|台风|防汛|洪水|降雨", "雨|台风|汛|洪|灾|气象"),
    "shares": ("股价|A股|涨停|板块|净利润|股东", "股|证券|基金|营收|利润|上市"),
    "farming": ("种植|农户|水稻|作物|亩", "农|种植|亩|作物"),
}
# These informed no constant of `learn`.
HELD_OUT = {
    "film": ("电影|影片|票房|导演", "影|票房|导演|片|剧"),
    "property": ("房地产|楼市|房价|住房|购房", "房|楼|地产"),
    "military": ("官兵|部队|导弹|军队|演习", "军|兵|部队|导弹|演习"),
    "heritage": ("文物|考古|遗址|博物馆", "文物|古|遗|博物"),
    "banking": ("银行|贷款|存款|利率", "银行|贷|存款|利率|金融"),
    "aviation": ("航班|机场|航线|航空", "航|机场|飞"),
    "phones": ("手机|处理器|屏幕|摄像头", "手机|处理器|屏|摄像|芯片"),
}

articles = [each for each in json_lines(corpus / "articles.jsonl") if each["label"] != "near"]
learned_f1("manufacturing", articles, [each["label"] == "on" for each in articles])
for subject, words in (SUBJECTS | HELD_OUT).items():
    learned_f1(subject, *by_keyword(articles, *words))
for subject, source in (("aviation", "中新网"), ("phones", "IT之家")):
    news = [each for each in json_lines(corpus / "news.jsonl") if source in each["text"][:40]]
    learned_f1(f"{subject} within {source}", *by_keyword(news, *HELD_OUT[subject]))
