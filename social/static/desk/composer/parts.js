// Adding, removing, reordering and splitting the parts of a thread.
import { ask, showError, toast } from "../planning.js";
import { changed, fields, form, switchToScript } from "./form.js";

const MAX_PARTS = Number(form.dataset.maxParts);

/** The list of parts on the open tab. */
export const openList = () => form.querySelector(".composer-panel:not([hidden]) .parts");
export const parts = () => [...openList().children];
export const textOf = (part) => part.querySelector(".part-text");
export const isOpen = (part) => Boolean(part) && !("posted" in part.dataset);
const choicesOf = (part) => [...part.querySelectorAll(".part-poll :is(input, textarea)")];
const isEmpty = (part) =>
  !textOf(part).value.trim() && !part.querySelector(".attached") && !choicesOf(part).some((each) => each.value);

export function grow(textarea) {
  const scrolled = window.scrollY;
  textarea.style.height = "auto";
  textarea.style.height = `${textarea.scrollHeight}px`;
  window.scrollTo({ top: scrolled });
}

export const renumber = () => form.querySelectorAll(".parts").forEach(renumberList);

/** A field's name begins with its tab's prefix, and ends in the number of its part. */
function renumberList(list) {
  [...list.children].forEach((part, index) => {
    for (const field of part.querySelectorAll("[name]")) {
      field.name = field.name.replace(/^(?:a\d+-)?(\w+)-\d+$/, `${list.dataset.prefix}$1-${index}`);
    }
    part.ariaLabel = part.querySelector("[data-title]").textContent = `Part ${index + 1}`;
    textOf(part).ariaLabel = `Text of part ${index + 1}`;
    textOf(part).placeholder = index ? "Carry on…" : "What's happening?";
    if (!isOpen(part)) return;
    part.querySelector("[data-do=up]").disabled = !isOpen(part.previousElementSibling);
    part.querySelector("[data-do=down]").disabled = !part.nextElementSibling;
  });
}

function rearranged() {
  renumber();
  changed();
}

function insertAfter(previous, text = "") {
  const part = document.getElementById("blank-part").content.firstElementChild.cloneNode(true);
  switchToScript(part);
  previous.after(part);
  textOf(part).value = text;
  grow(textOf(part));
  return part;
}

function refusalOfMore(count) {
  const total = parts().length + count;
  return total > MAX_PARTS ? `That would make ${total} parts, and a thread has at most ${MAX_PARTS}.` : "";
}

export function add(after) {
  const refusal = refusalOfMore(1);
  if (refusal) return toast(refusal, { error: true });
  textOf(insertAfter(isOpen(after) ? after : parts().at(-1))).focus();
  rearranged();
}

export function remove(part) {
  const list = openList();
  const index = parts().indexOf(part);
  const neighbour = part.previousElementSibling ?? part.nextElementSibling ?? insertAfter(part);
  part.remove();
  textOf(neighbour).focus();
  rearranged();
  if (isEmpty(part)) return;
  toast(`Part ${index + 1} is removed.`, {
    undo() {
      list.insertBefore(part, list.children[index] ?? null);
      textOf(part).focus();
      rearranged();
    },
  });
}

/** It is the neighbour that moves, so the cursor and the undo history stay in this part. */
export function move(part, step) {
  const neighbour = step < 0 ? part.previousElementSibling : part.nextElementSibling;
  if (!isOpen(part) || !isOpen(neighbour)) return;
  const focused = document.activeElement;
  if (step < 0) part.after(neighbour);
  else part.before(neighbour);
  rearranged();
  if (focused.disabled) textOf(part).focus();
  part.scrollIntoView({ block: "nearest" });
}

export function togglePoll(part) {
  const poll = part.querySelector(".part-poll");
  const typed = choicesOf(part).map((choice) => choice.value);
  const show = (open, values) => {
    poll.open = open;
    choicesOf(part).forEach((choice, index) => (choice.value = values[index] ?? ""));
    part.querySelector("[data-do=poll]").textContent = open ? "Remove poll" : "Poll";
    if (open) choicesOf(part)[0].focus();
    changed();
  };
  show(!poll.open, []);
  if (typed.some(Boolean)) toast("The poll is removed.", { undo: () => show(true, typed) });
}

/** Puts the first text in `part`, and the others in new parts after it. */
function spread(part, texts) {
  textOf(part).value = texts[0];
  grow(textOf(part));
  let last = part;
  const added = texts.slice(1).map((text) => (last = insertAfter(last, text)));
  textOf(last).focus();
  rearranged();
  return added;
}

export async function split(part) {
  const whole = textOf(part).value;
  const { texts, error } = await ask(form.dataset.split, fields({ long_text: whole, tab: openList().dataset.prefix }));
  if (textOf(part).value !== whole || part.parentElement !== openList()) return;
  const refusal = error ?? refusalOfMore(texts.length - 1);
  if (refusal) return toast(refusal, { error: true });
  const added = spread(part, texts);
  toast(`Split into ${texts.length} parts.`, {
    undo() {
      const now = [part, ...added];
      const worked = (each, index) => textOf(each).value !== texts[index] || (index && each.querySelector(".attached"));
      if (now.some(worked)) return toast("The parts have changed since, so they stay as they are.");
      for (const each of added) each.remove();
      spread(part, [whole]);
    },
  });
}

const dialog = document.getElementById("long-text");
const longText = dialog.querySelector("textarea");
export const askForLongText = () => dialog.showModal();
export const unsplitText = () => (dialog.open ? longText.value : "");

if (longText.value) askForLongText();
for (const type of ["input", "close"]) dialog.addEventListener(type, changed);

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { target: sheet, submitter } = event;
  submitter.disabled = true;
  const asked = { ...Object.fromEntries(new FormData(sheet)), tab: openList().dataset.prefix };
  const { texts, error } = await ask(form.dataset.split, fields(asked));
  submitter.disabled = false;
  const last = parts().at(-1);
  const refusal = error ?? refusalOfMore(texts.length - Number(isEmpty(last)));
  showError(dialog.querySelector(".notice"), refusal);
  if (refusal) return;
  dialog.close();
  sheet.reset();
  longText.value = "";
  spread(isEmpty(last) ? last : insertAfter(last), texts);
});
