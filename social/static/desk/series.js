// Shows only the fields that the chosen repeat needs, and keeps the next dates up to date.

const form = document.querySelector("[data-series]");
const dates = form.querySelector("[data-dates]");
const texts = form.querySelector("[data-texts]");
const add = form.querySelector("[data-add]");
const UNITS = { daily: "days", weekly: "weeks", yearly: "years" };
const PAUSE_MS = 250;
let timer;
let latest;

function showFields() {
  const repeat = form.elements.repeat.value;
  const wanted = repeat === "other" ? ["other"] : ["plain", repeat];
  for (const field of form.querySelectorAll("[data-only]")) field.hidden = !wanted.includes(field.dataset.only);
  form.querySelector("[data-unit]").textContent = `how many ${UNITS[repeat] ?? "months"}`;
}

async function showDates() {
  const mine = (latest = Symbol());
  const body = new URLSearchParams(new FormData(form));
  const cookie = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
  if (cookie) body.set("csrfmiddlewaretoken", cookie[1]);
  let html = null;
  try {
    const response = await fetch(form.dataset.series, { method: "POST", body, redirect: "error" });
    if (response.ok) html = await response.text();
  } catch {
    // Told below.
  }
  if (mine !== latest) return; // a newer answer is on its way
  if (html === null) dates.textContent = "The dates cannot be shown just now. What you typed is kept.";
  else dates.innerHTML = html;
}

form.addEventListener("input", () => {
  showFields();
  clearTimeout(timer);
  timer = setTimeout(showDates, PAUSE_MS);
});

add.hidden = false;
add.addEventListener("click", () => {
  const field = texts.lastElementChild.cloneNode(true);
  field.querySelector("span").textContent = `Text ${texts.children.length + 1}`;
  field.querySelector("textarea").value = "";
  texts.append(field);
  field.querySelector("textarea").focus();
});

// Also after Back, when the browser has put the typed values in again.
window.addEventListener("pageshow", () => {
  showFields();
  showDates();
});
