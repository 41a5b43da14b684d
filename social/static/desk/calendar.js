// Moving a draft on the calendar: by dragging it, or from its button.
import { ask, refreshToken, showError, toast } from "./planning.js";

const board = document.getElementById("calendar");
const dialog = document.getElementById("move");
const form = dialog.querySelector("form");
const { day, time } = form.elements;
const dayOf = (element) => element.closest("[data-day]")?.dataset.day ?? "";
const entryOf = (draft) => board.querySelector(`[data-draft="${draft}"]`);
const PATIENCE_MS = 20_000;

/** False if the page could not be read. The calendar then stays as it was. */
async function redraw(draft) {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    board.replaceChildren(...page.getElementById("calendar").children);
    entryOf(draft)?.querySelector("button")?.focus({ preventScroll: true });
    return true;
  } catch {
    return false;
  }
}

/** What the page shows of an entry, so that the server can refuse if that is out of date. */
const shown = ({ dataset }) => ({ draft: dataset.draft, seen: dataset.seen, resume: "stopped" in dataset ? "1" : "" });

async function move(entry, place) {
  const { draft } = entry;
  refreshToken(form);
  const body = new FormData(form);
  for (const [name, value] of Object.entries({ day: "", time: "", ...entry, ...place })) body.set(name, value);
  const answer = await ask(form.action, body, AbortSignal.timeout(PATIENCE_MS));
  if (answer.error) return failed(draft, answer);
  dialog.close();
  const stale = (await redraw(draft)) ? "" : " Reload the page to see it there.";
  const undo = answer.undo && (() => move({ draft, seen: answer.seen }, answer.undo));
  toast(answer.message + stale, { undo, warning: answer.warning });
}

async function failed(draft, { error, signedOut, unanswered }) {
  const words = `${unanswered ? "Not moved, as far as this page can tell." : "Not moved."} ${error}`;
  if (dialog.open) showError(dialog.querySelector(".error"), words);
  else toast(words, { error: true, signedOut });
  if ((await redraw(draft)) && dialog.open && inDialog.draft === draft && entryOf(draft)) describe(entryOf(draft));
}

let inDialog = null;

function describe(entry) {
  inDialog = shown(entry);
  dialog.querySelector("[data-text]").textContent = entry.querySelector(".entry-text").textContent;
  dialog.querySelector("[data-resumes]").hidden = !inDialog.resume;
}

function askWhere(entry, place = {}) {
  describe(entry);
  day.value = place.day || dayOf(entry);
  time.value = place.time || entry.dataset.clock;
  showError(dialog.querySelector(".error"), "");
  dialog.showModal();
  (day.value && !time.value ? time : day).focus();
}

board.addEventListener("click", ({ target }) => {
  if (target.matches(".entry button")) askWhere(target.closest(".entry"));
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  move(inDialog, { day: day.value, time: time.value });
});
form.querySelector("[data-next-slot]")?.addEventListener("click", () => move(inDialog, { next_slot: 1 }));

let dragged = null;
const placeAt = (element) => (dragged ? element.closest?.(".slot, .hour, .day") : null);

function highlight(place) {
  board.querySelector(".is-target")?.classList.remove("is-target");
  place?.classList.add("is-target");
}

board.addEventListener("dragstart", (event) => {
  dragged = event.target.closest?.(".entry[draggable]");
  if (!dragged) return;
  event.dataTransfer.effectAllowed = "move";
  event.dataTransfer.setData("text/plain", `Draft ${dragged.dataset.draft}`);
  dragged.classList.add("is-dragged");
});
for (const name of ["dragenter", "dragover"]) {
  board.addEventListener(name, (event) => {
    const place = placeAt(event.target);
    highlight(place);
    if (place) event.preventDefault();
  });
}
board.addEventListener("dragend", () => {
  dragged?.classList.remove("is-dragged");
  dragged = null;
  highlight(null);
});
board.addEventListener("drop", (event) => {
  const target = placeAt(event.target);
  if (!target) return;
  event.preventDefault();
  if (target.contains(dragged)) return;
  const { at, slotOf, time: clock = "" } = target.dataset;
  const place = { day: dayOf(target), time: clock };
  // Resuming a stopped draft, or choosing a time of day, is not left to a slip of the hand.
  if ("stopped" in dragged.dataset || !(clock || dragged.dataset.clock)) askWhere(dragged, place);
  else move(shown(dragged), at ? { at, slot_of: slotOf } : place);
});

document.getElementById("calendar-filter")?.addEventListener("change", ({ target }) => target.form.submit());
