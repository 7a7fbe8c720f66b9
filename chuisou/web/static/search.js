// Completion, as an ARIA combobox. The form works without it.

const PAUSE_MS = 80;
const IME_KEY_CODE = 229; // Safari ends a composition before it sends that key, marked only so.

const input = document.getElementById("q");
const list = document.getElementById("completions");
let chosen = -1;
let isComposing = false;
let timer;
let request;

function show(completions) {
  list.replaceChildren(
    ...completions.map((text, place) => {
      const option = document.createElement("li");
      option.id = `completion-${place}`;
      option.setAttribute("role", "option");
      option.textContent = text;
      return option;
    }),
  );
  list.hidden = completions.length === 0;
  input.setAttribute("aria-expanded", !list.hidden);
  choose(-1);
}

function choose(place) {
  chosen = place;
  [...list.children].forEach((option, each) => option.setAttribute("aria-selected", each === place));
  if (place < 0) input.removeAttribute("aria-activedescendant");
  else input.setAttribute("aria-activedescendant", list.children[place].id);
}

function stopAsking() {
  clearTimeout(timer);
  request?.abort();
}

function close() {
  stopAsking();
  show([]);
}

function askSoon() {
  stopAsking();
  choose(-1);
  if (input.value.trim()) timer = setTimeout(ask, PAUSE_MS);
  else close();
}

async function ask() {
  request = new AbortController();
  const address = new URL("api/complete", input.form.action);
  address.searchParams.set("q", input.value);
  try {
    const answer = await fetch(address, { signal: request.signal });
    show(answer.ok ? (await answer.json()).completions : []);
  } catch (error) {
    if (error.name !== "AbortError") show([]);
  }
}

function pick(option) {
  input.value = option.textContent;
  close();
  input.form.requestSubmit();
}

function onKey(event) {
  // While text is being composed, Enter and the arrows belong to the input method.
  if (isComposing || event.isComposing || event.keyCode === IME_KEY_CODE) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = list.children.length + 1; // The options, and the text as typed.
  if (step && list.hidden) askSoon();
  else if (step) choose(((chosen + 1 + step + stops) % stops) - 1);
  else if (event.key === "Enter" && chosen >= 0) pick(list.children[chosen]);
  else if (event.key === "Escape" && !list.hidden) close();
  else return;
  event.preventDefault();
}

input.setAttribute("role", "combobox");
input.setAttribute("aria-autocomplete", "list");
input.setAttribute("aria-controls", list.id);
show([]);

input.addEventListener("keydown", onKey);
input.addEventListener("input", () => isComposing || askSoon());
input.addEventListener("compositionstart", () => {
  isComposing = true;
  close(); // The input method's own list opens in the same place.
});
input.addEventListener("compositionend", () => {
  isComposing = false;
  askSoon();
});
input.addEventListener("blur", () => {
  isComposing = false;
  close();
});
input.form.addEventListener("submit", (event) => isComposing && event.preventDefault());
// Safari gives a button no focus, so a composition may still be open when it is pressed.
input.form.querySelector("button").addEventListener("pointerdown", () => (isComposing = false));

list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
list.addEventListener("click", (event) => event.target !== list && pick(event.target));
