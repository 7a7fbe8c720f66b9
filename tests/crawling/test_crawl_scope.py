"""Scope, budgets, the order of links, and giving up."""

import pytest

from chuisou.settings import STRATEGIES

LOOPBACK = ["127.0.0.0/8"]


def test_other_sites_are_followed_unless_same_site(site, new_site, workspace):
    other = new_site()
    workspace.crawl(site.product("/", other.product("/"), site.product("/a")), same_site=True)
    assert (site.paths, other.log) == (["/", "/a"], [])
    workspace.crawl()
    assert other.paths == ["/"]


def test_same_site_takes_in_where_a_seed_redirects_but_no_other_redirect(new_site, workspace):
    old, new, other = new_site(), new_site(), new_site()
    home = new.product("/", new.product("/a"), new.redirect("/out", other.product("/")))
    workspace.crawl(old.redirect("/", home, 301), same_site=True)
    assert workspace.kept() == {home, new.url("/a")}
    assert other.log == []


def test_named_site_is_visited_with_its_subdomains(site, new_site, workspace):
    others = [new_site(name) for name in ("maker.test", "shop.maker.test", "notmaker.test")]
    seed = site.product("/", *(other.product("/") for other in others))
    workspace.crawl(seed, sites=["www.maker.test"], allow_networks=LOOPBACK)
    assert [other.paths for other in others] == [["/"], ["/"], []]


def test_include_and_exclude_choose_links_for_one_run(site, workspace):
    seed = site.product("/", "/cp/1", "/cp/old/2", "/news/3", "/产品/4")
    workspace.crawl(seed, include=["/cp/", "产品"], exclude=["/old/"])
    assert set(site.paths) == {"/", "/cp/1", "/%E4%BA%A7%E5%93%81/4"}
    workspace.crawl()
    assert set(site.paths[3:]) == {"/cp/old/2", "/news/3"}


def test_include_does_not_shut_out_the_sitemap_that_lists_the_pages(site, workspace):
    listed = [site.product("/cp/1"), site.product("/news/2")]
    site.robots(f"Sitemap: {site.serve('/sitemap.txt', ' '.join(listed))}")
    workspace.crawl(site.recipe("/"), include=["/cp/"])
    assert workspace.kept() == {listed[0]}


def test_page_budget_counts_this_runs_fetches_without_robots_txt(site, workspace):
    stats = workspace.crawl(site.catalogue(11), max_pages=5)
    assert len(site.paths) == stats.fetched == 5
    assert "--max-pages with 7 links queued" in stats.notes[0]
    workspace.crawl(site.url(), max_pages=5)
    assert len(site.paths) == len(set(site.paths)) == 10


def test_finished_crawl_fetches_nothing_and_says_so(site, workspace):
    workspace.crawl(site.catalogue(2))
    site.log.clear()
    assert "fetched already" in workspace.crawl(site.url()).notes[0]
    assert site.log == []


def test_depth_budget_can_be_raised_later(site, workspace):
    for depth in range(5):
        site.product(f"/{depth}", f"/{depth + 1}")
    workspace.crawl(site.url("/0"), max_depth=1)
    assert site.paths == ["/0", "/1"]
    workspace.crawl(max_depth=3)
    assert site.paths == ["/0", "/1", "/2", "/3"]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_depth_is_that_of_the_shortest_way_even_if_found_second(site, workspace, strategy):
    target = site.product("/target")
    short = site.product("/short", target)
    long = site.product("/long", site.product("/longer", target))
    workspace.crawl(site.product("/", long), max_depth=2, strategy=strategy)
    workspace.crawl(site.product("/second", short), max_depth=2, strategy=strategy)
    assert target in workspace.kept()


def test_time_budget_ends_a_crawl_that_is_waiting(site, workspace):
    stats = workspace.crawl(site.catalogue(3), delay=300, max_minutes=0.005)
    assert site.paths == []
    assert "--max-minutes" in stats.notes[0]


def test_host_budget_holds_for_each_host(site, new_site, workspace):
    other = new_site()
    stats = workspace.crawl([site.catalogue(9), other.catalogue(9)], max_pages_per_host=3)
    assert (len(site.paths), len(other.paths)) == (3, 3)
    assert "--max-pages-per-host" in stats.notes[0]


ONE_AT_A_TIME = {"delay": 0.001}


def test_breadth_first_finishes_each_level_before_the_next(site, workspace):
    deep = site.product("/a", (site.product("/a/1"), "数控车床"))
    seed = site.product("/", deep, site.recipe("/b", "/b/1"), site.recipe("/c"))
    workspace.crawl(seed, strategy="breadth-first", **ONE_AT_A_TIME)
    assert [path.count("/") for path in site.paths] == [1, 1, 1, 1, 2, 2]


def test_best_first_prefers_the_links_of_the_better_page(site, workspace):
    seeds = [site.recipe("/soup", ("/a", "数控车床")), site.product("/maker", ("/b", "排骨汤"))]
    workspace.crawl(seeds, strategy="best-first", **ONE_AT_A_TIME)
    assert site.paths[2:] == ["/b", "/a"]


def test_focused_prefers_the_link_whose_words_are_on_topic(site, workspace):
    row = '<li>数控车床和立式加工中心 <a href="/context">详情</a></li>'
    links = site.html(("/soup", "周末在家怎样炖萝卜排骨汤"), ("/anchor", "深沟球轴承"))
    workspace.crawl(site.serve("/", links.replace("</ul>", row + "</ul>")), **ONE_AT_A_TIME)
    assert site.paths[3] == "/soup"


def test_products_behind_five_thin_list_pages_are_found(site, workspace):
    for number in range(1, 5):
        site.page(f"/list_{number}.html", (f"list_{number + 1}.html", "下一页"), text="列表")
    site.page("/list_5.html", product := site.product("/item/1.html"), text="列表")
    workspace.crawl(site.url("/list_1.html"))
    assert workspace.kept() == {product}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_relative_link_that_answers_at_any_depth_is_given_up(site, workspace, strategy):
    site.otherwise = lambda request: request.reply(site.html(("cp/list/", "轴承产品")))
    workspace.crawl(site.url(), strategy=strategy, max_pages=100)
    assert 2 <= len(site.paths) <= 5


@pytest.mark.parametrize("text", ["本月没有活动", "本厂生产深沟球轴承，本月没有展会活动"])
def test_endless_calendar_is_given_up(site, workspace, text):
    def month(request):
        number = int(request.path.partition("=")[2])
        links = (f"?m={number - 1}", "上月"), (f"?m={number + 1}", "下月")
        request.reply(site.html(*links, text=text))

    site.otherwise = month
    workspace.crawl(site.url("/calendar?m=5000"), max_pages=200)
    assert 3 <= len(site.paths) <= 60


def test_exhausted_host_is_given_up_while_a_fruitful_one_is_finished(site, new_site, workspace):
    exhausted = new_site()
    recipes = [exhausted.recipe(f"/recipe/{number}.html") for number in range(400)]
    stats = workspace.crawl([exhausted.recipe("/", *recipes), site.catalogue(30)])
    assert len(workspace.kept()) == 31
    assert len(exhausted.paths) < 200
    assert "yield nothing more" in stats.notes[0]
