// Attaching files: chosen, dropped, pasted or picked from the library.
import { follow } from "../media.js";
import { ask, toast } from "../planning.js";
import { untilConnected, whyCutOff } from "./autosave.js";
import { changed, fields, form } from "./form.js";
import { isOpen, parts, renumber, textOf } from "./parts.js";
import { stopFollowing } from "./tabs.js";

// One at a time, so that each is checked against those before it.
let queue = Promise.resolve();
let waiting = 0;

export const isUploading = () => waiting > 0;

function attach(part, name, source) {
  const note = Object.assign(document.createElement("p"), { className: "notice", textContent: `Adding ${name}…` });
  part.querySelector(".part-notes").append(note);
  waiting += 1;
  stopFollowing();
  const list = part.parentElement;
  queue = queue.then(async () => {
    const send = async () => {
      const { token: progress, stop } = follow(form.dataset.progress, note);
      const place = { tab: list.dataset.prefix, part: [...list.children].indexOf(part) };
      const answer = await ask(form.dataset.attach, fields({ ...place, progress, ...source }));
      stop();
      return answer;
    };
    let { html, error } = await send();
    while (error && (await whyCutOff())) {
      note.textContent = `${name} will be added when Postdesk answers again. Keep this page open.`;
      await untilConnected();
      ({ html, error } = await send());
    }
    waiting -= 1;
    if (error) {
      note.classList.add("error");
      note.textContent = `${name} was not attached. ${error}`;
      return;
    }
    note.remove();
    part.querySelector(".part-files").insertAdjacentHTML("beforeend", html);
    renumber();
    changed();
  });
}

function forgetRefusals(part) {
  for (const refusal of part.querySelectorAll(".part-notes .error")) refusal.remove();
}

function upload(part, files) {
  if (!isOpen(part)) return toast("That part is already posted, so it cannot change.", { error: true });
  forgetRefusals(part);
  for (const file of files) attach(part, file.name, { upload: file });
}

export function detach(part, button) {
  const attached = button.closest(".attached");
  attached.remove();
  forgetRefusals(part);
  textOf(part).focus();
  changed();
  toast("The file is removed.", {
    undo() {
      part.querySelector(".part-files").append(attached);
      renumber();
      changed();
    },
  });
}

const partAt = (element) => element.closest?.(".part") ?? parts().at(-1);
const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
const highlight = (target) => parts().forEach((part) => part.classList.toggle("is-target", part === target));

form.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  upload(partAt(target), [...target.files]);
  target.value = "";
});

form.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  // Office programs put a picture of the copied text on the clipboard too.
  if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  upload(partAt(event.target), [...files]);
});

// On the whole page, because a file dropped beside the form would replace the page.
document.addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  highlight(partAt(event.target));
});
document.addEventListener("dragleave", (event) => event.relatedTarget || highlight(null));
document.addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  highlight(null);
  upload(partAt(event.target), [...event.dataTransfer.files]);
});

const library = document.getElementById("library");
const search = library.querySelector("input");
let pickingFor = null;

async function listFiles() {
  const words = search.value;
  const { html, error } = await ask(`${form.dataset.library}?${new URLSearchParams({ q: words })}`);
  if (words !== search.value) return;
  const shelf = library.querySelector("[data-files]");
  if (error) shelf.textContent = error;
  else shelf.innerHTML = html;
}

export function openLibrary(part) {
  pickingFor = part;
  library.showModal();
  listFiles();
}

search.addEventListener("input", listFiles);
library.addEventListener("click", ({ target }) => {
  const file = target.closest("[data-pick]");
  if (!file) return;
  library.close();
  forgetRefusals(pickingFor);
  attach(pickingFor, file.title, { picked: file.dataset.pick });
});
