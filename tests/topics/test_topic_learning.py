import json
import random
import statistics

import pytest

from chuisou.dictionaries.wordlists import subjectless_words
from chuisou.errors import InputError
from chuisou.segmenter import Segmenter
from chuisou.topic import Scorer, read_topic
from chuisou.topic.files import write_topic
from chuisou.topic.learning import learn

TEA = "茶叶 绿茶 红茶 乌龙茶 茶园 冲泡 茶汤 香气 采摘 发酵 茶壶 龙井 茶树 嫩芽 茶具".split()
FOOTBALL = "足球 球员 教练 进球 联赛 门将 点球 球迷 前锋 后卫 裁判 主场 射门 角球 球队".split()
MACHINING = "车床 铣刀 主轴 轴承 齿轮 夹具 淬火 丝杠 导轨 卡盘 砂轮 镗孔 刀柄 攻丝 钻头".split()
EVERYDAY = "今天 我们 喜欢 介绍 朋友 周末 照片 推荐".split()


def pages(subject, count, seed=0):
    choose = random.Random(seed).sample
    return [("", "，".join(choose(subject, 6) + choose(EVERYDAY, 4))) for _ in range(count)]


def cosines(topic, texts):
    scorer = Scorer(topic, Segmenter(), subjectless_words())
    return [scorer.read(*text).cosine for text in texts]


def assert_tells_tea_from_football(topic):
    on, off = (cosines(topic, pages(subject, 20, seed=1)) for subject in (TEA, FOOTBALL))
    assert max(off) < topic.threshold <= min(on)


def test_keywords_alone_weigh_the_same_and_get_a_usual_r():
    learned = learn(TEA, [])
    assert learned.topic.weights == dict.fromkeys(TEA, 1)
    assert "three examples" in learned.basis
    assert_tells_tea_from_football(learned.topic)


def test_examples_of_another_subject_bring_in_no_manufacturing_terms():
    learned = learn([], pages(TEA, 20))
    assert set(TEA) <= learned.topic.weights.keys()
    assert learned.domain_weight == 0
    assert_tells_tea_from_football(learned.topic)


def test_background_texts_cancel_shared_words_and_choose_r_by_f1():
    on, off = ([("", text + "，优惠券") for _, text in pages(s, 20)] for s in (TEA, FOOTBALL))
    learned = learn([], on, off)
    assert learned.topic.weights.get("优惠券", 0) < 0.1 < learn([], on).topic.weights["优惠券"]
    assert "F1" in learned.basis
    assert_tells_tea_from_football(learned.topic)


def articles(subject, count, seed=0, frame="{}"):
    """Unlike `pages`, they return to some of their words."""
    choose = random.Random(seed).sample
    drawn = (choose(subject, 6) for _ in range(count))
    return [("", frame.format("的".join(words + words[:3]))) for words in drawn]


@pytest.mark.parametrize(
    "frame",
    [
        "荆楚日报客户端讯（通讯员 摄影记者）{}。转载须经授权，侵权必究，责编校对",
        "{}\n蓝鲸传媒版权声明：转载蓝鲸传媒稿件须经授权，未经授权转载稿件即侵犯版权",
    ],
    ids=["byline", "footer that repeats its words"],
)
def test_examples_from_one_source_do_not_let_its_other_pages_in(frame):
    topic = learn([], articles(TEA, 20, frame=frame)).topic
    assert max(cosines(topic, articles(FOOTBALL, 20, frame=frame))) < topic.threshold
    assert min(cosines(topic, articles(TEA, 20, seed=1))) >= topic.threshold


def test_a_subject_of_common_words_gets_a_higher_r_for_the_same_cosines():
    def share_of_median(subject):
        topic = learn([], articles(subject, 20)).topic
        return topic.threshold / statistics.median(cosines(topic, articles(subject, 20, seed=1)))

    common = "经济 市场 政府 社会 国家 政策 投资 技术 管理 地区 建设 教育 文化 历史 城市".split()
    assert share_of_median(common) > 1.3 * share_of_median(TEA)


def test_a_few_easy_background_pages_do_not_lower_r():
    on = articles(TEA, 17) + [("", "，".join(["绿茶", *FOOTBALL[n::3]])) for n in range(3)]
    off = [("", "钢琴，乐谱")]
    few, many = (learn([], on, off * count).topic.threshold for count in (20, 200))
    assert many < few == learn([], on).topic.threshold


def test_manufacturing_examples_reach_terms_that_they_lack():
    learned = learn([], [("", f"车床，主轴，{term}") for term in MACHINING[3:]])
    assert learned.topic.weights["液压泵"] == learned.domain_weight > 0


def test_learned_idf_counts_the_pages_that_hold_each_term():
    texts = [("", "茶叶，绿茶"), ("", "茶叶，绿茶"), ("", "茶叶，红茶"), ("", "茶叶")]
    assert learn([], texts, own_idf=True).topic.idf == {"茶叶": 1, "绿茶": 1.69}


@pytest.mark.parametrize("own_idf", [False, True])
@pytest.mark.parametrize("subject", [TEA, MACHINING], ids=["tea", "machining"])
def test_a_learned_topic_gives_the_same_cosines_from_its_file(tmp_path, subject, own_idf):
    odd_words = f"，ISO，API，threshold，{'acgt' * 20}"
    on = [("", text + odd_words) for _, text in pages(subject, 4)]
    learned = learn(["茶叶"], on, pages(FOOTBALL, 4), own_idf=own_idf)
    write_topic(path := tmp_path / "topic.txt", learned.topic, learned.domain_weight, "Test.")
    texts = on + pages(subject, 5, seed=1)
    assert read_topic(path) == learned.topic
    assert cosines(read_topic(path), texts) == pytest.approx(cosines(learned.topic, texts))


@pytest.mark.parametrize(
    ("on", "off", "problem"),
    [
        ([], [], "needs keywords"),
        (["的，了，123"], [], "no telling words"),
        (["茶叶"], ["茶叶"], "no telling words"),
        (["茶叶", "足球", "钢琴"], [], "share hardly a word"),
    ],
)
def test_examples_that_teach_nothing_are_refused(on, off, problem):
    with pytest.raises(InputError, match=problem):
        learn([], [("", text) for text in on], [("", text) for text in off])


def test_the_command_takes_keywords_typed_and_in_a_file(chuisou):
    (chuisou.folder / "words.txt").write_text("烏龍茶\n茶园\n", encoding="utf-8")
    chuisou("topic", "learn", "--keywords", "茶叶、绿茶 Tea", "--keywords", "words.txt", "-o", "t")
    weights = read_topic(chuisou.folder / "t").weights
    assert weights == dict.fromkeys(["茶叶", "绿茶", "tea", "乌龙茶", "茶园"], 1)


def test_the_command_learns_from_labelled_json_lines(chuisou):
    labels = [(TEA, "on"), (TEA, True), (FOOTBALL, "Off"), (FOOTBALL, 0), (MACHINING, "unsure")]
    records = [
        {"id": f"{n}-{i}", "text": text, "label": label}
        for n, (subject, label) in enumerate(labels)
        for i, (_, text) in enumerate(pages(subject, 10, seed=n + 2))
    ]
    (chuisou.folder / "texts.jsonl").write_text("\n".join(map(json.dumps, records)))
    said = chuisou("topic", "learn", "texts.jsonl", "--learn-idf", "-o", "tea.txt").stderr
    topic = read_topic(chuisou.folder / "tea.txt")
    assert "20 examples and 20 background" in said
    assert "Left out 10" in said
    assert f"r = {topic.threshold:g}" in said
    assert "足球" in topic.idf
    assert_tells_tea_from_football(topic)


def test_the_command_learns_from_folders_of_pages(chuisou):
    for name, subject in (("on", TEA), ("off", FOOTBALL)):
        (chuisou.folder / name).mkdir()
        for n, (_, text) in enumerate(pages(subject, 12)):
            page = f"<meta charset=utf-8><p>{text}。</p>"
            (chuisou.folder / name / f"{n}.html").write_text(page, encoding="utf-8")
    chuisou("topic", "learn", "on", "--background", "off", "-o", "tea.txt")
    assert_tells_tea_from_football(read_topic(chuisou.folder / "tea.txt"))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-o", "t.txt"], 2, "--keywords"),
        (["--keywords", "k.txt", "-o", "k.txt"], 2, "also an input"),
        (["--keywords", "absent.txt", "-o", "t.txt"], 1, "Cannot read absent.txt"),
        (["--keywords", "茶叶", "-o", "absent/t.txt"], 1, "t.txt"),
        (["--keywords", "茶叶", "-o", "."], 1, "Error"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(chuisou, arguments, status, message):
    assert message in chuisou("topic", "learn", *arguments, status=status).stderr
    assert list(chuisou.folder.iterdir()) == []
