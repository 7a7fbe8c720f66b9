// "/" goes to the box at the top of the page.

const input = document.querySelector(".box input");
input.setAttribute("aria-keyshortcuts", "/");

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  input.focus();
  input.select();
});
