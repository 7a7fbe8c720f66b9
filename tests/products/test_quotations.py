"""A quotation's letterhead, totals and terms are neither products nor their values."""

import pytest
from made_pages import read, summary, write_warc

from chuisou import Workspace

ITEMS = """序号|产品名称|规格型号|功率|单位|数量|含税单价|金额
1|钢筋切断机|GQ40|3kW|台|2|3200|6400
2|钢筋弯曲机|GW50|4kW|台|1|4100|4100"""


@pytest.mark.parametrize(
    "table",
    [
        "报价单<c8>\n客户：某某集团|||日期：2027-01-04\n联系人：李经理|||电话：0379-05550100\n{}",
        "客户名称|某某集团<c3>|报价日期|2027-01-04<c3>\n{}",
        "致：某某集团<c4>|报价单号：Q27-001<c4>\n{}",
        "TO|某某集团||FROM|某某机械\n感谢贵司询价，现报价如下：<c8>\n{}",
        "{}\n合计|||||3||10500\n备注：含税。<c8>\n报价人：王五|||审核：赵六",
        "{}\n合计（大写）<c2>|壹万零伍佰元整<c5>|10500\n付款方式|款到发货<c7>\n交货期|15天<c7>",
        "{}\n开户行|某某银行||账号|123456789",
    ],
)
def test_only_its_items_are_read(table):
    assert summary(read("报价单", table.format(ITEMS), kind="")) == [
        "GQ40: 功率=3kW 数量=2 含税单价=3200",
        "GW50: 功率=4kW 数量=1 含税单价=4100",
    ]


def test_a_price_is_in_yuan_unless_the_quotation_says_otherwise(tmp_path):
    quotations = {
        "A": ["型号|单价|功率\nA-1|3200|3kW\nA-2|9100|4kW"],
        "B": ["||单位：万元\n型号|单价|功率\nB-1|0.4|3kW\nB-2|6.8|4kW"],
        "C": ["币种：USD", "型号|单价|功率\nC-1|900|3kW\nC-2|950|4kW"],
        "D": ["型号|单价(美元)|功率\nD-1|900|3kW\nD-2|950|4kW"],
        "E": ["型号|单价|功率\nE-1|$900|3kW\nE-2|￥950|4kW"],
    }
    pages = {f"https://{key}.example/": ("切断机", *parts) for key, parts in quotations.items()}
    with Workspace(tmp_path / "parts", create=True) as workspace:
        workspace.add(write_warc(tmp_path / "a.warc", pages), threshold=0, dedup=False)
        for query, models in [("单价5000元以下", "A-1 B-1 E-2"), ("单价920美元以下", "C-1 D-1")]:
            assert sorted(it.model for it in workspace.products(query).products) == models.split()


def test_specifications_above_a_price_list_are_no_letterhead():
    table = "型号|功率|电压|重量\nGQ40|3kW|380V|400kg\n型号|单价|起订量|交货期\nGQ40|3200|1|7天"
    (found,) = summary(read("钢筋切断机", table))
    assert "功率=3kW" in found
    assert "单价=3200" in found


def test_thousands_that_are_set_off_by_a_space_are_not_lost():
    found = summary(read("车床", "型号|单价(元)\nA-1|68 000\nA-2|68 500\nA-3|1 250 000"))
    assert found == ["A-1: 单价=68000元", "A-2: 单价=68 500", "A-3: 单价=1 250 000"]


@pytest.mark.parametrize("label", ["主要参数", "技术要求", "配置", "备注"])
def test_specifications_may_share_one_cell(label):
    table = f"""序号|货物名称|型号规格|{label}|单价
    1|潜孔钻机|KG-920|功率56kW，重量4.2t|18.5
    2|螺杆空压机|LG-13|功率：132kW；排气量：13m3/min；含安装|12
    3|螺杆空压机|LG-6|功率37kW 排气量6m3/min|5"""
    assert summary(read("报价单", "单位：万元", table, kind="")) == [
        "KG-920: 功率=56kW 重量=4.2t 单价=18.5万元",
        "LG-13: 功率=132kW 排气量=13m3/min 单价=12万元",
        "LG-6: 功率=37kW 排气量=6m3/min 单价=5万元",
    ]


def test_price_lists_side_by_side_stay_apart():
    table = "型号|单价|型号|单价|型号|单价\nA-1|1|B-1|3|C-1|5\nA-2|2|B-2|4|C-2|6"
    assert summary(read("轴承", table))[1:3] == ["A-2: 单价=2", "B-1: 单价=3"]
