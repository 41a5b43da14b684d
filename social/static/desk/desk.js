"use strict";

// A menu closes when one taps, clicks or tabs elsewhere, or presses Escape.
for (const type of ["click", "pointerdown", "focusin"]) {
  document.addEventListener(type, (event) => {
    for (const menu of document.querySelectorAll(".menu[open]")) {
      // Safari focuses the <main> around a button that is pressed, which is no move away from it.
      const around = type === "focusin" && event.target.contains(menu);
      if (!around && !menu.contains(event.target)) menu.open = false;
    }
  });
}

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (menu && event.key === "Escape") {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// Django gives the fields of a table of forms no labels, so each takes its column's heading.
for (const field of document.querySelectorAll(".tabular td > :is(input, select):not([aria-label])")) {
  const heading = field.closest("table").tHead.rows[0].cells[field.parentElement.cellIndex];
  if (heading) field.setAttribute("aria-label", heading.textContent.trim());
}

// Django's two-list chooser, which it builds on load, names an icon that has no role to carry a name.
window.addEventListener("load", () => {
  for (const icon of document.querySelectorAll(".search-label-icon")) icon.setAttribute("role", "img");
});

// Django labels its search box with a picture only.
document.getElementById("searchbar")?.setAttribute("aria-label", "Search");
