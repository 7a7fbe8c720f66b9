import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_pages import read, shown

from chuisou.errors import InputError
from chuisou.products.attributes import Fit, built_in, read_attributes
from chuisou.products.labels import read_label
from chuisou.products.units import unit_of
from chuisou.products.values import specs_of

VALUES = """
功率|7.5 KW|7.5kW
功率（千瓦）|7.5|7.5kW
功率/kW|2×5.5|5.5kW
功率|7.5KW-4P|7.5kW
功率|1/2HP x 4P|0.5hp
功率(kW/rpm)|36.8/2100|36.8kW 2100r/min
功率|5,5 千瓦|5.5kW
重量|1,250 公斤 (2,756 lbs)|1250kg
重量|约1.5吨|1.5t
排量L|4.5|4.5L
长度L|45|45
硬度|45|45
硬度|HRC58-62|58..62HRC
基本尺寸/mm|20|20mm
温度|-20～+80度|-20..80℃
温度(℃)|-40--10|-40..-10℃
温度|-196~-80℃|-196..-80℃
温度|10--20℃|10..20℃
温度|常温~300℃|..300℃
压力|8公斤|8kgf/cm2
载荷|8公斤|8kg
压力 bar(psi)|7(102)|7bar
噪音|＜75dB(A)|..75dB(A)
寿命|2万小时以上|20000..h
产量|1-2万只/天|10000..20000只/d
流量|１２ ㎥/h|12m3/h
转速|1450转/分|1450r/min
扭矩|120N.m|120N·m
波长|1064nm|1064nm
绝缘电阻|≥20MΩ|20..MΩ
接触电阻|≤20mΩ|..20mΩ
电流|100mA至3A|0.1..3A
全压(Pa)|1800-1200|1200..1800Pa
长度|40±0.5mm|40mm
直径|Φ25^+0.02_0|25
精度|±0.01mm|0.01mm
电压|380/660V|380V 660V
电源|AC380V 50Hz 4kW|380V 50Hz 4kW
电源|3×400V/50Hz|400V 50Hz
电源 V/Hz|220/60|220V 60Hz
尺寸|1200*800*800mm|1200mm 800mm 800mm
尺寸|L1200×W800×H1500mm|1200mm 800mm 1500mm
尺寸(m)|1.2(长)×0.8(宽)|1.2m 0.8m
容量|5、10、20L|5L 10L 20L
摆角(°)|左30，右45|30° 45°
试验压力Ps(MPa)|1.5|1.5MPa
Weight(kg) 重量|12|12kg
伸长率|300%（min）|300..%
温度|-55℃→130℃|-55..130℃
电阻率|>10^12Ω.cm|1e+12..Ω·cm
流量系数Kv|12|12
内径(min)|4|4
压力|0.5 bar g ~ 2 bar g|0.5..2bar
管径(英寸)|DN65|65
价格|￥1,200.00/台|1200元
"""
IN_DOUBT = """
材质|316L
密封|304不锈钢
接口|G1/2
管径|1 1/4"
螺栓|M12
n-Φd|4-18
安装孔|4-Φ18
电机|Y132M-4
减速比|1:30
长度|1米5
功率|2×5.5
功率(kW)|4+1.5
重量(kg)|DN20
出厂|2024-03-15
配件|4个轮子和1个把手
孔数|4,6,8
编码|0571
剥离强度|90N/25mm
弹性元件|不锈钢316L波纹管
电阻率|≥1012Ω·cm
重量|3.500 公斤
强度|≥1 2MPa
温升|20℃环境下不超过60℃
压力等级|300LB
口径(in)|11/2
配套主机|45 HV
温度|-60-200℃ -20-400℃
"""


@pytest.mark.parametrize("case", VALUES.strip().split("\n"))
def test_values(case):
    label, text, expected = case.split("|")
    specs = specs_of(read_label(label), text)
    assert " ".join(map(shown, specs)) == expected
    assert {spec.text for spec in specs} == {text}


@pytest.mark.parametrize("case", IN_DOUBT.strip().split("\n"))
def test_a_value_in_doubt_stays_text(case):
    label, text = case.split("|")
    assert [(it.text, it.min, it.max) for it in specs_of(read_label(label), text)] == [
        (text, None, None)
    ]


@pytest.mark.parametrize(
    ("value", "unit", "other", "expected"),
    [(2, "t", "kg", 2000), (90, "m3/h", "L/s", 25), (5, "N/mm2", "bar", 50), (212, "℉", "℃", 100)],
)
def test_conversion(value, unit, other, expected):
    assert unit_of(unit).dimension == unit_of(other).dimension
    assert unit_of(other).from_base(unit_of(unit).to_base(value)) == pytest.approx(expected)


def fit(wanted, printed, attributes=None):
    parse = (attributes or built_in()).parse
    return parse(wanted).fit(parse(printed))


@pytest.mark.parametrize(
    ("wanted", "printed", "expected"),
    [
        ("重量", "整机质量", Fit.SAME),
        ("产量", "生产能力", Fit.SAME),
        ("功率", "額定功率 Rated power", Fit.SAME),
        ("weight", "Net Weight", Fit.SAME),
        ("最高转速", "最大转速", Fit.SAME),
        ("长度", "外形尺寸 长", Fit.SAME),
        ("功率", "主电机功率", Fit.PRINCIPAL),
        ("电机功率", "功率", Fit.PRINCIPAL),
        ("功率", "冷却泵功率", Fit.PART),
        ("电机功率", "加热功率", None),
        ("内径", "外径", None),
        ("直径", "内径", None),
        ("最大直径", "最小直径", None),
        ("最小直径", "直径(最大)", None),
        ("最小直径", "直径", None),
        ("重量", "载重量", None),
        ("重量", "额定起重量", None),
        ("X轴行程", "Y轴行程", None),
        ("输入电压", "输出电压", None),
        ("d", "D", None),
    ],
)
def test_names_that_find_each_other(wanted, printed, expected):
    assert fit(wanted, printed) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_the_users_lines_add_and_override(tmp_path, encoding):
    path = tmp_path / "attributes.txt"
    path.write_text(
        "# 我们的叫法\r\n产量，出浆量\r\n喉深, 喉口深度 [mm]\r\n皮重, 自重\r\n", encoding
    )
    own = read_attributes(path)
    assert fit("生产能力", "出浆量", own) == fit("喉深", "喉口深度", own) == Fit.SAME
    assert fit("重量", "自重", own) is None
    assert fit("重量", "净重", own) == Fit.SAME


def test_a_bad_line_is_named(tmp_path):
    (path := tmp_path / "attributes.txt").write_text("喉深 [mm]\n开口 [尺尺]\n", "utf-8")
    with pytest.raises(InputError, match="line 2: 尺尺 is no unit"):
        read_attributes(path)


@given(st.text("019.,-~×x*/±≤^_() mkW℃万至以上φ长：L型号", max_size=24), st.text(max_size=8))
def test_any_text_is_read_without_failing(text, other):
    for product in read(
        other, f"{text}：{other}\n功率：{text}", f"型号|{text}|重量\nA1|{text}|{text}"
    ):
        for spec in product.specs:
            assert spec.min is None or spec.max is None or spec.min <= spec.max


def test_a_table_reads_the_same_on_its_side():
    chance = random.Random(1)
    labels = ["功率(kW)", "重量/kg", "外径 mm", "最高转速（r/min）", "扬程(m)", "噪音dB"]
    for _ in range(60):
        header = ["型号", *chance.sample(labels, chance.randint(1, 6))]
        rows = [
            [f"QX-{at}0", *(str(chance.randint(1, 9999) / 10) for _ in header[1:])]
            for at in range(1, chance.randint(2, 7))
        ]
        for grid in ([header, *rows], zip(header, *rows, strict=True)):
            products = read("潜水泵", "\n".join(map("|".join, grid)))
            assert [[it.model, *(str(spec.min) for spec in it.specs)] for it in products] == rows
