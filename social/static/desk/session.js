// Keeps every form working on a page that was left open across a sign-in, and sends each only once.

const sessionPage = document.querySelector("meta[name=session-page]")?.content;

/** Signing in again changes the token, so the cookie is fresher than the page. */
export function refreshToken(form) {
  const cookie = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
  const field = form.elements.csrfmiddlewaretoken;
  if (cookie && field) field.value = cookie[1];
}

/** Throws if Postdesk cannot be reached. It blocks, because a submit event cannot wait for a promise. */
export function isSignedIn() {
  const request = new XMLHttpRequest();
  request.open("HEAD", sessionPage, false);
  request.send();
  if (request.status >= 500) throw new Error(`HTTP ${request.status}`);
  return request.status === 204;
}

const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const notice = create("p", { className: "notice error not-sent", role: "alert" });
// It lies over the header, so there must be a way to be rid of it.
const dismiss = create("button", { type: "button", className: "button small plain", ariaLabel: "Dismiss", textContent: "✕" });
dismiss.addEventListener("click", () => notice.remove());

function whyNotSend() {
  try {
    if (isSignedIn()) return null;
    const link = create("a", { href: sessionPage, target: "_blank", textContent: "Sign in again in a new tab" });
    return ["Nothing was sent, because you were signed out. ", link, ", then try again here. What you typed is kept."];
  } catch {
    return ["Nothing was sent, because Postdesk cannot be reached. What you typed is kept: try again in a moment."];
  }
}

// While the next page loads, a second press would copy a draft twice, or send a code that is used up.
const PRESS_AGAIN_MS = 5000;
const pressedAt = new Map();
const pressed = (event) => event.submitter ?? event.target;
window.addEventListener("submit", (event) => event.defaultPrevented || pressedAt.set(pressed(event), performance.now()));
window.addEventListener("pageshow", ({ persisted }) => persisted && pressedAt.clear());

function stop(event) {
  event.preventDefault();
  event.stopPropagation();
}

// It captures, so a page's own script sees only a form that can be sent.
window.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.elements.csrfmiddlewaretoken) return;
  if (performance.now() - pressedAt.get(pressed(event)) < PRESS_AGAIN_MS) return stop(event);
  const why = sessionPage && !form.matches("[data-needs-no-session]") && whyNotSend();
  refreshToken(form);
  if (!why) return notice.remove();
  stop(event);
  notice.replaceChildren(dismiss, ...why);
  (form.closest("dialog") ?? document.body).append(notice);
}, { capture: true });
