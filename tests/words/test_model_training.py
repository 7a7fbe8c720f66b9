import pytest

from chuisou.dictionaries.stack import Dictionary
from chuisou.errors import InputError
from chuisou.segmenter import Segmenter
from chuisou.segmenter.model import Model
from chuisou.segmenter.training import train

# This house style parts 数控车床, and knows a name that the dictionary lacks.
GOLD = [
    line.split()
    for line in [
        "澜砚 供应 数控 车床 。",
        "这 台 数控 车床 来自 澜砚 。",
        "我们 维修 数控 车床 和 轴承 。",
        "欢迎 选购 澜砚 的 轴承 。",
    ]
] * 4


@pytest.fixture(scope="module")
def model():
    return train(GOLD, Dictionary())


def test_a_model_carries_the_gold_style_to_a_new_sentence(model, segmenter):
    text = "澜砚出售数控车床"
    assert segmenter.cut(text) == ["澜", "砚", "出售", "数控车床"]
    assert Segmenter(model=model).cut(text) == ["澜砚", "出售", "数控", "车床"]


def test_where_it_learned_nothing_a_model_follows_the_dictionary(model, segmenter):
    text = "液压泵 CK6140 👍🏽 热处理"
    assert Segmenter(model=model).cut(text) == segmenter.cut(text)


def test_a_model_leaves_the_users_own_words_whole(only):
    words = {"数控车床": 9, "供应": 9}
    model = train(GOLD, Dictionary(words, general=False, domain=False))
    assert only(words, model=model).cut("供应数控车床") == ["供应", "数控车床"]


def test_training_gives_one_model_interpreted_or_compiled(model, both_ways):
    assert both_ways(lambda: train(GOLD, Dictionary())) == [model, model]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-3],
        lambda data: data[:200] + bytes([data[200] ^ 0xFF]) + data[201:],
        lambda data: data.replace(b"model 1", b"model 0"),
    ],
    ids=["empty", "cut short", "altered", "another version"],
)
def test_a_damaged_model_is_refused_with_the_remedy(model, tmp_path, damage):
    model.save(path := tmp_path / "house.model")
    assert Model.load(path) == model
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"house\.model .*dict train"):
        Segmenter(model=path)


@pytest.fixture
def gold_file(chuisou):
    path = chuisou.folder / "gold.txt"
    path.write_text("\n".join(map(" ".join, GOLD)), encoding="utf-8")
    return path


def test_dict_train_writes_a_model_that_segment_uses(chuisou, gold_file):
    chuisou("dict", "train", gold_file, "-o", "house.model")
    done = chuisou("segment", "--model", "house.model", stdin="澜砚出售数控车床".encode())
    assert done.stdout.split() == ["澜砚", "出售", "数控", "车床"]


def test_dict_train_does_not_overwrite_its_gold_text(chuisou, gold_file):
    before = gold_file.read_bytes()
    chuisou("dict", "train", gold_file, "-o", "gold.txt", status=2)
    assert gold_file.read_bytes() == before
