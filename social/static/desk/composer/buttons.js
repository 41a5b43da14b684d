// Tells the stylesheet how tall the bar of buttons is, and how much of a phone's screen the keyboard covers.
const bar = document.querySelector(".composer-buttons");
const { style } = document.documentElement;

new ResizeObserver(() => style.setProperty("--bar", `${bar.offsetHeight}px`)).observe(bar);

function clearKeyboard() {
  const { height, offsetTop, scale } = visualViewport;
  const covered = scale > 1.3 ? 0 : window.innerHeight - height - offsetTop; // a pinch is no keyboard
  style.setProperty("--keyboard", `${Math.max(0, Math.round(covered))}px`);
}

for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, clearKeyboard);
