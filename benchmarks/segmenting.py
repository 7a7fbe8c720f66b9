"""Segmentation beside jieba and rjieba: accuracy, speed, start-up and scaling."""

from common import arguments, chuisou, scratch, seconds

from chuisou import Segmenter
from chuisou.comparison.contenders import Contender
from chuisou.comparison.measure import documents, score, speed
from chuisou.segmenter.gold import read_gold

corpus, _ = arguments(__doc__)
folder = corpus / "segmentation"

known = set((folder / "pku.words.txt").read_text(encoding="utf-8").split())


def plain_forward_match(text: str) -> list[str]:
    words, start = [], 0
    while start < len(text):
        longer = (text[start : start + n] for n in range(22, 1, -1))
        words.append(next(filter(known.__contains__, longer), text[start]))
        start += len(words[-1])
    return words


baseline = score(plain_forward_match, read_gold(folder / "pku.gold.txt"), known)
print("The scorer on the SIGHAN 2005 baseline, published as P .843 R .907 F .874:")
print(f"P {baseline.precision:.3f} R {baseline.recall:.3f} F {baseline.f1:.3f}\n")

with scratch() as work:
    model = work / "pku.model"
    training = seconds(lambda: chuisou("dict", "train", folder / "pku.train.txt", "-o", model))
    print(f"Training: {training:.0f} s, {model.stat().st_size / 1e6:.1f} MB\n")
    print(
        chuisou("compare", *sorted(folder.glob("*.gold.txt")), "--model", model, "--differences", 0)
    )

lines = ["".join(words) for words in read_gold(folder / "pku.gold.txt")]
sentences = [part + "。" for line in lines for part in line.split("。") if part]
segmenter, rjieba = Segmenter(), Contender("rjieba").start()
print("Million characters a second on pku:")
for name, texts in (("documents", documents(lines)), ("sentences", sentences)):
    rates = [speed(cut, texts) / 1e6 for cut in (segmenter.cut, segmenter.offsets, rjieba)]
    print("{}: cut {:.1f}, offsets {:.1f}, rjieba {:.1f}".format(name, *rates))

unbroken = "".join(character for line in lines for character in line if "一" <= character <= "鿿")
with scratch() as work:
    for millions in (10, 100):
        text = (unbroken * (millions * 10**6 // len(unbroken) + 1))[: millions * 10**6]
        (work / "line.txt").write_text(text, encoding="utf-8")
        in_process = seconds(lambda text=text: segmenter.offsets(text))
        command = seconds(lambda: chuisou("segment", work / "line.txt"))
        print(
            f"{millions} million characters, no punctuation: offsets {in_process:.1f} s, "
            f"`segment` {command:.1f} s"
        )
