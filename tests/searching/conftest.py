import json
from contextlib import ExitStack

import pytest

from chuisou import Workspace


@pytest.fixture(scope="module", params=["whoosh", "tantivy", "opensearch"])
def engine(request):
    """The settings that choose it."""
    if request.param == "opensearch":
        return {"engine": "opensearch", "opensearch": request.getfixturevalue("opensearch").url}
    return {"engine": request.param}


@pytest.fixture(scope="module")
def examples(engine):
    """Scales a number of random examples down for an engine that is asked over HTTP."""
    return lambda count: range(max(count // 5, 1) if "opensearch" in engine else count)


@pytest.fixture(scope="module")
def indexed(engine, tmp_path_factory):
    """Makes a workspace that keeps all of these texts, each named by itself unless in a dict."""
    with ExitStack() as stack:

        def index(texts, workspace=None, **settings):
            folder = tmp_path_factory.mktemp("pages")
            named = texts if isinstance(texts, dict) else {text: text for text in texts}
            lines = (
                json.dumps({"id": name, **(page if isinstance(page, dict) else {"text": page})})
                for name, page in named.items()
            )
            (folder / "pages.jsonl").write_text("\n".join(lines), encoding="ascii")
            workspace = workspace or stack.enter_context(Workspace(folder / "w", create=True))
            workspace.add(folder / "pages.jsonl", threshold=0, dedup=False, **engine | settings)
            return workspace

        yield index
