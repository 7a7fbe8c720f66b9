// Runs in each page before the page's own scripts. They can tamper with it, so tab.py checks what
// it returns, and no protection of the network rests on it.
(() => {
  const destinations = [];
  const listening = new WeakSet();
  let wantsReload = false;

  // The page stays where it is. Where it wanted to go is a link, which the crawl may follow.
  navigation.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    if (url === location.href) wantsReload ||= !sameDocument;
    else if (!event.formData) destinations.push([url, !sameDocument]);
    if (!sameDocument) event.preventDefault();
  });
  history.back = history.go = () => {};
  window.open = (url) => {
    if (url) destinations.push([new URL(url, document.baseURI).href, false]);
    return null;
  };
  // A peer's name could be looked up by multicast, which no flag of the browser prevents.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;

  const addEventListener = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (type === "click" && this instanceof Element) listening.add(this);
    return addEventListener.call(this ?? window, type, ...rest);
  };

  // A copy as the page is shown: with shadow trees in place, and links that need no base.
  function copy(node, inert) {
    if (node.localName === "noscript") return [];
    const shown = node.assignedNodes?.().length ? node.assignedNodes() : null;
    const children = [...(shown ?? (node.shadowRoot ?? node).childNodes)];
    const twin = inert.importNode(node, node.localName === "template");
    if (node.localName === "a" && /^(?!#)|^#!?\//.test(node.getAttribute("href") ?? "#")) {
      if (typeof node.href === "string") twin.setAttribute("href", node.href);
    }
    for (const child of children) twin.append(...copy(child, inert));
    return [twin];
  }

  // What a script listens to for clicks, by a name that outlasts a redrawing.
  function buttons() {
    const found = new Map();
    const text = (node) => node.textContent.trim().replace(/\s+/g, " ").slice(0, 100);
    for (const node of document.body?.querySelectorAll("*") ?? []) {
      if (!(node.onclick || listening.has(node)) || node.closest("form")) continue;
      if (node.closest("a[href]:not([href^='javascript:' i], [href='#'], [href=''])")) continue;
      const label = text(node) || node.querySelector("img")?.alt || node.alt || "";
      const name = `${label}\n${text(node.parentNode)}\n${node.querySelector("img")?.src ?? ""}`;
      if (!found.has(name)) found.set(name, [node, label]);
    }
    return found;
  }

  let firstButtons, home;
  const { stringify } = JSON;
  window.__chuisou = {
    // Lists are joined here, since old libraries give arrays a toJSON that quotes them.
    json: function json(value) {
      if (Array.isArray(value)) return `[${value.map(json).join()}]`;
      return stringify(typeof value === "string" ? value.toWellFormed() : value);
    },
    // Returns a sign of how much there is.
    scroll() {
      scrollTo(0, 1e7);
      const { readyState, all, body } = document;
      return `${readyState} ${all.length} ${body?.textContent.length}`;
    },
    wantsReload: () => wantsReload,
    html: () => copy(document.documentElement, document.implementation.createHTMLDocument())[0]
      .outerHTML,
    destinations: () => destinations.splice(0),
    buttons() {
      firstButtons = buttons();
      home = [history.state, "", location.href];
      return [...firstButtons].map(([name, [, label]]) => [name, label]);
    },
    click(name) {
      const [node] = firstButtons.get(name);
      const current = node.isConnected ? node : buttons().get(name)?.[0] ?? node;
      return current.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    },
    // Tells the router, as the back button would. Returns whether there was any need.
    goHome() {
      const [oldURL, [state, , newURL]] = [location.href, home];
      if (oldURL === newURL) return false;
      history.replaceState(...home);
      dispatchEvent(new PopStateEvent("popstate", { state }));
      dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL }));
      return true;
    },
  };
})();
