// The official TypeScript client, given only a URL: node connect.js MCP_URL REDIRECT_URL
// It prints the consent page's address, and reads the address at which the browser ends.
// For each further line it makes that many calls at once, and prints whether each succeeded.
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const [url, redirectUrl] = process.argv.slice(2);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "TypeScript",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  redirectToAuthorization: (address) => console.log(address.href),
};
const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const client = new Client({ name: "tests", version: "1" });

const first = transport();
await client.connect(first).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});
await first.finishAuth(new URL((await lines.next()).value).searchParams);
await client.connect(transport());

const call = () => client.callTool({ name: "get_capabilities", arguments: {} });
for await (const count of lines) {
  const results = await Promise.all(Array.from({ length: Number(count) }, call));
  console.log(JSON.stringify(results.map((result) => !result.isError)));
}
await client.close();
