"""The OpenAPI document says what everything is, and real answers keep to it."""

import json
import subprocess
import sys

import pytest
from showroom import ORIGINAL, REPRINT, serving, write_records

from chuisou import Workspace

TYPES = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
REMARKS = {"title", "description", "default", "format"}


@pytest.fixture(scope="module")
def document(server):
    return server.json("/openapi.json")


class Validator:
    """As much of JSON Schema as the document uses. Any other keyword is an error."""

    def __init__(self, document):
        self.schemas, self.met = document["components"]["schemas"], set()

    def fits(self, value, schema):
        rules = (it for it in schema.items() if it[0] not in REMARKS)
        if "type" in schema and type(value) not in TYPES[schema["type"]]:
            return False
        return all(self._obeys(value, keyword, rule, schema) for keyword, rule in rules)

    def _obeys(self, value, keyword, rule, schema):
        match keyword:
            case "type":
                return True
            case "$ref":
                name = rule.rpartition("/")[2]
                if fits := self.fits(value, self.schemas[name]):
                    self.met.add(name)
                return fits
            case "anyOf":
                return any(self.fits(value, each) for each in rule)
            case "enum":
                return value in rule
            case "required":
                return value.keys() >= set(rule)
            case "properties":
                return all(self.fits(value[name], rule[name]) for name in rule if name in value)
            case "additionalProperties":
                others = value.keys() - schema.get("properties", {}).keys()
                return all(rule and self.fits(value[name], rule) for name in others)
            case "propertyNames" | "items":
                return all(self.fits(each, rule) for each in value)
            case "prefixItems":
                return all(map(self.fits, value, rule))
            case "minItems" | "maxItems":
                return len(value) >= rule if keyword == "minItems" else len(value) <= rule
        raise NotImplementedError(keyword)


def test_every_route_parameter_and_field_has_a_description(document):
    parts = {}
    for path, methods in document["paths"].items():
        parts[path] = methods["get"]
        parts |= {f"{path}?{it['name']}": it for it in methods["get"]["parameters"]}
    for name, schema in document["components"]["schemas"].items():
        parts[name] = schema
        parts |= {f"{name}.{field}": it for field, it in schema.get("properties", {}).items()}
    assert {"Hit.score", "LineChange.before", "/api/search?limit"} < parts.keys()
    assert [name for name, part in parts.items() if not part.get("description")] == []


@pytest.fixture
def changed(tmp_path):
    with Workspace(tmp_path / "changed", create=True) as workspace:
        for price in (900, 950):
            text = f"螺杆式空压机，质保{price}天。\n型号：LG-7\n功率：22kW\n价格：{price}元"
            workspace.add(write_records(tmp_path / "a.jsonl", [{"id": "LG-7", "text": text}]))
    with serving(tmp_path / "changed") as running:
        yield running


def test_real_answers_of_every_route_fit_the_document(document, server, shop, demo, changed):
    ids = ",".join(str(it["id"]) for it in shop.json("/api/products", limit=30)["products"][::2])
    crawled = demo.json("/api/search", q="6204-2RS")["hits"][0]["url"]
    conditions = {"q": "哪里有空压机 功率≥8kW 压力大于很多"}
    questions = {
        "search": [(shop, conditions | {"count_sites": 1}), (server, {"q": "五花肉"})],
        "suppliers": [(server, {"q": "回转支承"}), (demo, {"q": "轴承"})],
        "products": [(shop, conditions | {"filters": 1}), (shop, {"sort": "beauty"})],
        "compare": [(shop, {"ids": ids})],
        "changes": [(changed, {}), (demo, {"since": "7d"})],
        "complete": [(server, {"q": "数控"})],
        "page": [(server, {"url": ORIGINAL}), (server, {"url": REPRINT})],
        "explain": [(demo, {"url": crawled}), (server, {"url": "broken"})],
        "crawl": [(demo, {})],
    }
    validator = Validator(document)
    for path, methods in document["paths"].items():
        route, _, suffix = path.removeprefix("/api/").partition(".")
        for at, (client, asked) in enumerate(questions[route][: 1 if suffix else None]):
            answer, responses = client.get(path, **asked), methods["get"]["responses"]
            assert at or answer.status == 200, path
            media = responses.get(str(answer.status), responses["4XX"])["content"]
            content = media[answer.headers.get_content_type()]
            assert suffix or validator.fits(json.loads(answer.text), content["schema"]), path
    assert validator.met == validator.schemas.keys()


def test_an_answer_that_strays_from_the_document_is_noticed(document, server):
    answer, fits = server.json("/api/search", q="轴承"), Validator(document).fits
    schema, hit = {"$ref": "Results"}, answer["hits"][0]
    assert fits(answer, schema)
    lacking = {name: value for name, value in hit.items() if name != "url"}
    for wrong in (lacking, hit | {"more": 1}, hit | {"page": "1"}, hit | {"match": "some"}):
        assert not fits(answer | {"hits": [wrong]}, schema)


def test_results_and_answers_need_no_web_framework():
    code = (
        "import sys, chuisou.web.answers, chuisou.search.changes.results;"
        "print(*{'pydantic', 'fastapi', 'starlette'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
