// Connects the composer's buttons and keys.
import { refreshToken, toast } from "../planning.js";
import * as autosave from "./autosave.js";
import "./buttons.js";
import { detach, isUploading, openLibrary } from "./files.js";
import { form, switchToScript } from "./form.js";
import { followCursor, refresh, refreshSoon } from "./live.js";
import * as thread from "./parts.js";
import { quoteToLink } from "./quote.js";
import * as tabs from "./tabs.js";

const ACTIONS = {
  add: () => thread.add(),
  remove: thread.remove,
  up: (part) => thread.move(part, -1),
  down: (part) => thread.move(part, 1),
  split: thread.split,
  "long-text": thread.askForLongText,
  poll: thread.togglePoll,
  attach: (part) => part.querySelector("input[type=file]").click(),
  library: openLibrary,
  detach,
  "quote-to-link": quoteToLink,
};
const { when, next_slot: nextSlot } = form.elements;

form.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  if (!button) return;
  event.preventDefault();
  ACTIONS[button.dataset.do](button.closest(".part"), button);
});

form.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const part = event.target.closest(".part");
  const command = event.ctrlKey || event.metaKey;
  if (command && event.key === "s") form.querySelector("[value=save]").click();
  else if (command && event.key === "Enter") thread.add(part);
  else if (part && event.altKey && event.key === "ArrowUp") thread.move(part, -1);
  else if (part && event.altKey && event.key === "ArrowDown") thread.move(part, 1);
  else return;
  event.preventDefault();
});

form.addEventListener("input", ({ target }) => {
  if (target.matches(".part-text")) thread.grow(target);
  if (target === when) nextSlot.checked = false;
  if (target.name === "account") form.elements.slot.value = "";
  refreshSoon();
});

form.addEventListener("focusin", followCursor);

/** Why the form must not go yet, if there is a reason. */
function obstacle(step) {
  if (isUploading()) return "A file is still being added. Try again when it shows.";
  // A browser sends a half-typed time as no time, which would mean “at once”.
  const halfTyped = when.validity.badInput;
  if (nextSlot.checked || !(halfTyped || (step === "approve" && !when.value))) return "";
  when.focus();
  return halfTyped ? "The time is not complete. Finish it, or clear it." : "Give a time, or tick “Next free slot”.";
}

/** Whether the writer means it, where a press cannot be undone. */
function isMeant(step) {
  if (step.startsWith("discard")) return confirm("Discard this unsaved work? It cannot be brought back.");
  const overridesTime = step === "publish_now" && (when.value || nextSlot.checked);
  return !overridesTime || confirm("Publish it now, and not at the time that is set?");
}

let sending = false;

form.addEventListener("submit", (event) => {
  const step = event.submitter?.value ?? "preview";
  const reason = step === "discard" ? "" : obstacle(step);
  if (reason) toast(reason, { error: true });
  if (reason || step === "preview" || !isMeant(step)) return event.preventDefault();
  autosave.handOver();
  refreshToken(form);
  sending = true;
});

switchToScript(form);
tabs.start(refresh);
thread.renumber();
const fitTexts = () => thread.parts().forEach((part) => thread.grow(thread.textOf(part)));
fitTexts();
window.matchMedia("(orientation: portrait)").addEventListener("change", fitTexts);
refresh();
autosave.start();

window.addEventListener("beforeunload", (event) => {
  if (!sending && (isUploading() || autosave.isAtRisk())) event.preventDefault();
  sending = false;
});
