import pytest
from made_pages import read, summary

TABLES = {
    "a unit column and groups": (
        """项目<c2>|单位|LT40|LT50
        范围<r2>|回转直径|mm|φ400|φ500
        工件长度|mm|750<c2>
        主轴<r2>|端部形式|-|C6|C8
        电机功率|kW|5.5|7.5""",
        "LT40: 范围 回转直径=400mm 范围 工件长度=750mm 主轴 端部形式=C6 主轴 电机功率=5.5kW",
        "LT50: 范围 回转直径=500mm 范围 工件长度=750mm 主轴 端部形式=C8 主轴 电机功率=7.5kW",
    ),
    "a header of two rows": (
        """轴承代号<r2>|基本尺寸/mm<c2>|质量/kg<r2>
        d|D
        6204|20|47|0.11
        6205|25|52|0.13""",
        "6204: 基本尺寸 d=20mm 基本尺寸 D=47mm 质量=0.11kg",
        "6205: 基本尺寸 d=25mm 基本尺寸 D=52mm 质量=0.13kg",
    ),
    "a list in two halves, each with its own titles": (
        """项目|单位|ZL936|项目|单位|ZL936
        额定载重量|kg|3000|发动机<c3>
        变速箱<c3>|额定功率|kW|92
        变矩器型式||单级|转向系统<c3>
        最高车速|km/h|36|工作压力|MPa|14""",
        "ZL936: 额定载重量=3000kg 变速箱 变矩器型式=单级 变速箱 最高车速=36km/h "
        "发动机 额定功率=92kW 转向系统 工作压力=14MPa",
    ),
    "models that end as attributes do": (
        """型号|产量(t/h)|房间数
        RS28小口径|0.2|10
        RS30小口径|0.3|15""",
        "RS28小口径: 产量=0.2t/h 房间数=10",
        "RS30小口径: 产量=0.3t/h 房间数=15",
    ),
    "a row of units, and titles among the rows": (
        """型号|功率|转速
        |kW|r/min
        两极<c3>
        YQ80|0.75|2870
        四极<c3>
        YQ90|1.1|1430""",
        "YQ80: 功率=0.75kW 转速=2870r/min",
        "YQ90: 功率=1.1kW 转速=1430r/min",
    ),
    "a model over several rows": (
        """型号|流量(m3/h)|功率(kW)
        WP50<r2>|7.5|2.2<r2>
        12.5
        WP65|25|4
        |30|""",
        "WP50: 流量=7.5m3/h 功率=2.2kW 流量=12.5m3/h",
        "WP65: 流量=25m3/h 功率=4kW 流量=30m3/h",
    ),
    "blocks of models side by side": (
        """序号|型号|单价|序号|型号|单价
        1|4KW|500元|3|DR-7|900元
        2|DR-5|600元|4|DR-11|1200元""",
        "4KW: 型号=4kW 单价=500元",
        "DR-5: 单价=600元",
        "DR-7: 单价=900元",
        "DR-11: 单价=1200元",
    ),
    "pairs side by side": (
        """名称|单位|参数|名称|单位|参数
        X轴行程|mm|800|主轴转速|r/min|8000
        Y轴行程|mm|500|主轴锥孔||BT40""",
        ": X轴行程=800mm Y轴行程=500mm 主轴转速=8000r/min 主轴锥孔=BT40",
    ),
    "more models below the first": (
        """型号|G1|G2
        功率(kW)|1|2
        型号|G3|G4
        功率(kW)|3|4""",
        *(f"G{at}: 功率={at}kW" for at in range(1, 5)),
    ),
    "a part with a model of its own": (
        """机型|AP-7|AP-9
        重量 kg|700|900
        发动机<c3>
        型号|4D22|4D30
        功率 kW|36|45""",
        "AP-7: 重量=700kg 发动机 型号=4D22 发动机 功率=36kW",
        "AP-9: 重量=900kg 发动机 型号=4D30 发动机 功率=45kW",
    ),
    "test methods": (
        """项目|测试方法|典型值
        拉伸强度|GB/T 1040|≥12MPa
        密度|ISO 1183|0.95 g/cm3""",
        ": 拉伸强度=12..MPa 密度=0.95g/cm3",
    ),
    "sizes with no model": (
        """通径(mm)|L|重量(kg)
        15|108|2
        20|117|3""",
        ": 通径=15mm L=108 重量=2kg",
        ": 通径=20mm L=117 重量=3kg",
    ),
    "one model in several sizes": (
        """型号|JX41<c2>
        口径(mm)|15|20
        重量(kg)|8|9""",
        "JX41: 口径=15mm 重量=8kg",
        "JX41: 口径=20mm 重量=9kg",
    ),
    "letters under a merged header": (
        """型号<r2>|连接尺寸<c3>
        d|G|z-d
        JF-1|40|17|4-14
        JF-2|50|19|4-18""",
        "JF-1: 连接尺寸 d=40 连接尺寸 G=17 连接尺寸 z-d=4-14",
        "JF-2: 连接尺寸 d=50 连接尺寸 G=19 连接尺寸 z-d=4-18",
    ),
    "sizes after a value that they share": (
        """压力等级|PN16|PN16
        口径|15|20
        重量(kg)|4|5""",
        ": 压力等级=PN16 口径=15 重量=4kg",
        ": 压力等级=PN16 口径=20 重量=5kg",
    ),
    "a chart of materials": ("密封材料|最高温度|最低温度\n丁腈|90℃|-30℃\n氟胶|200℃|-20℃", ": "),
    "a header out of step": ("口径|尺寸(mm)|重量(kg)\n|A|B\n15|40|76|0.8\n20|47|78|1", ": "),
    "a list of its parts": ("部件|规格|力矩(N·m)\n阀盖|M10|40\n阀座|M16|90", ": "),
    "English": (
        """Model|SA-15|SA-22
        Motor Power (kW)|15|22
        Cooling|Air|Water""",
        "SA-15: Motor Power=15kW Cooling=Air",
        "SA-22: Motor Power=22kW Cooling=Water",
    ),
    "a label and a value in each cell": (
        """品牌：恒越|型号：RW63
        输入转速：1400（rpm）|材质：铝合金""",
        "RW63: 品牌=恒越 输入转速=1400r/min 材质=铝合金",
    ),
    "decimal commas": ("宽度|毫米|2.400\n功率|千瓦|1,5", ": 宽度=2400mm 功率=1.5kW"),
}


@pytest.mark.parametrize("kind", TABLES)
def test_kinds_of_table(kind):
    table, *expected = TABLES[kind]
    assert summary(read("某种机器", table)) == expected


def test_a_table_goes_on_under_the_last_header():
    found = read("风机", "型号|风量(m3/h)\nF1|100\nF2|200", "第 2 页", "F3|300\nF4|400")
    assert summary(found) == [f"F{at}: 风量={at}00m3/h" for at in range(1, 5)]


def test_two_tables_of_the_same_models_are_joined():
    found = read(
        "阀", "型号|通径(mm)\nV-1|15\nV-2|20", "外形尺寸（mm）", "型号|V-1|V-2\nL|74|80\nH|90|95"
    )
    assert summary(found) == ["V-1: 通径=15mm L=74mm H=90mm", "V-2: 通径=20mm L=80mm H=95mm"]


def test_lines_describe_every_model_unless_they_sum_up_the_series():
    found = read(
        "螺杆机",
        "功率范围：4-90kW\n转速范围：900-3000r/min\n本机结构紧凑。\n电压：380V\n材质：铸铁",
        "型号|功率(kW)\nS4|4\nS9|90",
    )
    assert summary(found) == [
        "S4: 功率=4kW 电压=380V 材质=铸铁",
        "S9: 功率=90kW 电压=380V 材质=铸铁",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        "1、功率：3kW\n2、行 程：500mm\n3、重量：约350KG\n联系电话：0571-88000000",
        "功率：3kW；行程：500mm 重量：350kg",
        "功率：\n3kW\n行程：\n500mm\n重量：\n350kg",
        "功率(kW)\n3\n行程(mm)\n500\n重量(kg)\n350",
        '功率3 kW\n行程500 mm (19.7")\n重量350 kgs\n它的噪音只有70dB',
    ],
)
def test_kinds_of_line(lines):
    assert summary(read("BZ-320包装机", lines)) == ["BZ-320: 功率=3kW 行程=500mm 重量=350kg"]


@pytest.mark.parametrize("start", ["JQ{}型搅拌机", "型号：JQ{}"])
def test_lists_of_several_products(start):
    lines = [f"{start.format(size)}\n容量：{size}L\n功率：{size // 50}kW" for size in (500, 750)]
    assert summary(read("搅拌机", *lines)) == [
        "JQ500: 容量=500L 功率=10kW",
        "JQ750: 容量=750L 功率=15kW",
    ]


@pytest.mark.parametrize(
    ("heading", "model"),
    [
        ("恒越ZL-30型装载机", "ZL-30"),
        ("Bendix 16 S全自动弯管机", "Bendix 16 S"),
        ("55kW螺杆空压机", ""),
        ("PVC波纹管", ""),
        ("6204深沟球轴承", "6204"),
    ],
)
def test_a_product_page_without_a_table(heading, model):
    [product] = read(heading, "结构紧凑，欢迎选购。")
    assert (product.name, product.model, product.specs) == (heading, model, [])


def test_a_vague_heading_gives_way_to_the_caption():
    [product] = read("产品中心", "二、液压绞车技术参数", "拉力(kN)|30\n绳速(m/s)|1.2")
    assert product.name == "液压绞车"


def test_a_quotation():
    found = read(
        "报价单",
        """序号|产品名称|规格型号|单位|单价(元)|备注
        1|深沟球轴承|6204-2RS|个|8.5|
        2|三角带|B-1500|根|12|现货
        合计||||20.5|""",
        kind="",
    )
    assert [it.name for it in found] == ["深沟球轴承", "三角带"]
    assert summary(found) == ["6204-2RS: 单价=8.5元", "B-1500: 单价=12元"]


@pytest.mark.parametrize("kind", ["product", "news", "about", ""])
@pytest.mark.parametrize(
    "part",
    [
        "招聘职位|招聘人数|工作地点\n焊工|3|本市\n钳工|2|本市",
        "职位：|车工|年龄：|25-40\n学历：|中专|月薪：|6000元",
        "年份|甲类|乙类\n2021年|40%|60%\n2022年|45%|55%",
        "企业|销量(台)|同比\n甲公司|1200|12%\n乙公司|800|-3%",
        "公司名称：|某某机械厂\n电话：|0571-88000000\n邮编：|310000",
        "首页|关于我们|联系方式\n新闻|留言|下载",
        "注册资本：500万元\n员工人数：120人\n成立时间：2003年",
    ],
)
def test_other_tables_give_none(part, kind):
    assert read("欢迎光临", part, kind=kind) == []


def test_news_that_names_a_machine_gives_none():
    assert read("恒越推出ZL-30装载机", "功率：92kW\n新机已经交付。", kind="news") == []


def test_a_caption_may_state_the_units_of_lengths_and_weights_and_a_bore_may_name_a_row():
    rows = """口径|尺寸<c2>|重量<c2>
    |A|B|螺纹|法兰
    DN15|120|80|3.5|5
    DN25|140|95|4.5|7"""
    first, second = read("疏水阀", "尺寸和重量 mm/kg", rows)
    assert (first.model, second.model) == ("DN15", "DN25")
    assert [(spec.min, spec.unit) for spec in second.specs[1:]] == [
        (140, "mm"),
        (95, "mm"),
        (4.5, "kg"),
        (7, "kg"),
    ]
