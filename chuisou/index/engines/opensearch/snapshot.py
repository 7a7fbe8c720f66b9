"""Searching one OpenSearch index.

Each answer is of one commit, but two answers may be of different ones: holding a point in time
for every search would add two requests to each.
"""

import re
from contextlib import suppress

import msgspec
from xxhash import xxh3_64_hexdigest

from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.index.engine import Condition, Match, Matches, Order, Ranking
from chuisou.index.engines.opensearch.queries import ranked
from chuisou.index.engines.opensearch.server import Json, Server
from chuisou.messages import Message

RESULT_WINDOW = 10_000

_SITES_AT_ONCE = 10_000
_PAGES_SAMPLED_FOR_WORDS = 1_000
_KEEP_ALIVE = "1m"
_OPTIONS = (
    "search_type=dfs_query_then_fetch"  # Every shard scores by the whole index's statistics.
    "&allow_partial_search_results=false&timeout=25s"
    "&filter_path=timed_out,_shards,hits.total,hits.hits.sort,aggregations"
)


class OpenSearchSnapshot:
    """A `Snapshot` whose every call is a request to the server."""

    def __init__(self, server: Server, index: str) -> None:
        self._server = server
        self._index = index

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        if not limit:
            return Matches(self.count(condition), [])
        request = {
            "query": ranked(condition, ranking if order == "relevance" else {}),
            "sort": [{"_score" if order == "relevance" else order: "desc"}, {"key": "asc"}],
            "stored_fields": "_none_",
            "track_total_hits": True,
        }
        if limit > RESULT_WINDOW and self.count(condition) > RESULT_WINDOW:
            return self._beyond_the_window(request, limit)
        return _matches(self._search(request | {"size": min(limit, RESULT_WINDOW)}))

    def count(self, condition: Condition) -> int:
        request = {"query": ranked(condition, {}), "size": 0, "track_total_hits": True}
        return _matches(self._search(request)).total

    def count_by_site(self, condition: Condition) -> dict[str, int]:
        counts: dict[str, int] = {}
        sites: Json = {"size": _SITES_AT_ONCE, "sources": [{"site": {"terms": {"field": "site"}}}]}
        request = {"query": ranked(condition, {}), "size": 0, "aggs": {"by": {"composite": sites}}}
        while True:
            found = self._search(request)["aggregations"]["by"]
            counts |= {bucket["key"]["site"]: bucket["doc_count"] for bucket in found["buckets"]}
            if len(found["buckets"]) < _SITES_AT_ONCE:
                return counts
            sites["after"] = found["after_key"]

    def words(self, prefix: str, limit: int) -> list[str]:
        """OpenSearch cannot list an index's terms, so they are counted in a sample of pages."""
        if not limit:
            return []
        commonest = {
            "field": "vocabulary",
            "include": re.sub(r"\W", r"\\\g<0>", prefix) + ".*",
            "size": min(limit, RESULT_WINDOW),
            "execution_hint": "map",  # The default numbers all words anew after each commit.
        }
        request = {
            "query": {"prefix": {"words": prefix}},
            "size": 0,
            "terminate_after": _PAGES_SAMPLED_FOR_WORDS,
            "aggs": {"by": {"terms": commonest}},
        }
        return [bucket["key"] for bucket in self._search(request)["aggregations"]["by"]["buckets"]]

    def _beyond_the_window(self, request: Json, limit: int) -> Matches:
        """At one point in time, since a commit between two pages would change every score."""
        options = f"keep_alive={_KEEP_ALIVE}&allow_partial_pit_creation=false&{_replicas(request)}"
        point = self._server.ask("POST", f"/{self._index}/_search/point_in_time?{options}")
        request = request | {"pit": {"id": point["pit_id"], "keep_alive": _KEEP_ALIVE}}
        best: list[Match] = []
        try:
            while True:
                size = min(limit - len(best), RESULT_WINDOW)
                total, more = _matches(self._search(request | {"size": size}))
                best += more
                if not more or len(best) >= min(limit, total):
                    return Matches(total, best)
                request["search_after"] = [more[-1].value, more[-1].key]
        finally:
            with suppress(WorkspaceError):  # It also runs out by itself.
                self._server.ask("DELETE", "/_search/point_in_time", {"pit_id": [point["pit_id"]]})

    def _search(self, request: Json) -> Json:
        if "pit" in request:
            path = f"/_search?{_OPTIONS}"
        else:
            path = f"/{self._index}/_search?{_OPTIONS}&{_replicas(request)}"
        answer = self._server.ask("POST", path, request)
        shards = answer["_shards"]
        if answer["timed_out"] or shards["successful"] < shards["total"]:
            cause = (
                Message("opensearch_ran_out_of_time")
                if answer["timed_out"]
                else Message("opensearch_shards_failed")
            )
            raise UnavailableError(
                Message("opensearch_did_not_finish", server=self._server.name, cause=cause)
            )
        return answer


def _replicas(request: Json) -> str:
    """Replicas score a little differently, so all pages of one query go to the same ones."""
    return f"preference={xxh3_64_hexdigest(msgspec.json.encode(request['query']))}"


def _matches(answer: Json) -> Matches:
    rows = (hit["sort"] for hit in answer["hits"].get("hits", ()))
    return Matches(answer["hits"]["total"]["value"], [Match(key, value) for value, key in rows])
