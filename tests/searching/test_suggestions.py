import pytest

from chuisou.dictionaries.sounds import readings

PAGES = {
    "http://a.cn/1": {"title": "不锈钢轴承", "text": "不锈钢轴承6204-2RS"},
    "http://a.cn/2": "数控车床和数控铣床，配轴承，YE3-132M-4电机",
    "http://a.cn/3": "二手轴承，齿轮，模具，铝合金，M8×1.25，10.5kW，1080P",
    "http://b.cn/1": "汽车的轴距和车窗，产自台湾，cn88，or12",
    "http://b.cn/2": "那次嫦娥骑单车去摩纳哥，把娜娜的玩笑明说，马刺呢，珐琅盘，单侧叉车",
}


@pytest.fixture(scope="module")
def shop(indexed):
    return indexed(PAGES)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("zhoucheng", "轴承"),
        ("zhou cheng", "轴承"),
        ("ZhouCheng", "轴承"),
        ("zouchen", "轴承"),
        ("buxiugangzhoucheng", "不锈钢轴承"),
        ("muju", "模具"),
        ("lvhejin", "铝合金"),
        ("taiwan", "台湾"),
        ("轴成", "轴承"),
        ("不锈刚轴承", "不锈钢轴承"),
        ("数控车窗", "数控车床"),
        ("轴成 -二手", "轴承 -二手"),
        ("zhoucheng OR chilun", "轴承 OR 齿轮"),
        ("title:轴成　site:a.cn", "title:轴承　site:a.cn"),
        ("“轴成” 6204-2RS", "“轴承” 6204-2RS"),
    ],
)
def test_a_slip_gets_a_suggestion_that_is_not_applied(shop, typed, meant):
    results = shop.search(typed)
    assert (results.suggestion, results.full_matches) == (meant, 0)
    assert shop.suppliers(typed).suggestion == meant
    assert shop.search(typed, suggest=False).suggestion is None


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "轴承",
            "车窗",
            "不锈钢 轴承",
            "磨具",
            "法兰盘",
            "王小明",
            "齿轮 -轴成",
            "轴成 site:b.cn",
        ),
        *("bearing", "machine", "change", "dance", "manage", "banana", "NACHI", "cache"),
        *("6204-2RZ", "6205", "YE3-132S-4", "muju-200", "MUJU200", "3-chilun"),
    ],
)
def test_no_suggestion_for_a_sound_word_english_or_a_model_number(shop, typed):
    assert shop.search(typed).suggestion is None


def test_only_readings_in_use_count():
    assert readings("模具") == ["moju", "muju"]
    assert readings("育成") == ["yucheng"]
    assert "zhagang" in readings("轧钢")
    assert readings("O型") == []


@pytest.mark.parametrize(
    ("typed", "finished"),
    [
        ("数控", {"数控车床", "数控铣床"}),
        ("數控车", {"数控车床"}),
        ("齿轮 -二", {"齿轮 -二手"}),
        ("title:不锈钢轴", {"title:不锈钢轴承"}),
        ("M8×1.", {"M8×1.25"}),
        ("10.50k", {"10.50kw"}),
        ("二手轴", {"二手轴承"}),
        ("chil", {"齿轮"}),
        ("6204-", {"6204-2RS"}),
        ("ye3-1", {"ye3-132m", "ye3-132m4"}),
        ("10.", {"10.5KW"}),
        *(
            (typed, set())
            for typed in ("", "轴承 ", "红烧", "site:cn", "轴site:cn", "轴承 OR", "10.0")
        ),
    ],
)
def test_completions_come_from_the_pages(shop, typed, finished):
    assert set(shop.complete(typed)) == finished
    assert all(shop.search(each).full_matches for each in finished if " -" not in each)


def test_the_commonest_completion_comes_first(shop):
    assert shop.complete("轴", 1) == ["轴承"]
    assert shop.complete("轴", 0) == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("數控车", "数控车床"),
        ("不鏽鋼 軸", "不锈钢 轴承"),
        ("數控chechuang", "数控车床"),
        ("site:軸承.cn 數控銑", "site:軸承.cn 数控铣床"),
    ],
)
def test_a_completion_is_in_one_script(shop, typed, offered):
    assert offered in shop.complete(typed)


def test_a_suggestion_is_in_one_script(shop):
    assert shop.search("不鏽鋼 zhoucheng").suggestion == "不锈钢 轴承"
