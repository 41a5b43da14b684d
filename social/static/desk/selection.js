"use strict";

// "Select all" and the count of ticked rows in the draft list.
{
  const form = document.querySelector("[data-selection]");
  const all = form?.querySelector("[data-select-all]");
  if (all) {
    const boxes = [...form.querySelectorAll("input[name=id]")];
    const show = () => {
      const count = boxes.filter((box) => box.checked).length;
      all.checked = count === boxes.length;
      all.indeterminate = count > 0 && !all.checked;
      form.querySelector("[data-selected]").textContent = count ? `${count} selected` : "Select all";
      form.querySelector(".bulk-bar button").disabled = !count;
    };
    all.closest("label").hidden = false;
    form.addEventListener("change", (event) => {
      if (event.target === all) for (const box of boxes) box.checked = all.checked;
      show();
    });
    window.addEventListener("pageshow", show);
  }
}
