// Moving a draft on the calendar: by dragging it, or from its button.
import { ask, refreshToken, showError, toast } from "./planning.js";

const board = document.getElementById("calendar");
const dialog = document.getElementById("move");
const form = dialog.querySelector("form");
const { day, time } = form.elements;
const dayOf = (element) => element.closest("[data-day]")?.dataset.day ?? "";

async function redraw(draft) {
  try {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    board.replaceChildren(...page.getElementById("calendar").children);
    board.querySelector(`[data-draft="${draft}"] button`)?.focus({ preventScroll: true });
  } catch {
    location.reload();
  }
}

async function move(draft, place) {
  refreshToken(form);
  const body = new FormData(form);
  for (const [name, value] of Object.entries({ day: "", time: "", draft, ...place })) body.set(name, value);
  const { message, undo, error } = await ask(form.action, body);
  if (error && dialog.open) return showError(dialog.querySelector(".error"), error);
  dialog.close();
  await redraw(draft);
  if (error) toast(`Not moved. ${error}`, { error: true });
  else toast(message, { undo: undo && (() => move(draft, undo)) });
}

let inDialog = null;

function askWhere(entry, place = {}) {
  inDialog = entry.dataset.draft;
  day.value = place.day || dayOf(entry);
  time.value = place.time || entry.dataset.clock;
  dialog.querySelector("[data-text]").textContent = entry.querySelector(".entry-text").textContent;
  dialog.querySelector("[data-resumes]").hidden = !("stopped" in entry.dataset);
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
  else move(dragged.dataset.draft, at ? { at, slot_of: slotOf } : place);
});

document.getElementById("calendar-filter")?.addEventListener("change", ({ target }) => target.form.submit());
