"""What a site repeats is no page's own text, yet can still be found."""

import io
import random

import pytest

from chuisou import Workspace
from chuisou.extract import Response
from chuisou.extract.formats.warc import write_warc

PARTS = "卷扬机 减速机 离心泵 球阀 联轴器 油缸".split()
BAR = "<div>热门搜索：挖掘机 装载机</div>"
SHARED = "<table><tr><td>材质<td>球墨铸铁<tr><td>电压<td>380V</table><dl><dt>防护<dd>户外型</dl>"


def site(host, slogan, bar=""):
    def page(title, body):
        head = f"<title>{title}_{slogan[:2]}机械_起重设备,传动件,泵阀</title>"
        return f"{head}{bar}<div>{body}</div><div>{slogan}，欢迎新老客户来厂参观指导。</div>"

    pages = {"/": page("首页", "<h1>公司简介</h1><p>本厂制造卷扬机、减速机和泵阀。</p>")}
    for n, part in enumerate(PARTS):
        name = f"{host[0].upper()}{n}00{part}"
        pages[f"/p{n}.html"] = page(name, f"<h1>{name}</h1><p>{name}经过精密加工。</p>{SHARED}")
    headers = {"content-type": ["text/html; charset=utf-8"]}
    return [Response(f"http://{host}{p}", 1, 200, headers, b.encode()) for p, b in pages.items()]


@pytest.fixture
def warc(write):
    def write_responses(responses, name="a.warc"):
        write_warc(file := io.BytesIO(), [(each, False, False) for each in responses], gzip=False)
        return write(name, file.getvalue())

    return write_responses


def test_the_template_is_found_on_one_page_and_shared_specifications_on_all(workspace, warc, found):
    workspace.add(warc(site("a.cn", "宏远诚信为本")))
    assert found("诚信为本") == ["http://a.cn/"]
    assert len(found("球墨铸铁")) == len(found("防护 户外型")) == len(PARTS)
    assert workspace.search("A100").hits[0].title == "A100减速机"


def with_line(responses, line, pages):
    added = f"<p>{line}</p><table>".encode()
    return [
        each._replace(body=each.body.replace(b"<table>", added)) if at in pages else each
        for at, each in enumerate(responses)
    ]


@pytest.mark.parametrize("hosts", [["a.cn"], ["a.cn", "b.cn"]])
def test_a_sentence_about_a_series_is_found_on_each_of_its_pages(workspace, warc, found, hosts):
    line = "本系列可选隔爆型，适用于煤矿井下。"
    for host, slogan in zip(hosts, ["宏远诚信为本", "东升质量第一"], strict=False):
        workspace.add(warc(with_line(site(host, slogan), line, range(1, 5))))
    assert found("煤矿井下") == [f"http://{host}/p{n}.html" for host in hosts for n in range(4)]


def test_a_sentence_in_two_sites_templates_is_found_once_on_each(workspace, warc, found):
    line = "全部产品均可按船用标准制造。"
    for host, slogan in [("a.cn", "宏远诚信为本"), ("b.cn", "东升质量第一")]:
        workspace.add(warc(with_line(site(host, slogan), line, range(7))))
    assert found("船用标准") == ["http://a.cn/p0.html", "http://b.cn/p0.html"]


def test_a_bar_that_several_sites_have_is_none_of_theirs(workspace, warc, found):
    workspace.add(warc(site("a.cn", "宏远诚信为本", BAR)))
    assert found("装载机") == ["http://a.cn/"]
    workspace.add(warc(site("b.cn", "东升质量第一", BAR), "b.warc"))
    assert workspace.suppliers("装载机").total == 0
    workspace.remove("b.cn")
    assert found("装载机") == ["http://a.cn/"]


def test_neither_texts_nor_verdicts_depend_on_the_order_of_pages(tmp_path, warc):
    responses, results = site("a.cn", "宏远诚信为本", BAR) + site("b.cn", "东升质量第一", BAR), []
    for seed in range(3):
        random.Random(seed).shuffle(responses)
        with Workspace(tmp_path / str(seed), create=True) as workspace:
            for part in (responses[:5], responses[5:]):
                workspace.add(warc(part))
            results.append({p.url: (p.verdict, p.heading, p.text) for p in workspace.pages()})
    assert len(results[0]) == len(responses)
    assert results[0] == results[1] == results[2]


def test_removing_the_page_that_held_the_template_moves_it(workspace, warc, found):
    workspace.add(warc(site("a.cn", "宏远诚信为本")))
    workspace.remove("http://a.cn/")
    assert found("诚信为本") == ["http://a.cn/p0.html"]


def test_text_that_looks_like_a_footer_is_the_pages_own_if_no_other_has_it(workspace, warc, found):
    first, *rest = responses = site("a.cn", "宏远诚信为本")
    prose = "<div><h1>公司简介</h1><p>" + "本厂制造卷扬机，远销各地。" * 9 + "</p></div>"
    body = f"<title>公司简介</title>{prose}<div class=bottom>另售二手钢丝绳</div>"
    workspace.add(warc([first._replace(body=body.encode())]))
    assert found("钢丝绳") == []
    workspace.add(warc(rest))
    assert found("钢丝绳") == [responses[0].url]


def test_an_interrupted_run_still_takes_the_template_out(workspace, warc, found, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("chuisou.store.Pages.forget_failures", interrupt)
    with pytest.raises(KeyboardInterrupt):
        workspace.add(warc(site("a.cn", "宏远诚信为本")))
    assert found("诚信为本") == ["http://a.cn/"]
