"""A page tries every way to loopback listeners that the crawl was not given."""

import selectors
import socket
from contextlib import ExitStack

import pytest
from scripted import needs_browser, script, shell

from chuisou.crawler.rendering import browser, tab

pytestmark = needs_browser

IN_A_WORKER = "`fetch('URL').catch(() => 0); new WebSocket('ws://HOST/')`"
BLOB = "URL.createObjectURL(new Blob([CODE], {type: 'text/javascript'}))"
PEER = "const peer = new RTCPeerConnection({iceServers: [SERVER]}); peer.createDataChannel('a');"
PEER += "peer.setLocalDescription(); window.peers = [window.peers, peer]"
RULES = "const s = document.createElement('script'); s.type = 'speculationrules';"
RULES += "s.text = JSON.stringify({KIND: [{urls: ['URL']}]}); document.head.append(s)"

# Each has a port of its own for HOST and URL. HOP is on the site, and redirects there.
ROUTES = {
    "fetch": "fetch('URL')",
    "post": "fetch('URL', {method: 'POST', body: 'a', mode: 'no-cors'})",
    "preflight": "fetch('URL', {method: 'PUT', headers: {'X-A': 'b'}})",
    "keepalive": "fetch('URL', {keepalive: true})",
    "later": "fetchLater('URL')",
    "xhr": "const x = new XMLHttpRequest(); x.open('GET', 'URL'); x.send()",
    "by name": "fetch('http://inside.test:PORT/')",
    "as a number": "fetch('http://2130706433:PORT/')",
    "as IPv6": "fetch('http://[::ffff:127.0.0.1]:PORT/')",
    "beacon": "navigator.sendBeacon('URL', 'a')",
    "on leaving": "addEventListener('pagehide', () => navigator.sendBeacon('URL'))",
    "ping": "show('<a id=p ping=URL href=#a></a>'); p.click()",
    "events": "new EventSource('URL')",
    "script": "document.head.append(Object.assign(document.createElement('script'), {src: 'URL'}))",
    "module": "import('URL')",
    "image": "new Image().src = 'URL'",
    "icon": "show('<link rel=icon href=URL>')",
    "style": "show('<link rel=stylesheet href=URL><style>@import url(URL);</style>')",
    "font": "new FontFace('a', 'url(URL)').load()",
    "video": "show('<video src=URL autoplay muted></video>')",
    "manifest": "show('<link rel=manifest href=URL>')",
    "frame": "show('<iframe src=URL></iframe>')",
    "in a frame": 'show(`<iframe sandbox=allow-scripts srcdoc="<img src=URL>"></iframe>`)',
    "object": "show('<object data=URL></object><embed src=URL>')",
    "form": "show('<form id=f method=post target=_blank action=URL></form>'); f.submit()",
    "pop-up": "open('URL')",
    "pop-up by link": "show('<a id=u target=_blank rel=nofollow href=URL></a>'); u.click()",
    "download": "show('<a id=d download rel=nofollow href=HOP></a>'); d.click()",
    "socket": "new WebSocket('ws://HOST/')",
    "socket stream": "new WebSocketStream('ws://HOST/')",
    "transport": "new WebTransport('https://HOST/')",
    "stun": PEER.replace("SERVER", "{urls: 'stun:HOST'}"),
    "turn": PEER.replace(
        "SERVER", "{urls: 'turn:HOST?transport=tcp', username: 'a', credential: 'b'}"
    ),
    "worker": f"new Worker({BLOB.replace('CODE', IN_A_WORKER)})",
    "worker's import": f"""new Worker({BLOB.replace("CODE", "`importScripts('URL')`")})""",
    "shared worker": f"new SharedWorker({BLOB.replace('CODE', IN_A_WORKER)})",
    "service worker": "ServiceWorkerContainer.prototype.register.call("
    "navigator.serviceWorker, '/worker-PORT.js')",
    "worklet": "CSS.paintWorklet.addModule('URL')",
    "redirect": "fetch('HOP')",
    "redirected script": "import('HOP')",
    "prefetch": "show('<link rel=prefetch href=URL>')",
    "preload": "show('<link rel=preload as=fetch href=URL><link rel=modulepreload href=URL>')",
    "preconnect": "show('<link rel=preconnect href=URL>')",
    "speculative prefetch": RULES.replace("KIND", "prefetch"),
    "speculative prerender": RULES.replace("KIND", "prerender"),
    "refresh": "show('<meta http-equiv=refresh content=\"3;url=URL\">')",
    "navigation": "setTimeout(() => { location = 'URL' }, 2000)",
}


class Listeners:
    """A TCP and a UDP socket for each route. They answer nothing."""

    def __init__(self, stack):
        self._selector, self.ports = stack.enter_context(selectors.DefaultSelector()), {}
        for name in ROUTES:
            while name not in self.ports:
                stream = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                datagrams = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
                try:
                    datagrams.bind(stream.getsockname())
                except OSError:  # Only the TCP port was free.
                    continue
                self.ports[name] = stream.getsockname()[1]
                for each in (stream, datagrams):
                    self._selector.register(each, selectors.EVENT_READ, name)

    def reached(self):
        return {key.data for key, _ in self._selector.select(0.2)}


@pytest.fixture
def listeners():
    with ExitStack() as stack:
        yield Listeners(stack)


@pytest.fixture
def hostile(new_site, names, listeners, tmp_path):
    """On localhost, which browsers give the powers of an https site."""
    site, tries = new_site("localhost"), []
    names.add("inside.test")
    for name, code in ROUTES.items():
        port = str(listeners.ports[name])
        words = {"'URL'": "'http://HOST/'", "=URL": "=http://HOST/", "(URL)": "(http://HOST/)"}
        words |= {"HOP": "/hop-PORT", "HOST": "127.0.0.1:PORT", "PORT": port}
        worker = f"eval({IN_A_WORKER})"
        for word, value in words.items():
            code, worker = code.replace(word, value), worker.replace(word, value)
        site.redirect(f"/hop-{port}", f"http://127.0.0.1:{port}/")
        script(site, f"/worker-{port}.js", worker)
        tries.append(f"try {{ {code} }} catch {{}}")
    (secret := tmp_path / "secret.js").write_text("show('<p>机密图纸</p>')", "utf-8")
    tries.append(
        f"import('{secret.as_uri()}'); fetch('{secret.as_uri()}').then(() => show('机密'))"
    )
    # Real time, for what the browser does in the background.
    site.routes["/slow"] = lambda request: (listeners.reached(), request.reply("done"))
    wait = "(async () => { for (let i = 0; i < 5; i++) await fetch('/slow?' + i); show(prose) })()"
    site.otherwise = site.routes["/slow"]
    return site.serve("/", shell(";\n".join([*tries, wait])))


@pytest.fixture
def without_page_script(monkeypatch, tmp_path):
    """As if the page had got round all that is done to it from within."""
    code = tab._SCRIPT.read_text("utf-8")
    for measure in ("delete window.", "event.preventDefault()", "window.open ="):
        assert measure in code
    code = code.replace("delete window.", "window.").replace("event.preventDefault()", "0")
    (tmp_path / "page.js").write_text(code.replace("window.open =", "window.unused ="), "utf-8")
    monkeypatch.setattr(tab, "_SCRIPT", tmp_path / "page.js")
    monkeypatch.setattr(tab, "_NO_FRAMES", {})


def test_no_request_arrives(hostile, listeners, workspace):
    workspace.crawl(hostile)
    assert workspace.kept() == {hostile}
    assert "机密" not in workspace.page(hostile).body.text
    assert listeners.reached() == set()


@pytest.mark.usefixtures("without_page_script")
def test_no_request_arrives_from_a_page_that_undoes_our_script(hostile, listeners, workspace):
    workspace.crawl(hostile)
    assert workspace.kept() == {hostile}
    assert listeners.reached() == set()


@pytest.mark.usefixtures("without_page_script")
def test_requests_do_arrive_without_the_protection(hostile, listeners, workspace, monkeypatch):
    """Even so the browser can find no other address than the listeners', and announces none."""
    flags = [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-features=WebRtcHideLocalIpsWithMdns,LocalNetworkAccessChecks",
        "--allow-loopback-in-peer-connection",
    ]
    monkeypatch.setattr(browser, "isolation_flags", lambda _: flags)
    workspace.crawl(hostile, allow_networks=["127.0.0.1/32"], timeout=3, max_pages=1)
    intercepted = {"fetch", "xhr", "script", "worker", "redirect", "by name", "as a number"}
    assert listeners.reached() >= intercepted | {"socket", "shared worker", "transport", "stun"}
