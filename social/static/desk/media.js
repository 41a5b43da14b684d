// A large file takes a while to arrive, so the form says that it is at work.
"use strict";

for (const form of document.querySelectorAll("form[data-adding]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  const show = (busy) => {
    button.disabled = busy;
    button.textContent = busy ? "Adding…" : label;
  };
  form.addEventListener("submit", () => show(true));
  window.addEventListener("pageshow", () => show(false));
}
