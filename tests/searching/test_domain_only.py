import pytest

from chuisou.errors import InputError

PAGES = {
    "lathe": {"title": "今日推荐", "text": "数控车床CK6140，欢迎光临 welcome"},
    "ball": "深沟球轴承6204-2RS，欢迎光临",
    "taper": "圆锥滚子轴承 30205 现货",
    "motor": "电机",
}


@pytest.fixture(scope="module")
def small(indexed):
    return indexed(PAGES, domain_only=True)


@pytest.mark.parametrize(
    ("query", "full", "partial"),
    [
        ("数控车床", {"lathe"}, set()),
        ("车床", {"lathe"}, set()),
        ("ck6140", {"lathe"}, set()),
        ("62042rs", {"ball"}, set()),
        ("6204", {"ball"}, set()),
        ("30205", {"taper"}, set()),
        ("马达", {"motor"}, set()),
        ("title:推荐", {"lathe"}, set()),
        ("轴承 -30205", {"ball"}, set()),
        ("轴承 -6204-2RS", {"taper"}, set()),
        ("轴承 -深沟球轴承", {"taper"}, set()),
        ("车床 光临", set(), {"lathe"}),
        ("欢迎光临", set(), set()),
        ("welcome", set(), set()),
    ],
)
def test_only_domain_terms_and_model_numbers_are_found(small, query, full, partial):
    found = {hit.url: hit.match for hit in small.search(query).hits}
    assert found == dict.fromkeys(full, "full") | dict.fromkeys(partial, "partial")


@pytest.mark.parametrize("word", ["光临", "welcome", '"轴承现货"', '"12.345"'])
def test_an_exclusion_that_cannot_be_honoured_is_refused(small, word):
    with pytest.raises(InputError, match="reindex --all-words"):
        small.search(f"轴承 -{word}")


def test_suggestions_and_completions_still_work(small):
    assert small.search("轴成").suggestion == "轴承"
    assert small.complete("数控车") == ["数控车床"]


def test_reindexing_brings_the_other_words_back(indexed):
    workspace = indexed(PAGES, domain_only=True)
    workspace.reindex(domain_only=False)
    assert workspace.search("欢迎光临").full_matches == 2
