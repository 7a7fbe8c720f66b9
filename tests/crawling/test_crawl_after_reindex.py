"""What a focused crawl has given up, or favours, follows the verdicts of `reindex`."""

import pytest


@pytest.fixture
def cooking(tmp_path):
    (tmp_path / "cooking.txt").write_text("萝卜\n排骨\n香菜\n排骨汤\n", encoding="utf-8")
    return tmp_path / "cooking.txt"


@pytest.mark.parametrize("change", ["topic", "threshold"])
def test_exhausted_host_whose_pages_are_now_kept_is_taken_up(site, workspace, cooking, change):
    workspace.crawl(site.recipe("/", *(site.recipe(f"/r/{n}.html") for n in range(80))))
    assert len(site.paths) < 70
    workspace.reindex(dedup=False, **{change: cooking if change == "topic" else 0})
    workspace.crawl()
    assert len(workspace.kept()) == len(site.paths) == 81


def test_exhausted_host_that_is_still_exhausted_stays_given_up(site, workspace):
    workspace.crawl(site.recipe("/", *(site.recipe(f"/r/{n}.html") for n in range(80))))
    workspace.reindex(threshold=0.5)
    assert workspace.crawl().fetched == 0


def test_host_whose_pages_are_no_longer_kept_is_given_up(site, workspace, cooking):
    links = [(site.product(f"/p/{n}.html"), "深沟球轴承") for n in range(80)]
    workspace.crawl(site.product("/", *links), max_pages=60)
    workspace.reindex(topic=cooking)
    assert workspace.crawl().fetched == 0


def test_anchor_on_the_new_topic_is_followed_on_an_exhausted_host(site, workspace, cooking):
    notices = [site.page(f"/n/{n}.html", text="今天放假") for n in range(80)]
    soup = site.recipe("/n/99.html")
    workspace.crawl(site.page("/", *notices, (soup, "萝卜排骨汤"), text="今天放假"))
    assert not site.requests("/n/99.html")
    workspace.reindex(topic=cooking)
    workspace.crawl()
    assert soup in workspace.kept()


def test_chain_that_added_nothing_goes_on_once_its_pages_are_kept(site, workspace, cooking):
    for number in range(20):
        site.recipe(f"/{number}.html", f"/{(number + 1) % 20}.html")
    workspace.crawl(site.url("/0.html"))
    assert len(site.paths) < 20
    workspace.reindex(topic=cooking, dedup=False)
    workspace.crawl()
    assert len(workspace.kept()) == 20
