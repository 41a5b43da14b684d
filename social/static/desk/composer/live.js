// Counts, preview, cost and warnings come from the server, which will also judge the saved draft.
import { ask, showError } from "../planning.js";
import { fields, form, switchToScript } from "./form.js";
import { openList, parts } from "./parts.js";
import * as tabs from "./tabs.js";

const PAUSE_MS = 150;
const LONGEST_WAIT_MS = 600;
const RETRY_MS = 5000;

const shown = {};
let timer = null;
let waitingSince = null;
let lastAsked = 0;
let lastShown = 0;

/** After a pause in the typing, and now and then while it goes on. */
export function refreshSoon() {
  waitingSince ??= performance.now();
  clearTimeout(timer);
  timer = setTimeout(refresh, performance.now() - waitingSince > LONGEST_WAIT_MS ? 0 : PAUSE_MS);
}

export async function refresh() {
  waitingSince = null;
  const number = ++lastAsked;
  const askedAbout = parts();
  const { prefix } = openList().dataset;
  const answer = await ask(form.dataset.check, fields());
  if (number < lastShown) return;
  lastShown = number;
  showError(document.getElementById("offline"), answer.error);
  if (answer.error) {
    clearTimeout(timer);
    timer = setTimeout(refresh, RETRY_MS);
    return;
  }
  const { counts, limits } = answer.tabs[prefix] ?? answer.tabs[""];
  askedAbout.forEach((part, index) => index in counts && showCount(part, counts[index], limits[index]));
  document.getElementById("zone").textContent = answer.zone;
  for (const button of form.querySelectorAll("[data-approver]")) button.hidden = !answer.may_approve;
  form.querySelector("[value=submit]")?.classList.toggle("primary", !answer.may_approve);
  // An answer to an older question must not untick what has been ticked since.
  const current = number === lastAsked && waitingSince === null;
  for (const [id, html] of Object.entries(answer.regions)) {
    if (current || id === "preview") showRegion(id, html);
  }
  tabs.showAnswer(answer);
  followCursor();
}

/** Keeps the part that is being written in view, in a preview too long to show whole. */
export function followCursor() {
  const preview = document.getElementById("preview");
  const post = preview.querySelectorAll(".post:not([hidden] *)")[parts().indexOf(document.activeElement.closest(".part"))];
  if (!post) return;
  const frame = preview.getBoundingClientRect();
  const { top, bottom } = post.getBoundingClientRect();
  if (top < frame.top || bottom > frame.bottom) preview.scrollTop += top - frame.top - 14;
}

function showCount(part, count, limit) {
  const counter = part.querySelector(".part-count");
  counter.textContent = `${count} / ${limit}`;
  counter.style.setProperty("--used", Math.min(count / limit, 1));
  counter.classList.toggle("is-near", count > limit - 20);
  counter.classList.toggle("is-over", count > limit);
  part.querySelector("[data-do=split]")?.toggleAttribute("hidden", count <= limit);
}

function showRegion(id, html) {
  if (shown[id] === html) return;
  shown[id] = html;
  const region = document.getElementById(id);
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  const next = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  switchToScript(next);
  // Pictures and videos that are already there stay, so that they do not blink at each key.
  const grids = [...region.querySelectorAll(".post-media")];
  for (const grid of next.querySelectorAll(".post-media")) {
    const same = grids.findIndex((old) => old.isEqualNode(grid));
    if (same >= 0) grid.replaceWith(...grids.splice(same, 1));
  }
  region.replaceChildren(next);
  if (focused) document.getElementById(focused)?.focus();
}
