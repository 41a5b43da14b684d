// A file takes a while to arrive, and a video to be converted, so the page says how far it is.
const POLL_MS = 600;

/** Shows the server's words in `element` until `stop` is called. Send `token` as the field `progress`. */
export function follow(address, element) {
  const token = crypto.getRandomValues(new Uint8Array(16)).reduce((hex, byte) => hex + byte.toString(16).padStart(2, "0"), "");
  let timer = setTimeout(poll, POLL_MS);
  async function poll() {
    // A lost answer only leaves the words as they were.
    const { step } = await fetch(`${address}?token=${token}`).then((answer) => answer.json()).catch(() => ({}));
    if (timer === null) return;
    if (step) element.textContent = step;
    timer = setTimeout(poll, POLL_MS);
  }
  function stop() {
    clearTimeout(timer);
    timer = null;
  }
  return { token, stop };
}

for (const form of document.querySelectorAll("form[data-adding]")) {
  const button = form.querySelector("button");
  const status = form.querySelector("[role=status]");
  let following = null;
  const show = (busy) => {
    button.disabled = busy;
    status.hidden = !busy;
    status.textContent = "Adding…";
  };
  form.addEventListener("submit", () => {
    show(true);
    following = follow(form.dataset.adding, status);
    form.elements.progress.value = following.token;
  });
  // The back button can bring the page back as it was left.
  window.addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    following?.stop();
    show(false);
  });
}
