// Keeps the crawl view up to date, by fetching it again and swapping the parts that changed.

const INTERVAL_MS = 2000;
const PATIENCE_MS = 30000;

function isInUse(part) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && selection.containsNode(part, true);
  return isSelected || part.querySelector(":focus-visible");
}

// Gives "held" if a part that has changed was left as it is, and otherwise "live".
async function update() {
  const answer = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!answer.ok) throw new Error(answer.statusText);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  let state = "live";
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const shown = document.getElementById(fresh.id);
    if (!shown || shown.isEqualNode(fresh)) continue;
    if (isInUse(shown)) state = "held";
    else shown.replaceWith(fresh);
  }
  return state;
}

async function follow(controls) {
  const [status, button] = controls.children;
  let isPaused = false;
  let latest = "live";

  function showState() {
    const state = isPaused ? "paused" : latest;
    if (status.className === state) return; // A screen reader would say it again.
    status.className = state;
    status.textContent = status.dataset[state] ?? "";
    button.textContent = button.dataset[isPaused ? "resume" : "pause"];
  }

  button.addEventListener("click", () => {
    isPaused = !isPaused;
    showState();
  });
  controls.hidden = false;
  for (;;) {
    showState();
    await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
    if (!isPaused && !document.hidden) latest = await update().catch(() => "offline");
  }
}

const controls = document.getElementById("following");
if (controls) follow(controls);
