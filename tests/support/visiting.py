"""Using a running installation from outside: as an agent over MCP, and as staff with a plain HTTP session."""

from html.parser import HTMLParser
from urllib.parse import urljoin

import anyio
from mcp import Client, stdio_client


def call_tools(desk, *calls, flags=()):
    """Starts `run_mcp`, makes each (name, arguments) call with the SDK's client, and gives the results."""

    async def converse():
        with (desk.folder / "run_mcp.log").open("a") as log:
            async with Client(stdio_client(desk.mcp_parameters(*flags), errlog=log)) as client:
                return [(await client.call_tool(*call)).structured_content for call in calls]

    return anyio.run(converse)


class Page(HTMLParser):
    """A page's links, and its forms' hidden fields."""

    def __init__(self, answer):
        super().__init__()
        answer.raise_for_status()
        self.url, self.text, self.links, self.forms = answer.url, answer.text, [], []
        self.feed(answer.text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "a" and attrs.get("href"):
            self.links.append(urljoin(self.url, attrs["href"]).partition("#")[0])
        elif tag == "form":
            self.forms.append((urljoin(self.url, attrs.get("action") or ""), {}))
        elif tag == "input" and attrs.get("type") == "hidden" and self.forms:
            self.forms[-1][1][attrs["name"]] = attrs.get("value", "")

    def press(self, session, action, **typed):
        url, fields = next(form for form in self.forms if form[1].get("action") == action)
        return Page(session.post(url, fields | typed))
