// What the composer and the calendar share: asking the server, the toast and dialogs.
import { isSignedIn } from "./session.js";

export { refreshToken } from "./session.js";

const UNREACHABLE = "Postdesk cannot be reached. Nothing on this page is lost: try again in a moment.";
const SIGNED_OUT = "You are signed out. Sign in from another tab, then carry on here.";

/** The server's JSON, or {error: words}. It never throws. */
export async function ask(url, body, signal) {
  try {
    const response = await fetch(url, body ? { method: "POST", body, signal } : { signal });
    // With no cookies left, the token is refused before the sign-in is missed.
    if (response.redirected || (response.status === 403 && !isSignedIn())) return { error: SIGNED_OUT, signedOut: true };
    if (response.ok) return await response.json();
    if ([400, 413].includes(response.status)) return { error: "That is too large to send. Make it smaller." };
    if (response.status >= 500) return { error: `Postdesk had an error (HTTP ${response.status}). Try again in a moment.`, unanswered: true };
    return { error: `Postdesk refused that (HTTP ${response.status}). Copy what you need and reload the page.` };
  } catch {
    return { error: UNREACHABLE, unanswered: true };
  }
}

export function showError(notice, words) {
  notice.textContent = words ?? "";
  notice.hidden = !words;
}

const box = document.getElementById("toast");
const undoButton = box.querySelector("[data-undo]");
let undoLast = null;

export function toast(words, { undo = null, error = false, warning = false, signedOut = false } = {}) {
  undoLast = undo;
  undoButton.hidden = !undo;
  box.classList.toggle("is-error", error);
  box.classList.toggle("is-warning", warning);
  box.querySelector("[data-sign-in]").hidden = !signedOut;
  box.hidden = false;
  box.querySelector("[role=status]").textContent = words;
}

box.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  box.hidden = true;
  if (target === undoButton) undoLast();
});

document.addEventListener("click", ({ target }) => target.closest("dialog [data-close]")?.closest("dialog").close());
