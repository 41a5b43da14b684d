// A tab for each account. One that follows the shared text shows a copy of it, until that copy is changed.
import { toast } from "../planning.js";
import { changed, form } from "./form.js";
import { grow, openList, parts, renumber, textOf } from "./parts.js";

const bar = document.getElementById("tabs");
const sharedParts = document.getElementById("parts");
const sharedOptions = document.getElementById("shared-options");
const panels = [...form.querySelectorAll(".composer-panel")];
const [sharedPanel, ...accountPanels] = panels;
// What means something on one network only. With several accounts it is set on a tab.
const OWN_OPTIONS = [...sharedOptions.querySelectorAll("[data-option]")]
  .map((label) => label.dataset.option)
  .filter((name) => !["sensitive", "language"].includes(name));

let current = sharedPanel;
let copied = ""; // what the open tab's copy held when it was made
let lastAnswer = null;
let onOpen = () => {};

const field = (panel, name) => form.elements[panel.dataset.prefix + name];
const tabOf = (panel) => document.getElementById(`${panel.dataset.prefix}tab`);
const listOf = (panel) => panel.querySelector(".parts");
const follows = (panel) => Boolean(field(panel, "follows")?.checked);
const key = (input) => (input.type === "checkbox" ? "checked" : "value");
const isSet = (input) => Boolean(input[key(input)]);
const contentOf = (list) => JSON.stringify([...list.querySelectorAll("input, textarea, select")].map((each) => each.value));
const first = () => accountPanels.find((panel) => panel.dataset.account === form.elements.account.value);
const hasOwn = (panel) => !follows(panel) || [...panel.querySelectorAll("[data-option] [name]")].some(isSet);

function chosen() {
  const ids = new FormData(form).getAll("also");
  return accountPanels.filter((panel) => panel === first() || ids.includes(panel.dataset.account));
}

function copyShared(panel) {
  const list = listOf(panel);
  list.replaceChildren(...sharedParts.cloneNode(true).children);
  const menus = sharedParts.querySelectorAll("select"); // a clone forgets what was chosen
  list.querySelectorAll("select").forEach((menu, index) => (menu.value = menus[index].value));
  for (const note of list.querySelectorAll(".part-notes > *")) note.remove();
  renumber();
  copied = contentOf(list);
}

const fitTexts = () => parts().forEach((part) => grow(textOf(part)));

export function open(prefix) {
  const next = panels.find((panel) => panel.dataset.prefix === prefix);
  if (follows(current)) listOf(current).replaceChildren();
  current = next;
  if (follows(current)) copyShared(current);
  show();
  fitTexts();
  onOpen();
}

export function stopFollowing() {
  if (follows(current)) field(current, "follows").checked = false;
}

function followAgain(panel) {
  const list = listOf(panel);
  const [own, before] = [[...list.children], contentOf(list)];
  copyShared(panel);
  fitTexts();
  if (before === copied) return;
  toast("It follows the shared text again.", {
    undo() {
      field(panel, "follows").checked = false;
      list.replaceChildren(...own);
      open(panel.dataset.prefix);
      changed();
    },
  });
}

function moveOptions(from, to) {
  for (const name of OWN_OPTIONS) {
    const [source, target] = [field(from, name), field(to, name)];
    if (!isSet(source) || isSet(target)) continue;
    target[key(target)] = source[key(source)];
    source[key(source)] = "";
    target.closest("details").open = true;
  }
}

/** After a change of accounts. What was set for the first one stays with it. */
function arrange() {
  const several = chosen().length > 1;
  if (several && bar.hidden) moveOptions(sharedPanel, first());
  if (!several && !bar.hidden && follows(first())) moveOptions(first(), sharedPanel);
  bar.hidden = !several && !hasOwn(first());
  for (const box of form.querySelectorAll("[name=also][type=checkbox]")) {
    box.closest("label").hidden = box.value === form.elements.account.value;
  }
  const stays = current === sharedPanel || (!bar.hidden && chosen().includes(current));
  if (stays) show();
  else open("");
}

function offer(root, names) {
  for (const label of root.querySelectorAll("[data-option]")) {
    const input = label.querySelector("[name]");
    label.hidden = !names.includes(label.dataset.option) && !isSet(input) && input !== document.activeElement;
  }
}

function show() {
  const { prefix } = current.dataset;
  const shown = bar ? [sharedPanel, ...chosen()] : [];
  for (const panel of bar ? panels : []) {
    const tab = tabOf(panel);
    panel.hidden = panel !== current;
    panel.role = bar.hidden ? null : "tabpanel";
    if (bar.hidden) panel.removeAttribute("aria-labelledby");
    else panel.setAttribute("aria-labelledby", tab.id);
    tab.hidden = !shown.includes(panel);
    tab.ariaSelected = panel === current;
    tab.tabIndex = panel === current ? 0 : -1;
    if (panel !== sharedPanel) showStatus(panel, tab);
  }
  sharedOptions.hidden = current !== sharedPanel;
  for (const piece of form.querySelectorAll("[data-shown-on]")) {
    piece.hidden = Boolean(prefix) && piece.dataset.shownOn !== prefix;
  }
  if (prefix) offer(current, current.dataset.offered.split(" "));
  if (!lastAnswer) return;
  offer(sharedOptions, lastAnswer.offered);
  sharedOptions.querySelector("summary").textContent = lastAnswer.options_title;
  const hasPolls = (prefix ? current.dataset.offered.split(" ") : lastAnswer.offered).includes("poll");
  for (const button of openList().querySelectorAll("[data-do=poll]")) {
    button.hidden = !hasPolls && !button.closest(".part").querySelector(".part-poll").open;
  }
}

function showStatus(panel, tab) {
  const told = lastAnswer?.tabs[panel.dataset.prefix];
  const longest = told && Math.max(...told.counts);
  tab.querySelector("[data-count]").textContent = told ? `${longest} / ${told.limits[0]}` : "";
  const source = follows(panel) ? "Shared" : "Own";
  tab.querySelector("[data-status]").textContent = told?.unready ? `Not ready · ${source}` : `${source} text`;
  tab.classList.toggle("is-unready", Boolean(told?.unready));
}

export function showAnswer(answer) {
  lastAnswer = answer;
  show();
}

function noteChange({ target }) {
  if (["account", "also"].includes(target.name)) return arrange();
  if (target === field(current, "follows")) {
    if (target.checked) followAgain(current);
  } else if (follows(current) && contentOf(listOf(current)) !== copied) {
    stopFollowing();
  }
  if (current !== sharedPanel) showStatus(current, tabOf(current));
}

function moveByKey(event) {
  const tabs = [...bar.querySelectorAll("[role=tab]:not([hidden])")];
  const at = tabs.indexOf(event.target);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (to === undefined || event.altKey) return;
  event.preventDefault();
  tabs.at(to).focus();
  open(tabs.at(to).dataset.prefix);
}

export function start(opened) {
  if (!bar) return;
  bar.hidden = chosen().length < 2 && !hasOwn(first());
  show();
  onOpen = opened;
  // Ahead of the autosave, which must see that a tab has stopped following.
  form.addEventListener("input", noteChange, { capture: true });
  bar.addEventListener("keydown", moveByKey);
  bar.addEventListener("click", ({ target }) => {
    const tab = target.closest("[role=tab]");
    if (tab) open(tab.dataset.prefix);
  });
}
