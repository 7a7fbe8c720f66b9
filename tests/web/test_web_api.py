import csv
import io
import json

import pytest
from showroom import BEARINGS, LATHE, MAKERS, ORIGINAL, RECIPE, REPRINT

from chuisou import Workspace
from chuisou.web.lookups import explained
from chuisou.web.refusals import RefusalError


def without_spans(hits):
    return [{k: v for k, v in hit.items() if not k.endswith("_highlights")} for hit in hits]


def test_json_is_the_command_lines_with_highlights(server, chuisou):
    options = "--limit", 4, "--page", 2, "--sort", "topic", "--count-sites", "--format", "json"
    printed = json.loads(chuisou("search", "轴承", *options, "-w", server.folder).stdout)
    served = server.json("/api/search", q="轴承", limit=4, page=2, sort="topic", count_sites=1)
    assert len(served["hits"]) == 4
    assert served | {"hits": without_spans(served["hits"])} == printed


def test_csv_is_the_command_lines_and_computes_nothing(server, chuisou):
    printed = chuisou("search", "法兰", "--format", "csv", "-w", server.folder).stdout
    answer = server.get("/api/search.csv", q="法兰")
    assert answer.text == printed
    assert answer.headers["content-disposition"].endswith("search-%E6%B3%95%E5%85%B0.csv")
    assert next(csv.DictReader(io.StringIO(answer.text)))["snippet"].startswith("'=1+1")


@pytest.mark.parametrize("sort", ["date", "topic"])
def test_the_score_is_the_relevance_in_any_order(server, sort):
    def scores(**asked):
        found = server.json("/api/search", q="回转支承 OR 欢迎转载", limit=99, **asked)["hits"]
        return {hit["url"]: hit["score"] for hit in found}

    assert {REPRINT, "https://qingyan.example/"} < scores().keys()
    assert scores(sort=sort) == pytest.approx(scores())


def test_highlights_count_code_points(server):
    (hit,) = server.json("/api/search", q="数控铣床", exact="true")["hits"]
    assert hit["snippet"].startswith("𠮷")
    assert [hit["snippet"][a:b] for a, b in hit["snippet_highlights"]] == ["数控铣床"]


def test_sites_narrow_a_search_and_the_empty_one_means_files(server):
    def sites(**parameters):
        found = server.json("/api/search", q="轴承", exact=1, limit=200, **parameters)
        return [hit["site"] for hit in found["hits"]]

    assert sites(site="b.example") == ["b.example"] * (BEARINGS // 2)
    assert sites(site="") == [""]
    assert sorted(sites(one_per_site=1)) == sorted({*sites(), "portal.example"})  # A copy's.


@pytest.mark.parametrize("view", ["pages", "suppliers", "products"])
def test_a_fruitless_search_names_the_dropped_pages_that_match(server, view):
    route = f"/api/{view.replace('pages', 'search')}"
    assert server.json(route, q="五花肉")["dropped"]["pages"][0]["url"] == RECIPE
    assert ">红烧肉</a>" in server.get("/", q="五花肉", view=view).text


def test_suppliers_come_with_the_source_of_each_detail(server):
    found = server.json("/api/suppliers", q="回转支承")["suppliers"]
    assert {each["site"]: each["contacts"]["phone"] for each in found} == {
        host: {"value": phone, "source": f"https://{host}/"}
        for host, (_, phone, _) in MAKERS.items()
    }
    assert "0574-86512307" in server.get("/api/suppliers.csv", q="回转支承").text
    assert "sales@hengyue" in server.get("/", q="回转支承", view="suppliers").text


def test_a_page_has_its_text_copies_and_similar_pages(server):
    page = server.json("/api/page", url=ORIGINAL)
    assert (page["text"], page["copies"]) == (LATHE, [REPRINT])
    assert "note-1" in [hit["url"] for hit in page["similar"]]
    assert server.json("/api/page", url=REPRINT)["duplicate_of"] == ORIGINAL


def test_explain_takes_an_address_as_people_paste_it(server):
    for typed in (RECIPE, f" {RECIPE}#top ", RECIPE.removeprefix("https://")):
        found = server.json("/api/explain", url=typed)
        assert (found["url"], found["page"]["status"]) == (RECIPE, "off-topic")
    assert found["cosine"] < found["threshold"]


def test_explain_does_not_look_in_the_servers_working_folder(tmp_path):
    (tmp_path / "lathe.txt").write_text(LATHE, encoding="utf-8")
    with Workspace(tmp_path / "own", create=True) as workspace:
        workspace.add(tmp_path / "lathe.txt")
        stored = workspace.explain(str(tmp_path / "lathe.txt")).url
        assert explained(workspace, stored).url == stored
        with pytest.raises(RefusalError):
            explained(workspace, str(tmp_path / "lathe.txt"))


def test_the_crawls_figures_add_up(server):
    crawl = server.json("/api/crawl")
    assert crawl["fetched"] == sum(crawl["counts"].values())
    assert crawl["fetched"] == sum(bucket["pages"] for bucket in crawl["harvest"])
    below = [each for each in crawl["histogram"] if each["least_cosine"] < crawl["threshold"]]
    assert sum(each["pages"] for each in below) == crawl["counts"]["off-topic"] == 1
    assert [page["url"] for page in crawl["just_below"]] == [RECIPE]
    assert ("failed", "bad record") in [(row["status"], row["reason"]) for row in crawl["reasons"]]
