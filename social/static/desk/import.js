// Shows how far a long check or import is. The forms work without it.
"use strict";
(() => {
  const POLL_MS = 600;
  const form = document.querySelector("form[data-import]");
  if (!form) return;
  const panel = form.querySelector("[data-progress]");
  const bar = panel.querySelector("progress");
  const words = panel.querySelector("[role=status]");
  const file = form.querySelector("input[type=file]");

  async function poll() {
    if (panel.hidden) return;
    // A lost answer only leaves the bar where it was.
    const { step, done, total } = await fetch(panel.dataset.progress).then((answer) => answer.json()).catch(() => ({}));
    if (step) {
      words.textContent = total ? `${step}: ${done.toLocaleString()} of ${total.toLocaleString()}` : `${step}…`;
      if (total) bar.value = done / total;
      else bar.removeAttribute("value");
    }
    setTimeout(poll, POLL_MS);
  }

  file?.addEventListener("change", () => {
    const tooLarge = file.files[0]?.size > Number(file.dataset.maxBytes);
    file.setCustomValidity(tooLarge ? file.dataset.tooLarge : "");
    if (tooLarge) file.reportValidity();
  });

  // The preview follows each choice. Arrow keys change a closed list step by step, so they wait for Enter.
  const refresh = form.querySelector("[data-refresh]");
  let byKeyboard = false;
  form.addEventListener("keydown", () => { byKeyboard = true; });
  form.addEventListener("pointerdown", () => { byKeyboard = false; });
  form.addEventListener("change", (event) => {
    if (!refresh) return;
    // What is confirmed must be what was shown.
    for (const button of form.querySelectorAll("[name^=confirm]")) button.disabled = true;
    if (!byKeyboard && event.target.type !== "time") form.requestSubmit(refresh);
  });

  form.addEventListener("submit", () => {
    if (!panel.hidden) return;
    panel.hidden = false;
    words.textContent = file ? "Uploading…" : "Starting…";
    setTimeout(poll, POLL_MS);
  });

  // The back button can bring the page back as it was left.
  window.addEventListener("pageshow", () => { panel.hidden = true; });
})();
