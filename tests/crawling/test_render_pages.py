"""What a browser makes of pages, and what becomes of the result."""

import io

import pytest
from conftest import Crawled
from scripted import PROSE, data, needs_browser, rendered, script, shell, table

from chuisou.crawler.rendering import visit

pytestmark = needs_browser

ROUTER = """
async function draw() {
  const [, model] = location.hash.split('/p/');
  app.innerHTML = '<a href="#/">首页</a> <a href="#/p/RV30">RV30</a> <a href="#!/p/蜗轮">蜗轮</a>';
  if (!model) return show(prose);
  const answer = await fetch('/api/' + model);
  if (answer.ok) show(`<h1>${decodeURI(model)} 减速机</h1>` + prose + await answer.json());
}
addEventListener('hashchange', draw); draw();
"""


@pytest.fixture
def app(site):
    """A site with two routes, whose shell never changes."""
    data(site, "/api/RV30", table("RV30", 0.37))
    data(site, "/api/%E8%9C%97%E8%BD%AE", table("WP60", 1.5))
    page = shell("", f'<script defer src="{script(site, "/app.js", ROUTER)}"></script>')

    def answer(request):
        is_known = request.headers["If-None-Match"]
        request.reply("" if is_known else page, 304 if is_known else 200, ETag='"1"')

    site.routes["/"] = answer
    return site


def test_routes_are_pages_everywhere(app, workspace, tmp_path, monkeypatch):
    first, second = app.url("/#/p/RV30"), app.url("/#!/p/%E8%9C%97%E8%BD%AE")
    app.robots("User-agent: *", "Disallow: /*/p/")  # The server is never asked for a route.
    assert rendered(workspace.crawl(app.url("/#/"))) == 3
    assert len(app.requests("/app.js")) == 1
    products = {(each.url, each.model) for each in workspace.all_products()}
    assert products == {(first, "RV30A"), (first, "RV30B"), (second, "WP60A"), (second, "WP60B")}
    assert workspace.found(f"WP60A site:{app.host}") == [second]
    assert workspace.explain(app.url("/#!/p/蜗轮")).url == second

    monkeypatch.delattr(visit, "Visitor")
    workspace.reindex(reread=True)
    assert workspace.found("RV30A") == [first]
    workspace.export_warc(archive := io.BytesIO())
    (tmp_path / "all.warc").write_bytes(archive.getvalue())
    with Crawled(tmp_path / "other", create=True) as other:
        other.add(tmp_path / "all.warc")
        assert other.found("WP60A") == [second]

    with pytest.raises(Exception, match="p/none"):
        workspace.remove(app.url("/#/p/none"))
    workspace.remove(first)
    assert workspace.kept() == {app.url(), second}


def test_refresh_renders_again_and_never_loses_the_text(app, workspace):
    url = app.url("/#/p/RV30")
    workspace.crawl(url, max_pages=1)
    data(app, "/api/RV30", table("RV30", 0.55))

    stats = workspace.refresh(render="never")
    assert "0.37" in workspace.page(url).body.text
    assert (stats.sites_down, stats.failed, stats.unchanged) == ([], 0, 0)
    assert any(note.startswith("1 page needs JavaScript") for note in stats.notes)

    workspace.refresh()
    assert "0.55" in workspace.page(url).body.text

    app.serve("/api/RV30", "", 503)
    stats = workspace.refresh()
    assert "0.55" in workspace.page(url).body.text
    assert "/api/RV30: HTTP 503" in stats.failures[url].detail


def test_pages_that_lacked_a_browser_are_taken_up_once(site, workspace):
    empty = site.serve("/empty", shell("fetch('/private/a')"))
    site.robots("User-agent: *", "Disallow: /private/")
    skipped = site.serve("/shell", shell("show(prose + '<p>型号KA47。</p>')"))
    filled = f"<script>specs.innerHTML = '{table('SA57', 2.2)}'</script>"
    partial = site.serve("/partial", f"<p>{PROSE * 6}</p><div id=specs></div>{filled}")
    stats = workspace.crawl(site.product("/", empty, skipped, partial), render="never")
    assert any(note.startswith("2 pages need JavaScript") for note in stats.notes)

    stats = workspace.crawl()
    assert (workspace.found("KA47"), workspace.found("SA57A")) == ([skipped], [partial])
    assert workspace.outcome(empty) == ("skipped", "needs JavaScript")
    assert any("/private/a: robots.txt forbids it" in note for note in stats.notes)
    assert workspace.crawl().fetched == 0


WAYS = {
    "timer": "setTimeout(() => say('timer'), 3000)",
    "frames": "requestAnimationFrame(() => requestAnimationFrame(() => say('frames')))",
    "seen": "new IntersectionObserver(() => say('seen')).observe(app)",
    "module": "import('/moved.js').then(module => say(module.word))",
    "posted": "fetch('/echo', {method: 'POST', body: 'posted'}).then(r => r.text()).then(say)",
    "worker": "new Worker('/worker.js').onmessage = event => say(event.data)",
    "picture": "Object.assign(new Image(), {src: '/a.png', onload: () => say('picture')})",
    "dialog": "alert('欢迎'); say('dialog')",
    "shadow": "document.body.appendChild(document.createElement('div'))"
    ".attachShadow({mode: 'open'}).innerHTML = '<p>齿轮箱由 shadow 加载。</p>'",
}


def test_content_arrives_in_every_way_on_a_gbk_page(site, workspace):
    site.redirect("/moved.js", script(site, "/module.js", "export const word = 'module'"))
    script(site, "/worker.js", "postMessage('worker')")
    site.routes["/echo"] = lambda request: request.reply(request.body)
    code = "const say = word => show(`<p>齿轮箱由 ${word} 加载。</p>`);" + ";".join(WAYS.values())
    code += ";show('<a href=/find?q=齿轮>齿轮</a>'); fetch('/unread')"
    page = shell(code, "<link rel=stylesheet href=/a.css>").encode("gbk")
    workspace.crawl(url := site.serve("/", page, Content_Type="text/html; charset=gb2312"))
    text = workspace.page(url).body.text
    assert [word for word in WAYS if f"齿轮箱由 {word} 加载" not in text] == []
    assert "/find?q=%B3%DD%C2%D6" in site.paths
    assert not {"/a.png", "/a.css"} & {*site.paths}


BUTTONS = """
function draw() {
  if (location.hash) {
    app.innerHTML = prose + `<p>型号${location.hash.slice(2)}。</p><p><u>参数</u></p>`;
    return app.querySelector('u').onclick = () => location = location.hash.slice(2) + '.html';
  }
  app.innerHTML = '<ul><li>FA37</li><li>FA67</li></ul><b>订购</b><i>样本</i>';
  for (const item of app.querySelectorAll('li')) {
    item.addEventListener('click', () => {
      if (item.isConnected) history.pushState(0, '', '#/' + item.textContent), draw();
    });
  }
  app.querySelector('b').onclick = () => fetch('/order', {method: 'POST'});
  app.querySelector('i').onclick = () => open('/brochure');
}
addEventListener('popstate', draw); draw();
"""


def test_routes_behind_click_handlers_are_found_and_nothing_is_ordered(site, workspace):
    brochure = site.product("/brochure")
    workspace.crawl(site.serve("/", shell(BUTTONS)), dedup=False)
    assert workspace.kept() >= {site.url("/#/FA37"), site.url("/#/FA67"), brochure}
    assert {"/FA37.html", "/FA67.html"} <= {*site.paths}
    assert "/order" not in site.paths


def test_shell_that_forwards_or_reloads_is_followed(site, workspace):
    target = site.product("/cn/")
    forwarding = site.serve("/", shell("setTimeout(() => location.assign(['/c', 'n/'].join('')))"))
    gate = shell("document.cookie = 'seen=' + 6 * 7; location.reload()")
    site.routes["/gate"] = lambda request: request.reply(
        site.html(text=PROSE) if "seen=42" in request.headers.get("Cookie", "") else gate
    )
    workspace.crawl([forwarding, site.url("/gate")])
    assert workspace.page(forwarding).verdict.redirects_to == target
    assert workspace.kept() == {target, site.url("/gate")}


def test_always_renders_a_page_that_shows_no_sign(site, workspace):
    page = f"<body onload=\"document.body.append('型号BW22')\"><p>{PROSE}</p>"
    workspace.crawl(url := site.serve("/", page), render="always")
    assert "BW22" in workspace.page(url).body.text
