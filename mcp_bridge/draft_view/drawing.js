// Turns a tool's result into elements. Whatever comes from the result is added as text, never as markup.
const STATES = { draft: "Not submitted", pending: "Waiting for review", unconfirmed: "Unconfirmed: may be live" };
const NETWORKS = { x: "X", bluesky: "Bluesky", mastodon: "Mastodon" };
const KINDS = { image: "Picture", gif: "GIF", video: "Video" };
const FLAGS = { sensitive: "Sensitive", made_with_ai: "Made with AI", paid_partnership: "Paid partnership" };
const LINKED = /(https?:\/\/\S*[^\s.,;:!?)"']|(?<![\p{L}\p{N}])[@#][\p{L}\p{N}_](?:[\p{L}\p{N}_.@-]*[\p{L}\p{N}_])?)/u;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.flat().filter(Boolean));
  return made;
}

const written = (className, ...text) => Object.assign(element("div", className, ...text), { dir: "auto" });
const notice = (tone, text) => element("p", `notice ${tone}`, text);
const quiet = (text) => text && element("span", "quiet", text);
const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);
const count = (number, unit) => `${number} ${unit}${number === 1 ? "" : "s"}`;

// With the offset that it came with, so a draft's time is the account's wherever the reader is.
function clock(iso) {
  const [, wall, offset] = /^(.{16}).*?(Z|[+-]\d\d:\d\d)$/.exec(iso) ?? [];
  if (!wall) return iso;
  const shown = new Date(`${wall}Z`).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
  return `${shown} UTC${["Z", "+00:00"].includes(offset) ? "" : offset}`;
}

function timeOf(draft) {
  const planned = draft.scheduled_for_local ?? draft.scheduled_for;
  if (["scheduled", "queued"].includes(draft.state)) {
    const due = draft.due_at_local ?? planned;
    return due && `Due ${clock(due)}`;
  }
  if (planned) return `Planned for ${clock(planned)}`;
  return { draft: "No time set", pending: "Goes out once approved" }[draft.state];
}

function badge(draft) {
  if (draft.dry_run) return element("span", "badge", "Dry run: nothing saved");
  if (draft.changes_requested && draft.state === "draft") return element("span", "badge warning", "Changes requested");
  return draft.state && element("span", `badge ${draft.state}`, STATES[draft.state] ?? capital(draft.state));
}

function mediaOf(draft, media, host) {
  const tiles = media.map((item) => {
    const tile = element("div", "tile", element("span", "kind", KINDS[item.kind] ?? "File"));
    if (draft.id && item.file_hash && item.kind !== "video") {
      host.picture(draft.id, item.file_hash, (src) => {
        tile.replaceChildren(Object.assign(new Image(), { src, alt: item.alt_text || "No alt text" }));
        if (item.kind === "gif") tile.append(element("span", "post-badge", "GIF"));
      });
    }
    return tile;
  });
  const alts = media.map((item, index) => {
    const label = media.length > 1 ? `ALT ${index + 1}` : "ALT";
    return item.alt_text && element("div", "post-alt", element("b", "", label), element("span", "", item.alt_text));
  });
  return [element("div", `post-media post-media-${media.length}`, tiles), ...alts];
}

function pollOf({ options, duration_minutes: minutes }) {
  const [size, unit] = [[1440, "day"], [60, "hour"]].find(([each]) => minutes % each === 0) ?? [1, "minute"];
  const choices = options.map((option) => written("post-choice", option));
  return element("div", "post-poll", choices, element("div", "post-target", `Poll · ${count(minutes / size, unit)}`));
}

function post(draft, part, index, total, host) {
  const pieces = (part.text ?? "").split(LINKED).map((piece, at) => (at % 2 ? element("span", "post-link", piece) : piece));
  const media = part.media ?? Array.from({ length: part.media_count ?? 0 }, () => ({}));
  const author = element(
    "div", "post-author",
    element("bdi", "post-name", draft.account ? `@${draft.account}` : "Your account"),
    draft.network && element("span", "post-handle", NETWORKS[draft.network] ?? draft.network),
    draft.sandbox && element("span", "post-flag", "Sandbox"),
    total > 1 && element("span", "post-number", `${index + 1}/${total}`),
  );
  const body = element(
    "div", "post-body", author,
    !index && draft.reply_to && element("div", "post-target", `Replying to post ${draft.reply_to}`),
    !index && draft.after_draft_id && element("div", "post-target", `Replying to draft ${draft.after_draft_id}`),
    draft.content_warning && written("post-quote", `Content warning: ${draft.content_warning}`),
    written("post-text", pieces),
    media.length && mediaOf(draft, media, host),
    part.poll && pollOf(part.poll),
    !index && draft.quote_tweet_id && element("div", "post-quote", `Quoting post ${draft.quote_tweet_id}`),
    part.url && element("div", "post-target", part.deleted ? "Posted, then deleted" : host.link("See the post", part.url)),
  );
  const avatar = element("span", "post-avatar", capital([...(draft.account || "?")][0]));
  const rail = Object.assign(element("div", "post-rail", avatar), { ariaHidden: "true" });
  return element("article", "post", rail, body);
}

function preview(draft, host) {
  const { parts } = draft;
  const flags = Object.keys(FLAGS).filter((name) => draft[name]).map((name) => FLAGS[name]);
  if (draft.reply_settings) flags.push(`Replies: ${draft.reply_settings}`);
  return element(
    "div", "post-preview",
    parts.map((part, index) => post(draft, part, index, parts.length, host)),
    flags.length && element("div", "post-options", flags.map((flag) => element("span", "post-flag", flag))),
  );
}

function comment({ author, text, at }) {
  const head = element("div", "line", element("bdi", "", element("b", "", author)), quiet(at && clock(at)));
  return element("div", "comment", head, written("words", text));
}

function card(draft, host, { headed = true } = {}) {
  // If a dry run would wait, its warnings say so.
  const reason = draft.dry_run ? draft.policy_would_allow && "Once submitted, it would need no review." : draft.reason;
  const comments = draft.comments ?? [];
  const noted = draft.review_note && ![reason, ...comments.map((each) => each.text)].some((text) => text && text.includes(draft.review_note));
  const cost = draft.estimated_cost_usd > 0 && !draft.sandbox && `About $${draft.estimated_cost_usd}`;
  const action = draft.state === "pending" ? "Review in Postdesk" : "Open in Postdesk";
  return element(
    "section", "card",
    headed && element("div", "line", badge(draft), quiet(timeOf(draft))),
    reason && notice(draft.state ?? "", reason),
    preview(draft, host),
    (draft.warnings ?? []).map((warning) => notice("warning", warning)),
    noted && comment({ author: "Reviewer", text: draft.review_note }),
    comments.map(comment),
    element(
      "div", "line",
      draft.review_url && host.link(action, draft.review_url),
      element("span", "quiet aside", [draft.id && `Draft ${draft.id}`, cost].filter(Boolean).join(" · ")),
    ),
  );
}

// Folded, since there may be fifty. A draft is drawn, and its pictures fetched, when it is opened.
function row(draft, host) {
  const warnings = draft.warnings?.length && element("span", "badge warning", count(draft.warnings.length, "warning"));
  const opening = element("bdi", "opening", draft.parts[0].text.slice(0, 200));
  const details = element("details", "", element("summary", "", badge(draft), warnings, quiet(timeOf(draft)), opening));
  details.addEventListener("toggle", () => details.append(card(draft, host, { headed: false })), { once: true });
  return details;
}

// A dry run's result has only the texts. The rest of the post is in the arguments of the call.
function tried(result, asked) {
  const options = asked.poll_options;
  const poll = Array.isArray(options) && options.length && { options, duration_minutes: Number(asked.poll_duration_minutes ?? 1440) };
  const flags = Object.fromEntries(Object.keys(FLAGS).map((name) => [name, String(asked[name]) === "true"]));
  const { reply_to, quote_tweet_id, reply_settings, content_warning } = asked;
  const parts = result.parts.map((part, index) => ({ poll: !index && poll, ...part }));
  return { ...flags, reply_to, quote_tweet_id, reply_settings, content_warning, ...result, parts };
}

function draw(body, asked, host) {
  const data = body.data ?? {};
  if (body.error) {
    const part = Number.isInteger(body.error.tweet_index) ? `, part ${body.error.tweet_index + 1}` : "";
    const about = [body.error.code + part, data.draft_id && `Draft ${data.draft_id}`].filter(Boolean).join(" · ");
    return [notice("error", body.error.message), quiet(about)];
  }
  const found = (data.drafts ?? [data]).map((each) => (each.dry_run ? tried(each, asked) : each));
  const drafts = found.map((draft) => ({ sandbox: body.meta?.sandbox, ...draft }));
  if (drafts.length === 1) return [card(drafts[0], host)];
  return [element("b", "", count(drafts.length, "draft")), ...drafts.map((draft) => row(draft, host))];
}
