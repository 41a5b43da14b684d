"use strict";

// Decides cards in place, and by keyboard. Without this script the same forms post as usual.
{
  const queue = document.querySelector("[data-queue]");
  const help = document.querySelector("[data-shortcuts]");
  const shortcutsOn = help?.querySelector("input");
  const cards = () => [...queue.querySelectorAll("[data-card]")];
  let current = null;
  let busy = false;

  function mark(card) {
    current?.classList.remove("current");
    current = card;
    card?.classList.add("current");
  }

  function goTo(card) {
    mark(card);
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "start" });
  }

  function onScreen(card) {
    const { top, bottom } = card.querySelector("[data-content]").getBoundingClientRect();
    return Math.min(bottom, window.innerHeight) - Math.max(top, 0) >= Math.min(80, bottom - top) - 1;
  }

  function complain(card, text) {
    const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert", textContent: text });
    card.querySelector(":scope > [role=alert]")?.remove();
    card.querySelector(".card-head").after(notice);
    goTo(card);
  }

  function showWaiting(waiting) {
    const count = document.querySelector("[data-review-count]");
    if (count) Object.assign(count, { textContent: waiting, hidden: waiting === "0" });
    if (!cards().length) {
      const ending = queue.querySelector(waiting === "0" ? "[data-cleared]" : "[data-more]");
      ending.hidden = false;
      queue.querySelector(".pager")?.remove();
      ending.scrollIntoView({ block: "nearest" });
      ending.querySelector("a")?.focus();
    }
  }

  async function decide(card, body) {
    const response = await fetch(location.href, { method: "POST", body, headers: { "X-Requested-With": "fetch" } });
    const waiting = response.headers.get("X-Waiting");
    if (waiting === null) throw new Error("The answer is not a card.");
    const answer = document.createElement("template");
    answer.innerHTML = await response.text();
    const replacement = answer.content.firstElementChild;
    const place = cards().indexOf(card);
    // Notes that were typed before another button was pressed.
    for (const typed of card.querySelectorAll("[name=note]")) {
      const action = typed.form.elements.action.value;
      const note = replacement.querySelector(`form:has([name=action][value=${action}]) [name=note]`);
      if (note && action !== body.get("action")) note.value = typed.value;
    }
    card.replaceWith(replacement);
    const next = cards()[place] ?? cards()[0];
    if (next) goTo(next);
    else mark(null);
    showWaiting(waiting);
    if (replacement.matches(".warning")) replacement.scrollIntoView({ block: "nearest" });
  }

  queue.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (busy) return;
    const card = event.target.closest("[data-card]");
    busy = card.ariaBusy = true;
    try {
      await decide(card, new URLSearchParams(new FormData(event.target, event.submitter)));
    } catch {
      complain(card, "Postdesk did not confirm that. Try again: nothing is done twice.");
    } finally {
      busy = card.ariaBusy = false;
    }
  });

  // By the second click of a double click, the next card's button may be under the pointer.
  queue.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  });

  for (const type of ["focusin", "pointerdown"]) {
    queue.addEventListener(type, (event) => mark(event.target.closest("[data-card]") ?? current));
  }

  function whileTyping(event) {
    const panel = event.target.closest(".offers details");
    if (!panel) return;
    if (event.key === "Escape") {
      panel.open = false;
      current.focus({ preventScroll: true });
    } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
      panel.querySelector("form").requestSubmit();
    }
  }

  function press(control) {
    const panel = control.closest("details");
    if (!panel) return control.click();
    panel.open = true;
    panel.querySelector("textarea, input:not([type=hidden])").focus();
    panel.querySelector("form").scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    // With a panel open, a letter is meant for its field even if the focus has slipped.
    const typing = event.target.closest("textarea, select, input:not([type=checkbox]), .offers details[open]");
    if (typing) return whileTyping(event);
    if (!current || !shortcutsOn.checked || busy || event.ctrlKey || event.metaKey || event.altKey) return;
    // On a keyboard with no Latin letters, the key's place stands for its letter.
    const key = (/^(?!\p{Script=Latin})\p{L}$/u.test(event.key) ? event.code.replace("Key", "") : event.key).toLowerCase();
    if (key === "j" || key === "k") {
      return goTo(cards()[cards().indexOf(current) + (key === "j" ? 1 : -1)] ?? current);
    }
    const control = [...current.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
    if (!control) return;
    event.preventDefault();
    if (event.repeat) return;
    const open = current.querySelector(".offers details[open] summary");
    if (onScreen(current)) press(open ?? control);
    else goTo(current);
  });

  if (help) {
    help.hidden = false;
    shortcutsOn.checked = localStorage.getItem("review-shortcuts") !== "off";
    shortcutsOn.addEventListener("change", () => localStorage.setItem("review-shortcuts", shortcutsOn.checked ? "on" : "off"));
    mark(cards()[0]);
  }
}
