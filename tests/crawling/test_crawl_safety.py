"""Private addresses, certificates, and limits on size and time."""

import gzip
import time

import pytest

from chuisou.crawler.fetch import addresses
from chuisou.crawler.fetch.addresses import AddressPolicy, PrivateAddressError
from chuisou.extract import LARGEST_PAGE


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 "
    "255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 "
    "64:ff9b::a00:1 2002:a00:1::".split(),
)
def test_policy_refuses_every_kind_of_private_address(address):
    with pytest.raises(PrivateAddressError, match="--allow-network"):
        AddressPolicy([]).check(address)


@pytest.mark.parametrize("address", ["1.2.3.4", "2400::1", "64:ff9b::102:304", "::ffff:10.1.0.9"])
def test_policy_admits_public_addresses_and_only_the_allowed_range(address):
    policy = AddressPolicy(["10.1.0.0/16"])
    policy.check(address)
    with pytest.raises(PrivateAddressError):
        policy.check("10.2.0.1")


def test_public_seed_cannot_turn_private(new_site, workspace, monkeypatch):
    """Loopback stands in for a public address, until the home page has been asked for."""
    site, inside = new_site("maker.test"), new_site("maker.test")
    monkeypatch.setattr(addresses, "_is_public", lambda _: not site.paths)
    workspace.crawl(site.product("/", hidden := inside.product("/")))
    assert (workspace.outcome(hidden), inside.connections) == (("failed", "private address"), 0)


@pytest.mark.parametrize("name", ["intranet.test", "127.0.0.1", "2130706433", "0x7f.1"])
@pytest.mark.parametrize("way", ["link", "redirect", "robots.txt", "sitemap"])
def test_private_address_is_refused_before_connecting(new_site, workspace, name, way):
    public, private = new_site("maker.test"), new_site(name)
    target = private.product("/")
    public.product("/", *[target] * (way == "link"))
    if way == "sitemap":
        public.robots(f"Sitemap: {target}")
    elif way != "link":
        public.redirect("/" if way == "redirect" else "/robots.txt", target)
    (verdict,) = workspace.crawl(public.url()).failures.values()
    assert private.connections == 0
    assert verdict.reason == "private address"
    assert "--allow-network" in verdict.detail


@pytest.mark.parametrize("way", ["link", "redirect"])
def test_only_a_private_seeds_own_pages_lead_to_its_other_ports(new_site, workspace, way):
    seed, shop, admin = (new_site("intranet.test") for _ in range(3))
    outsider, target = new_site("maker.test"), admin.product("/")
    outside = outsider.product("/", target) if way == "link" else outsider.redirect("/", target)
    workspace.crawl(seed.product("/", shop.product("/")), max_pages=1)
    workspace.crawl(outside)
    assert workspace.outcome(shop.url())[0] == "kept"
    assert (workspace.outcome(target), admin.connections) == (("failed", "private address"), 0)


def test_where_a_seed_redirects_to_stays_refused_until_allowed(new_site, workspace):
    public, private = new_site("maker.test"), new_site("intranet.test")
    workspace.crawl(public.redirect("/", private.product("/")))
    workspace.crawl(allow_networks=["10.0.0.0/8"])
    assert private.connections == 0
    workspace.crawl(allow_networks=["127.0.0.0/8"])
    assert workspace.kept() == {private.url()}


def test_redirect_to_a_file_is_refused(site, workspace, tmp_path):
    (secret := tmp_path / "secret.html").write_text(site.html(), encoding="utf-8")
    stats = workspace.crawl(url := site.redirect("/", secret.as_uri()))
    assert workspace.outcome(url) == ("failed", "bad redirect")
    assert stats.statuses.total() == 1


def test_unknown_certificate_is_refused_unless_its_host_is_excused(new_site, workspace):
    excused, other = (new_site(name, certified_as=name) for name in ("a.test", "b.test"))
    stats = workspace.crawl([excused.product("/"), other.product("/")])
    assert excused.log == []
    assert stats.failures[excused.url()].reason == "bad certificate"
    assert "--insecure-host" in stats.failures[excused.url()].detail
    workspace.crawl(insecure_hosts=["a.test"])
    assert workspace.kept() == {excused.url()}
    assert other.log == []


@pytest.mark.usefixtures("trusted_authority")
def test_certificate_must_name_its_host(new_site, workspace):
    right, wrong = (new_site(name, certified_as="a.test") for name in ("a.test", "b.test"))
    workspace.crawl([right.product("/"), wrong.product("/")])
    assert workspace.kept() == {right.url()}
    assert workspace.outcome(wrong.url()) == ("failed", "bad certificate")


def test_oversized_answers_are_refused_however_they_come(site, workspace):
    def endless(request):
        request.reply(Content_Length=None)
        while True:
            request.wfile.write(b" " * 2**20)

    bomb = gzip.compress(b" " * 4 * LARGEST_PAGE, 1)
    site.routes["/endless"] = endless
    urls = [
        site.url("/endless"),
        site.serve("/declared", Content_Length=LARGEST_PAGE + 1),
        site.serve("/bomb", bomb, Content_Encoding="gzip"),
        site.serve("/sitemap.xml.gz", bomb, Content_Type="application/gzip"),
    ]
    workspace.crawl([*urls, product := site.product("/")])
    assert [workspace.outcome(url) for url in urls] == [("failed", "too large")] * 4
    assert workspace.kept() == {product}


def test_dripping_answer_meets_the_time_limit(site, workspace):
    def drip(request):
        request.reply(Content_Length=10_000)
        for _ in range(10_000):
            request.wfile.write(b" ")
            time.sleep(0.05)

    site.routes["/"] = drip
    workspace.crawl(site.url(), timeout=1)
    assert site.paths == ["/"]
    assert workspace.outcome(site.url()) == ("failed", "timed out")


def test_bottomless_markup_is_refused(site, workspace):
    workspace.crawl(url := site.serve("/", "<div>" * 50_000))
    assert workspace.outcome(url) == ("failed", "too deeply nested")
