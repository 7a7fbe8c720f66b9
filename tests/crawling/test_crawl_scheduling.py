"""Under politeness, the budget goes to good links, and poor ones wait."""

import random
from types import SimpleNamespace

import pytest

from chuisou.crawler.frontier import cutoff, schedule
from chuisou.crawler.frontier.anchors import Role, role_of
from chuisou.crawler.frontier.cutoff import Cutoff
from chuisou.crawler.frontier.schedule import Schedule
from chuisou.settings import CrawlSettings

LOOPBACK = ["127.0.0.0/8"]
SUPPER = "周末的晚饭怎样做得又快又好吃"


def kitchen(site, size):
    return site.recipe("/", *((site.recipe(f"/r{n}.html"), f"{SUPPER}{n}") for n in range(size)))


def test_poor_hosts_do_not_spend_the_budget_while_a_good_one_rests(site, new_site, workspace):
    seeds = [site.catalogue(30), *(kitchen(new_site(), 40) for _ in range(4))]
    workspace.crawl(seeds, delay=0.03, max_pages=40)
    assert len(workspace.kept()) == 31


def test_poor_links_go_once_nothing_better_is_left(site, new_site, workspace):
    workspace.crawl([site.catalogue(5), kitchen(poor := new_site(), 10)], delay=0.02)
    assert len(poor.paths) == 11


def test_a_new_host_is_explored_while_a_good_one_is_busy(site, new_site, workspace):
    portal, maker = new_site(), new_site()
    portal.recipe("/out.html", (maker.catalogue(3), "无锡市太湖宏远实业有限责任公司"))
    seeds = [site.catalogue(60), portal.recipe("/", ("/out.html", "友情链接"))]
    workspace.crawl(seeds, delay=0.03, max_pages=40, allow_networks=LOOPBACK)
    assert len(maker.paths) == 4


def test_lists_are_told_apart_where_addresses_say_nothing(site, workspace):
    numbers = iter(random.Random(0).sample(range(1000), 1000))

    def address():
        return f"/show.asp?id={next(numbers)}"

    def section(make, headline):
        more = []
        for _ in range(4):
            items = [(make(address()), f"{headline}{n}") for n in range(8)]
            more = [(site.page(address(), *items, *more, text="资料"), "下一页")]
        return more[0][0], "资料"

    poor = [section(site.recipe, SUPPER) for _ in range(3)]
    good = section(site.product, "深沟球轴承的安装方法和润滑")
    home = site.page("/", *poor, good, text="首页")
    # With no delay, the next fetch would race with the reading of the last.
    workspace.crawl(home, max_pages=42, concurrency=1, delay=0.001)
    assert len(workspace.found("淬火")) == 32


@pytest.mark.parametrize(
    ("anchor", "role"),
    [
        ("聯絡我們", Role.CONTACTS),
        ("【友情连接】", Role.OTHER_SITES),
        ("Next »", Role.NEXT_PAGE),
        ("6204", Role.LABEL),
        ("友情链接交换请联系本站的管理员", Role.HEADLINE),
    ],
)
def test_the_role_of_an_anchor(anchor, role):
    assert role_of(anchor) is role


@pytest.fixture
def simulate(monkeypatch):
    """A schedule on a clock of its own. Gives each host's times of request."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(cutoff, "time", clock)
    monkeypatch.setattr(schedule, "time", clock)

    def run(scores, *, latency, budget, delays=(), **settings):
        settings = CrawlSettings(**settings)
        plan = Schedule(settings.delay, lambda _: True, Cutoff(settings, budget, 0))
        times, answers = {name: [] for name in scores}, []
        for name, score in scores.items():
            plan[name].queues[""].best, plan[name].delay = score, dict(delays).get(name, 1)
            plan.offer(plan[name])
        while budget:
            if answers and answers[0][0] <= clock.now:
                plan.note_response(host := answers.pop(0)[1])
            elif host := plan.pop():
                plan.note_request(host, is_new_link=True)
                times[host.name].append(clock.now)
                answers.append((clock.now + latency, host))
                budget -= 1
            else:
                wait = plan.seconds_to_next()
                due = [clock.now + wait + 1e-6] if wait is not None else []
                clock.now = min(due + [at for at, _ in answers[:1]])
                continue
            plan.offer(host)
        return times

    return run


HOSTS = {"best": 0.9, "good": 0.5} | {f"new{n}": 0.2 for n in range(50)} | {"poor": 0.02}


@pytest.mark.parametrize("latency", [0.001, 0.1, 3, 8])
def test_the_shares_hold_on_any_network(simulate, latency):
    times = simulate(HOSTS, latency=latency, budget=1000)
    explored = sum(len(times[name]) for name in HOSTS if name.startswith("new"))
    assert 100 < explored < 350
    assert not times["poor"]
    for name in ("best", "good"):  # Never idle.
        assert times[name][-1] == pytest.approx((len(times[name]) - 1) * (1 + latency), rel=0.01)


def test_a_good_host_with_a_long_delay_holds_up_no_other(simulate):
    times = simulate({"best": 0.9, "poor": 0.02}, latency=0.1, budget=50, delays={"best": 300})
    assert times["poor"][-1] < 60


def test_a_time_limit_lets_poor_links_have_what_good_ones_cannot_spend(simulate):
    scores = {"best": 0.9} | {f"poor{n}": 0.02 for n in range(9)}
    times = simulate(scores, latency=0.1, budget=300, max_minutes=1)
    assert max(each[-1] for each in times.values() if each) == pytest.approx(60, abs=2)
