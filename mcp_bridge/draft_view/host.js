// Talks to the client that frames this page, in MCP Apps' JSON-RPC over postMessage. It never calls a tool.
const main = document.querySelector("main");
const awaited = new Map();
let lastId = 0;
let offered = {};
let asked = {};

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

// Gives the result, or undefined if the client refuses.
const ask = (method, params) => new Promise((resolve) => {
  awaited.set(++lastId, resolve);
  send({ id: lastId, method, params });
});

const host = {
  // The frame may not navigate. Where the client will not open an address, it is shown, to be copied.
  link(label, url) {
    if (!/^https?:\/\//.test(url)) return null;
    const address = element("span", "", `${label}: `, element("span", "address", url));
    if (!offered.openLinks) return address;
    const anchor = Object.assign(element("a", "", label), { href: url });
    anchor.addEventListener("click", async (event) => {
      event.preventDefault();
      const answer = await ask("ui/open-link", { url });
      if (!answer || answer.isError) anchor.replaceWith(address);
    });
    return anchor;
  },

  async picture(draftId, fileHash, show) {
    if (!offered.serverResources) return;
    const answer = await ask("resources/read", { uri: `postdesk://drafts/${draftId}/pictures/${fileHash}` });
    const source = answer?.contents?.[0]?.text;
    if (source?.startsWith("data:image/")) show(source);
  },
};

function showResult(result) {
  const text = result.content?.find((block) => block.type === "text")?.text;
  try {
    main.replaceChildren(...draw(result.structuredContent ?? JSON.parse(text), asked, host));
  } catch {
    // Not one of Postdesk's results: the client's own error, say.
    main.replaceChildren(notice(result.isError ? "error" : "", text ?? "There is no draft to show."));
  }
}

function follow(context) {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

const NOTICES = new Map([
  ["ui/notifications/tool-input", (input) => { asked = input.arguments ?? {}; }],
  ["ui/notifications/tool-result", showResult],
  ["ui/notifications/host-context-changed", follow],
  ["ui/notifications/tool-cancelled", () => {
    main.replaceChildren(notice("warning", "The call was cancelled. It may have taken effect first, so check in Postdesk."));
  }],
]);

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (!data.method) {
    awaited.get(data.id)?.(data.result);
    awaited.delete(data.id);
  } else if (data.id === undefined) {
    NOTICES.get(data.method)?.(data.params ?? {});
  } else if (["ping", "ui/resource-teardown"].includes(data.method)) {
    send({ id: data.id, result: {} });
  } else {
    send({ id: data.id, error: { code: -32601, message: "Method not found" } });
  }
});

const greeting = await ask("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "Postdesk", version: "1" },
  appCapabilities: {},
});
offered = greeting?.hostCapabilities ?? {};
follow(greeting?.hostContext);
send({ method: "ui/notifications/initialized", params: {} });
new ResizeObserver(() => {
  send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(main.getBoundingClientRect().height) } });
}).observe(main);
