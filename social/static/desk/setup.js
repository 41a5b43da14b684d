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
