"use strict";

// The clipboard exists only on https and on this machine. Without it, the text can still be selected.
for (const button of navigator.clipboard ? document.querySelectorAll(".copyable [data-copy]") : []) {
  const text = button.previousElementSibling;
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 2000);
    } catch {
      getSelection().selectAllChildren(text);
    }
  });
}

// Above Save, a rule's form says what the rule will do.
const reach = document.querySelector("[data-reach]");
if (reach) {
  const form = reach.closest("form");
  let latest = 0;
  let timer;
  const describe = async () => {
    const mine = ++latest;
    const body = new URLSearchParams(new FormData(form));
    const html = await fetch(reach.dataset.reach, { method: "POST", body })
      .then((answer) => (answer.ok && !answer.redirected ? answer.text() : null))
      .catch(() => null);
    if (mine !== latest) return;
    if (html === null) reach.textContent = "Postdesk could not check what this rule lets through. Check that you are online and signed in.";
    else reach.innerHTML = html;
  };
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(describe, 150);
  });
  // After Back, the browser fills the fields in again only once the page is shown.
  addEventListener("pageshow", () => setTimeout(describe));
}
