"""A site that the user has chosen is crawled through, though none of it is on the topic."""


def test_all_its_links_are_followed(site, workspace):
    links = [(site.recipe(f"/r/{n}.html"), "周末在家炖一锅萝卜排骨汤") for n in range(80)]
    workspace.crawl(site.recipe("/", *links), keep_sites=[site.host], dedup=False)
    assert len(workspace.kept()) == 81


def test_its_links_come_before_those_of_other_sites(site, new_site, workspace):
    other, chosen = new_site(), new_site()
    links = [each.recipe(f"/{n}.html") for each in (other, chosen) for n in range(20)]
    home = site.recipe("/", *links)
    workspace.crawl(home, keep_sites=[chosen.host], dedup=False, max_pages=3, concurrency=1)
    first = min([*other.requests("/robots.txt"), *chosen.log], key=lambda request: request.at)
    assert first in chosen.log
    assert chosen.paths


def test_a_chain_of_copies_on_it_still_ends(site, workspace):
    for number in range(40):
        site.recipe(f"/{number}.html", f"/{number + 1}.html")
    workspace.crawl(site.url("/0.html"), keep_sites=[site.host])
    assert len(site.paths) < 20


def test_a_site_that_was_given_up_is_taken_up_once_it_is_kept(site, workspace):
    workspace.crawl(site.recipe("/", *(site.recipe(f"/r/{n}.html") for n in range(80))))
    assert len(site.paths) < 70
    workspace.reindex(keep_sites=[site.host], dedup=False)
    workspace.crawl()
    assert len(site.paths) == 81
