import pytest

from chuisou.contacts.queries import split_place
from chuisou.segmenter import Segmenter

WRITTEN = "安徽合力叉车，上海电气集团，江苏卷扬机厂家直销"


def split(run):
    found = split_place(run, Segmenter().cut, WRITTEN.__contains__)
    return found and (found[0].name, found[1])


@pytest.mark.parametrize(
    ("run", "place", "wanted"),
    [
        ("江苏", "江苏", ""),
        ("江苏省苏州市", "苏州", ""),
        ("广西壮族自治区", "广西", ""),
        ("泊头地区的", "泊头", ""),
        ("浙江厂家", "浙江", ""),
        ("江苏卷扬机厂家", "江苏", "卷扬机"),
        ("浙江温岭水泵生产厂家有哪些", "温岭", "水泵"),
        ("东莞做钣金加工的公司", "东莞", "钣金加工"),
        ("找河北的螺栓供应商", "河北", "螺栓"),
        ("山东哪里有激光切割机", "山东", "激光切割机"),
        ("浙江小型空压机", "浙江", "小型空压机"),
        ("广东路灯厂家", "广东", "路灯"),
        ("中山灯具", "中山", "灯具"),
        ("无锡6204轴承", "无锡", "6204轴承"),
        ("减速机厂家常州", "常州", "减速机"),
        ("减速机常州厂家", "常州", "减速机"),
    ],
)
def test_a_place_beside_goods_is_where_the_firm_is(run, place, wanted):
    assert split(run) == (place, wanted)


@pytest.mark.parametrize(
    "run",
    "山东临工 山东临工装载机 广西柳工 哈尔滨轴承厂 洛阳铲 安徽合力叉车 上海电气 开封机 南京路 "
    "宁波岚岳机械有限公司 高密度聚乙烯 白银触点 大同小异 无锡焊料厂 车床 公司位于江苏".split(),
)
def test_a_place_inside_a_name_is_text(run):
    assert split(run) is None
