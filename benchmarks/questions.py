"""Long questions, beside Whoosh with jieba and OR. Each is made by rule from one sentence."""

import random
import re
from collections.abc import Iterator
from statistics import fmean

import usual_search
from common import arguments, json_lines, news, scratch
from jieba import posseg
from ranking import dcg, indexed

ARTICLES, QUESTIONS = 3000, 600
ASKING = {"nr": "谁", "ns": "哪里", "m": "多少", "t": "什么时候", "n": "什么", "nz": "什么"}
FRAMES = ("{}？", "请问{}？", "{}是怎么回事？", "为什么{}？", "你知道{}吗？", "关于{}有哪些说法？")


def questions(articles: list[dict[str, str]], seed: int) -> Iterator[tuple[str, str]]:
    """One word is asked for, a third of the rest are left out, and two halves may change places."""
    chance = random.Random(seed)
    for article in chance.sample(articles, QUESTIONS):
        sentences = [it for it in re.findall("[^。！？\n]+", article["text"]) if len(it) > 15]
        words = [it for it in posseg.lcut(chance.choice(sentences or [""])) if it.flag != "x"]
        start = chance.randrange(max(len(words) - 12, 1))
        words = [word for word in words[start : start + 12] if chance.random() > 1 / 3]
        if len(words) > 4 and (asked := [word for word in words if word.flag in ASKING]):
            unknown, turn = chance.choice(asked), chance.choice([0, len(words) // 2])
            texts = [ASKING[word.flag] if word is unknown else word.word for word in words]
            yield chance.choice(FRAMES).format("".join(texts[turn:] + texts[:turn])), article["id"]


if __name__ == "__main__":
    corpus, _ = arguments(__doc__)
    with scratch() as folder, indexed(source := news(corpus, folder, ARTICLES)) as workspace:
        usual_search.build(str(folder / "usual"), str(source), "1")
        rivals = {
            "Chuisou": lambda text: [hit.url for hit in workspace.search(text).hits],
            "Whoosh, jieba and OR": usual_search.any_word_searcher(str(folder / "usual")),
        }
        for seed in (0, 1):
            asked = list(questions(json_lines(source), seed))
            for name, search in rivals.items():
                score = fmean(dcg(it == wanted for it in search(text)) for text, wanted in asked)
                print(f"{score:.3f}  nDCG@10 of {len(asked)} questions, seed {seed}: {name}")
