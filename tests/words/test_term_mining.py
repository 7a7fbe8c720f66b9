import json

from chuisou.dictionaries.wordlists import read_words, stop_words
from chuisou.segmenter.mining import mine

PAGES = [
    "本厂供应澜砚盘，欢迎选购。",
    "新款澜砚盘适合数控车床。",
    "更换澜砚盘之前请切断电源。",
    "澜砚盘采用轴承钢，型号 #12 。",
]


def proposals(segmenter, pages, least_count=3):
    return mine(lambda: pages, segmenter, stop_words(), least_count)


def test_a_run_that_recurs_in_varied_company_is_proposed_whole(segmenter):
    assert proposals(segmenter, PAGES) == [("澜砚盘", 4, PAGES[0])]


def test_a_rarer_run_is_not(segmenter):
    assert proposals(segmenter, PAGES, least_count=5) == []


def test_a_line_that_every_page_repeats_counts_once(segmenter):
    assert proposals(segmenter, [f"第{n}页\n澜砚盘" for n in range(9)]) == []


def test_dict_mine_prints_a_list_that_works_as_a_dictionary(chuisou, only):
    lines = (json.dumps({"id": str(n), "text": text}) for n, text in enumerate(PAGES[::-1]))
    (chuisou.folder / "pages.jsonl").write_text("\n".join(lines))
    chuisou("add", "pages.jsonl", "--threshold", "0", "--no-dedup", "-w", "w")
    path = chuisou.folder / "terms.txt"
    path.write_text(chuisou("dict", "mine", "-w", "w").stdout, encoding="utf-8")
    words = read_words([path])
    assert list(words) == ["澜砚盘"]
    assert only(words).cut("买澜砚盘") == ["买", "澜砚盘"]
