// The form that the composer's modules work on.
import { refreshToken } from "../planning.js";

export const form = document.getElementById("composer");

/** The fields as they stand, and any others. Files travel one by one, when attached. */
export function fields(others = {}) {
  refreshToken(form);
  const data = new FormData(form);
  for (const input of form.querySelectorAll("input[type=file]")) data.delete(input.name);
  for (const [name, value] of Object.entries(others)) data.set(name, value);
  return data;
}

/** For changes that a script makes, which the browser does not announce. */
export function changed() {
  form.dispatchEvent(new Event("input"));
}

export function switchToScript(root) {
  for (const element of root.querySelectorAll("[data-scripted]")) element.hidden = false;
  for (const element of root.querySelectorAll("[data-unscripted]")) element.hidden = true;
}
