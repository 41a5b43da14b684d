// Holds a page's fields in this browser until the server has them. Each user has an outbox of their own.
import { form } from "./form.js";

const PREFIX = "postdesk:unsent:";
const OWN = `${PREFIX}${form.elements.writer.value}:`;
const KEEP_MS = form.dataset.keepDays * 24 * 60 * 60 * 1000;

/** A browser may forbid storage, or have no room left. */
function attempt(use, otherwise) {
  try {
    return use();
  } catch {
    return otherwise;
  }
}

const read = (key) => JSON.parse(localStorage.getItem(key));

/** Whether it could be stored. An entry is {token, revision, fields}. */
export const put = (entry) =>
  attempt(() => {
    localStorage.setItem(OWN + entry.token, JSON.stringify({ ...entry, at: Date.now() }));
    return true;
  }, false);

/** A later revision stays. */
export const remove = ({ token, revision }) =>
  attempt(() => read(OWN + token)?.revision <= revision && localStorage.removeItem(OWN + token));

/** This user's entries. Anyone's that are too old are removed on the way. */
export const entries = () =>
  attempt(() => {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(PREFIX) && read(key).at < Date.now() - KEEP_MS) localStorage.removeItem(key);
    }
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(OWN))
      .map(read);
  }, []);
