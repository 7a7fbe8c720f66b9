// Ticking without a reload. Without this, each tick is a link to the same page with other `ids`.

const tray = document.querySelector(".tray");
const chips = tray.querySelector("ul");
const ticks = [...document.querySelectorAll(".tick")];
const form = document.querySelector(".box");
const compare = tray.querySelector(".button");

// These lead to another state of the search, so they pass the ticks on.
const onward = [...document.querySelectorAll(".listing a[href], .top a[lang]")].filter(
  (link) => link === compare || (link.pathname === location.pathname && !link.matches("[data-id], .clear")),
);

const tickedIds = () => [...chips.querySelectorAll("a")].map((chip) => chip.dataset.id);

function withIds(address, ids) {
  const url = new URL(address);
  const others = url.search.slice(1).split("&").filter((it) => it && !it.startsWith("ids="));
  url.search = [...others, ...(ids.length ? [`ids=${ids}`] : [])].join("&");
  url.hash = "";
  return url.href;
}

function show() {
  const ids = tickedIds();
  const isFull = ids.length >= Number(tray.dataset.most);
  for (const control of document.querySelectorAll("a[data-id]")) {
    const { id } = control.dataset;
    const isOn = ids.includes(id);
    if (isFull && !isOn) control.removeAttribute("href");
    else control.href = withIds(location.href, isOn ? ids.filter((it) => it !== id) : [...ids, id]);
    if (!control.matches(".tick")) continue;
    control.classList.toggle("on", isOn);
    control.setAttribute("aria-checked", isOn);
    control.setAttribute("aria-disabled", isFull && !isOn);
  }
  for (const link of onward) link.href = withIds(link.href, ids);
  form.elements.ids?.remove();
  if (ids.length) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "ids", value: ids }));
  }
  tray.hidden = ids.length === 0;
  tray.querySelector(".full").hidden = !isFull;
  tray.querySelector(".count").textContent = ids.length;
}

function changed() {
  history.replaceState(null, "", withIds(location.href, tickedIds()));
  show();
}

function toggle(control) {
  const { id, label } = control.dataset;
  const ticked = chips.querySelector(`[data-id="${id}"]`);
  if (ticked) ticked.parentElement.remove();
  else {
    const chip = Object.assign(document.createElement("a"), { className: "chip", textContent: label });
    chip.dataset.id = id;
    chip.setAttribute("aria-label", tray.dataset.takeOff.replace("{name}", () => label));
    chips.appendChild(document.createElement("li")).append(chip);
    chips.scrollLeft = chips.scrollWidth;
  }
  changed();
}

document.addEventListener("click", (event) => {
  for (const filter of document.querySelectorAll(".filters [open]")) {
    if (!filter.contains(event.target)) filter.open = false;
  }
  const control = event.target.closest("a[data-id][href], .tray .clear");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.dataset.id) toggle(control);
  else {
    chips.replaceChildren();
    changed();
  }
  // The focus must not be lost with what had it.
  if (!control.matches(".tick")) (tray.hidden ? ticks[0] : compare)?.focus({ preventScroll: true });
});

for (const tick of ticks) {
  tick.setAttribute("role", "checkbox");
  tick.setAttribute("aria-label", tick.dataset.name);
  tick.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) ticks[ticks.indexOf(tick) + step]?.focus();
    else if (event.key === " ") tick.click();
    else return;
    event.preventDefault();
  });
}

for (const filter of document.querySelectorAll(".filters details")) {
  filter.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    filter.open = false;
    filter.querySelector("summary").focus();
  });
}

// On a narrow screen, the column that was just sorted by may be out of sight.
const sheet = document.querySelector(".sheet");
const sorted = document.querySelector("[aria-sort]");
if (sorted) sheet.scrollLeft = sorted.offsetLeft + sorted.offsetWidth - sheet.clientWidth;

show();
