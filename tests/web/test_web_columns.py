"""Which names share a column, and the choices that a column offers."""

import pytest

from chuisou.products.attributes import built_in
from chuisou.search.products.comparison import Comparison
from chuisou.search.products.filters import filters_of
from chuisou.search.products.results import ProductHit, Specification


def compared(*products):
    """Each product is a list of (name, number or text, unit)."""

    def spec(name, value, unit):
        number = None if isinstance(value, str) else value
        return Specification(name, str(value), number, number, unit)

    hits = [
        ProductHit("", "", "", f"M{at}", [spec(*each) for each in specs], at, 0, "", "")
        for at, specs in enumerate(products)
    ]
    return Comparison(hits, built_in())


@pytest.mark.parametrize(
    ("first", "second", "unit", "names"),
    [
        ("主电机功率", "功率", "kW", ["功率"]),
        ("主軸馬達功率", "电机功率", "kW", ["电机功率"]),
        ("加工范围 最大工件长度", "最大工件長度", "mm", ["最大工件长度"]),
        ("床身上最大回转直径", "加工范围 最大回转直径", "mm", ["最大回转直径"]),
        ("冷却泵功率", "功率", "kW", None),
        ("冷却泵 功率", "电机功率", "kW", None),
        ("输出转速", "电机转速", "r/min", None),
        ("最大回转直径", "最小回转直径", "mm", None),
        ("最小回转直径", "回转直径", "mm", None),
        ("内径", "外径", "mm", None),
    ],
)
def test_names_share_a_column_only_if_one_merely_says_more(first, second, unit, names):
    columns = compared([(first, 1, unit)], [(second, 2, unit)]).columns
    assert [column.name for column in columns] == (names or [first, second])


def test_names_that_one_product_has_together_stay_apart():
    table = compared([("功率", 9, "kW"), ("主电机功率", 7, "kW")], [("主电机功率", 5, "kW")])
    numbers = {it.name: [value.number for value in it.values] for it in table.columns}
    assert numbers == {"功率": [9, None], "主电机功率": [7, 5]}


def test_a_wanted_attribute_is_shown_for_every_product_that_answers_to_it():
    table = compared(
        [("重量", 9, "kg"), ("功率", 7, "kW"), ("风扇功率", 1, "kW")],
        [("重量", 8, "kg"), ("油泵功率", 5, "kW")],
    )
    assert [it.name for it in table.shared_columns(3, ["功率"])] == ["功率", "油泵功率", "重量"]


def test_a_value_without_a_unit_is_shown_and_not_given_one():
    table = compared([("重量", 2, "t")], [("重量", 900, "")], [("重量", "另议", "")])
    assert [row[3] for row in table.as_table()[1]] == [2, "900", "另议"]


def test_a_row_of_zeros_is_kept():
    _, rows = compared([("最低温度", 0, "℃")], [("最低温度", 0, "℃")]).side_by_side()
    assert ["最低温度 (℃)", "", 0, 0] in rows


def test_small_numbers_are_offered_as_a_query_writes_them():
    table = compared(*([("精度", number, "mm")] for number in (0.00005, 10)))
    (offered,) = filters_of(table, 2, lambda _: 1)
    assert [it.condition for it in offered.choices] == ["精度=0.00005mm", "精度=10mm"]


def test_attributes_beyond_the_last_column_share_one():
    names = [f"项目{chr(0x4E50 + at)}{chr(0x5200 + at)}" for at in range(503)]
    header, (row,) = compared([(name, "有", "") for name in names]).as_table()
    assert len(header) < 520
    assert row[header.index("其他参数")] == "; ".join(f"{name}: 有" for name in names[500:])
