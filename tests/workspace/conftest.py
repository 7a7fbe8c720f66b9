import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from chuisou import Workspace, cli

LATHE = (
    "本厂生产卧式数控车床，床身导轨经过淬火和精密磨削，主轴采用高精度轴承。"
    "机床配四工位电动刀架和液压卡盘，适合加工轴类零件和盘类零件，也可以车削螺纹。"
)
TEXTS = SimpleNamespace(
    lathe=LATHE,
    reprint=LATHE + "欢迎转载。",
    bearing="不锈钢深沟球轴承耐腐蚀，两侧带密封圈，保持架冲压成形，用于水泵、电机和减速机。",
    recipe="五花肉切块焯水，加冰糖炒出糖色，倒入黄酒和酱油，小火慢炖一个小时，出锅前撒葱花。",
)


@pytest.fixture
def texts():
    return TEXTS


@pytest.fixture
def workspace(tmp_path):
    """The one that `run` uses. It is not on disk until something is added."""
    with Workspace(tmp_path / "chuisou-workspace", create=True) as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def jsonl(write):
    def write_records(*records, name="pages.jsonl", **texts):
        rows = [*records, *({"id": key, "text": text} for key, text in texts.items())]
        return write(name, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))

    return write_records


@pytest.fixture
def stocked(workspace, jsonl):
    """Two kept pages, a duplicate and an off-topic one."""
    workspace.add(jsonl(name="stock.jsonl", **vars(TEXTS)))
    return workspace


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in this process, which is many times quicker than starting one."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, status=0):
        done = CliRunner().invoke(cli.chuisou, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run_command


@pytest.fixture
def found(workspace):
    return lambda query: sorted(hit.url for hit in workspace.search(query, 10**6, exact=True).hits)


@pytest.fixture
def verdicts(workspace):
    from chuisou.store import Status

    return lambda: {page.url: page.verdict.status for page in workspace.pages(Status)}
