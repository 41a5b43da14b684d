// Turns a quote, which X's self-serve plans refuse, into a link at the end of the first part.
import { toast } from "../planning.js";
import { changed, form } from "./form.js";
import { grow, parts, textOf } from "./parts.js";
import { open } from "./tabs.js";

export function quoteToLink(_part, button) {
  const { link, typed, prefix } = button.dataset;
  const quote = form.elements[`${prefix}quote_of`];
  // The button is from the server's last answer, and the field may have changed since.
  if (quote.value.trim() !== typed) return;
  open(prefix);
  const text = textOf(parts()[0]);
  const before = text.value;
  const linked = before.split(/\s/).includes(link) ? before : `${before}${/\S$/.test(before) ? " " : ""}${link}`;
  const show = (words, target) => {
    text.value = words;
    quote.value = target;
    grow(text);
    text.focus();
    changed();
  };
  show(linked, "");
  toast("The quote is now a link in the text.", {
    undo() {
      if (text.value !== linked || quote.value) return toast("The post has changed since, so it stays as it is.");
      show(before, typed);
    },
  });
}
