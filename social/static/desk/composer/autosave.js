// Saves as you type: at once in this browser, and a moment later as a private copy on the server.
import { ask } from "../planning.js";
import { fields, form } from "./form.js";
import * as outbox from "./outbox.js";
import { unsplitText } from "./parts.js";

const PAUSE_MS = 500;
const RETRY_MS = 3000;

const { writer, token, revision, restored, restored_revision: restoredRevision } = form.elements;
const status = document.getElementById("autosaved");
let unsent = null; // the outbox's entry for this page
let inOutbox = false;
let failed = false;
let timer = null;
let leaving = false;

export const isAtRisk = () => Boolean(unsent) && (failed || !inOutbox);

function say(words, isError = false) {
  status.role = isError ? "alert" : null;
  status.classList.toggle("is-error", isError);
  if (status.textContent !== words) status.textContent = words;
}

function bodyOf(pairs) {
  const body = new FormData();
  for (const [name, value] of pairs) body.append(name, value);
  body.set("csrfmiddlewaretoken", fields().get("csrfmiddlewaretoken"));
  return body;
}

function record() {
  revision.value = Number(revision.value) + 1;
  const typed = fields({ long_text: unsplitText(), csrfmiddlewaretoken: "" });
  unsent = { token: token.value, revision: Number(revision.value), fields: [...typed] };
  inOutbox = outbox.put(unsent);
  if (form.autocomplete === "off") return;
  // From now on Back and reload lead to the copy, and the browser's own restoring must not mix in.
  history.replaceState(null, "", form.getAttribute("action"));
  form.setAttribute("autocomplete", "off");
}

function sendIn(delay) {
  timer ??= setTimeout(send, delay);
}

async function send() {
  const entry = unsent;
  const { kept, error } = await ask(form.dataset.autosave, bodyOf(entry.fields));
  timer = null;
  failed = Boolean(error);
  if (error) {
    say(`${inOutbox ? "Kept in this browser only." : "Not saved."} ${error}`, true);
    return sendIn(RETRY_MS);
  }
  // The next page may have been drawn before this arrived. The outbox is how it finds out.
  if (!leaving) outbox.remove(entry);
  if (unsent !== entry) return sendIn(PAUSE_MS);
  unsent = null;
  const time = new Date().toLocaleTimeString([], { timeStyle: "short" });
  say(kept ? `Autosaved at ${time}. Only you can see this copy.` : "No unsaved changes.");
}

function changed() {
  leaving = false;
  record();
  if (!failed) say("Saving…");
  sendIn(PAUSE_MS);
}

/** The form itself is about to go. Until it has arrived, the outbox holds what it says. */
export const handOver = record;

/** Why Postdesk will not take this writer's work now, or nothing if it will. It sends none of the work. */
export async function whyCutOff() {
  const { error } = await ask(form.dataset.autosave, bodyOf([["writer", writer.value]]));
  return error;
}

export async function untilConnected() {
  while (await whyCutOff()) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
}

/** Sends what earlier pages could not, and shows it unless something has been typed here since. */
async function sendLeftovers() {
  const before = revision.value;
  // After a quick reload, the copy that the address asks for may have arrived only in time to be listed.
  const asked = new URLSearchParams(location.search).get("copy");
  const listed = [...form.querySelectorAll("[data-copy]")].map((row) => row.dataset.copy);
  const shown = listed.filter((copy) => !copy.startsWith(`${asked}:`));
  shown.push(`${restored.value}:${restoredRevision.value}`);
  let news = false;
  for (const entry of outbox.entries().filter((each) => each.token !== token.value)) {
    const { kept, error } = await ask(form.dataset.autosave, bodyOf(entry.fields));
    if (error) continue;
    outbox.remove(entry);
    news ||= kept ? !shown.includes(`${entry.token}:${entry.revision}`) : entry.token === restored.value;
  }
  if (news && revision.value === before && !("unsaved" in form.dataset)) location.reload();
}

/** A page takes the place of the copy that it was restored from, unless that one's tab is still open. */
function meetOtherTabs() {
  const tabs = new BroadcastChannel("postdesk:composer");
  tabs.onmessage = ({ data }) => {
    if (data.asks === token.value) tabs.postMessage({ isOpen: token.value });
    if (data.isOpen === restored.value) restored.value = "";
  };
  if (restored.value) tabs.postMessage({ asks: restored.value });
}

function sendOnLeaving() {
  if (unsent) navigator.sendBeacon(form.dataset.autosave, bodyOf(unsent.fields));
}

export function start() {
  form.addEventListener("input", ({ target }) => target.type === "file" || changed());
  window.addEventListener("beforeunload", () => {
    leaving = true;
    sendOnLeaving();
  });
  document.addEventListener("visibilitychange", () => document.hidden && sendOnLeaving());
  // A page from the browser's memory does not know what became of its work.
  window.addEventListener("pageshow", ({ persisted }) => persisted && navigator.onLine && location.reload());
  if ("unsaved" in form.dataset) changed();
  sendLeftovers();
  meetOtherTabs();
}
