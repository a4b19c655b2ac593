// The search dialog. Nothing of the search itself is fetched until the dialog is opened.

import { filled, words } from "../words.js";

const MOST_RESULTS = 30;
const LONGEST_QUERY = 100;
// Material's own, which its readers know.
const SHORTCUTS = ["/", "s", "f"];

const dialog = document.querySelector("dialog.search");
const input = dialog.querySelector("input");
const status = dialog.querySelector("[role=status]");
const list = dialog.querySelector("ol");
let loading;

async function load() {
  const [{ loadFinder }, { listed }] = await Promise.all([
    import("./finder.js"),
    import("./excerpts.js"),
  ]);
  return { find: await loadFinder(document.documentElement.lang), listed };
}

function summary({ results, complete }) {
  if (!input.value.trim()) return "";
  if (!results.length) return words.search.none;
  return complete ? filled(words.search.found, { count: results.length }) : words.search.near;
}

async function showResults() {
  const search = await (loading ??= load().catch(() => (loading = undefined)));
  if (!search) {
    status.textContent = words.search.failed;
    return;
  }
  const found = search.find(input.value.slice(0, LONGEST_QUERY));
  status.textContent = summary(found);
  list.replaceChildren(...found.results.slice(0, MOST_RESULTS).map(search.listed));
  list.scrollTop = 0;
}

function open() {
  dialog.showModal();
  input.select();
  showResults();
}

function moveFocus(by) {
  const stops = [input, ...list.querySelectorAll("a")];
  stops.at((stops.indexOf(document.activeElement) + by) % stops.length).focus();
}

document.querySelector(".search-button").addEventListener("click", open);
input.addEventListener("input", showResults);

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  await showResults();
  list.querySelector("a")?.click();
});

// A click on the backdrop is a click on the dialog itself.
dialog.addEventListener("click", ({ target }) => {
  if (target === dialog || target.closest("a, button")) dialog.close();
});

dialog.addEventListener("keydown", (event) => {
  if (!dialog.open) return; // Focus stays in a closed dialog until the next frame.
  event.stopPropagation(); // Or Material would turn the page at an "n" or a "p".
  if (event.isComposing) return; // The keys are choosing a Chinese or Korean character.
  if (event.key === "Escape") dialog.close();
  else if (event.key === "ArrowDown") moveFocus(1);
  else if (event.key === "ArrowUp") moveFocus(-1);
  else return;
  event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (!SHORTCUTS.includes(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  open();
});

input.value = new URLSearchParams(location.search).get("q") ?? "";
if (input.value) open();
