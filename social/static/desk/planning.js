// What the composer and the calendar share: asking the server, the toast and dialogs.

const UNREACHABLE = "Postdesk cannot be reached. Nothing on this page is lost: try again in a moment.";
const SIGNED_OUT = "You are signed out. Sign in from another tab, then carry on here.";

/** Signing in again changes the token, so the cookie is fresher than the page. */
export function refreshToken(form) {
  const cookie = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
  if (cookie) form.elements.csrfmiddlewaretoken.value = cookie[1];
}

/** The server's JSON, or {error: words}. It never throws. */
export async function ask(url, body) {
  try {
    const response = await fetch(url, body ? { method: "POST", body } : {});
    if (response.redirected) return { error: SIGNED_OUT };
    if (response.ok) return await response.json();
    if ([400, 413].includes(response.status)) return { error: "That is too large to send. Make it smaller." };
    return { error: `Postdesk refused that (HTTP ${response.status}). Copy what you need and reload the page.` };
  } catch {
    return { error: UNREACHABLE };
  }
}

export function showError(notice, words) {
  notice.textContent = words ?? "";
  notice.hidden = !words;
}

const box = document.getElementById("toast");
const undoButton = box.querySelector("[data-undo]");
let undoLast = null;

export function toast(words, { undo = null, error = false } = {}) {
  undoLast = undo;
  undoButton.hidden = !undo;
  box.classList.toggle("is-error", error);
  box.hidden = false;
  box.querySelector("[role=status]").textContent = words;
}

box.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  box.hidden = true;
  if (target === undoButton) undoLast();
});

document.addEventListener("click", ({ target }) => target.closest("dialog [data-close]")?.closest("dialog").close());
