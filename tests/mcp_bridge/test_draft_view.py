import base64

import pytest
from mcp import MCPError

from mcp_bridge import draft_view
from tests.support import media_files
from tests.support.mcp import McpAgent

# The least that a client does: it frames the page, greets it, and passes on what it asks for.
HOST = """([html, capabilities]) => new Promise((ready) => {
  const frame = Object.assign(document.createElement("iframe"), {srcdoc: html, width: 360, height: 900});
  frame.sandbox = "allow-scripts";
  window.tell = (message) => frame.contentWindow.postMessage({jsonrpc: "2.0", ...message}, "*");
  window.heard = [];
  onmessage = ({data}) => {
    heard.push(data);
    if (data.method === "ui/notifications/initialized") ready();
    if (data.method === "ui/initialize")
      tell({id: data.id, result: {hostCapabilities: capabilities, hostContext: {theme: "dark"}}});
  };
  document.body.replaceChildren(frame);
})"""
MARKUP = '<img src=x onerror="alert(1)"> & </script><b>bold</b>'


def upload(bot, seed=0):
    data = base64.b64encode(media_files.png(seed)).decode()
    return bot.data("x_upload_media", data_base64=data, alt_text=MARKUP)["media_id"]


def read(bot, uri):
    async def attempt(client):
        try:
            return (await client.read_resource(uri)).contents[0]
        except MCPError as error:
            return error.data["code"]

    return bot.over_sdk(attempt)


def test_the_draft_tools_name_a_page_that_the_server_has(transactional_db):
    async def look(client):
        return client.server_capabilities.extensions, (await client.list_tools()).tools

    bot = McpAgent()
    extensions, tools = bot.over_sdk(look)
    shown = {tool.name: tool.meta["ui"]["resourceUri"] for tool in tools if "ui" in tool.meta}
    assert "io.modelcontextprotocol/ui" in extensions
    assert shown.keys() == {"create_draft", "create_drafts", "update_draft", "submit_draft", "get_draft"}
    page = read(bot, shown["get_draft"])
    assert (page.mime_type, page.text[:15]) == ("text/html;profile=mcp-app", "<!doctype html>")


def test_a_picture_is_given_only_with_a_draft_that_has_it_and_that_the_agent_may_see(
    transactional_db, sandbox
):
    bot = McpAgent()
    draft = bot.data("create_draft", text="With", media_ids=[upload(bot)])
    other = bot.data("create_draft", text="Without")
    uri = "postdesk://drafts/{}/pictures/" + draft["parts"][0]["media"][0]["file_hash"]
    assert read(bot, uri.format(draft["id"])).text.startswith("data:image/webp;base64,UklGR")
    assert [read(bot, uri.format(each)) for each in (other["id"], "x")] == ["not_found"] * 2
    assert read(McpAgent("outsider", all_accounts=False), uri.format(draft["id"])) == "permission_denied"


@pytest.mark.slow
def test_the_page_shows_each_kind_of_result_as_text_and_offers_no_approval(
    transactional_db, sandbox, request
):
    bot = McpAgent(always_review=True)
    thread = bot.call(
        "create_draft",
        tweets=["Which one, @someone?", MARKUP],
        thread_media_ids=[[], [upload(bot)]],
        poll_options=["<i>Tea</i>", "Coffee"],
        scheduled_for="2099-03-04T09:30Z",
        submit=True,
    )
    draft = thread["data"]
    draft |= {
        "network": "bluesky",
        "comments": [{"author": "<u>", "text": MARKUP, "at": "2099-01-02T03:04Z"}],
    }
    uri = f"postdesk://drafts/{draft['id']}/pictures/{draft['parts'][1]['media'][0]['file_hash']}"
    picture = read(bot, uri).text
    batch = bot.call("create_drafts", drafts=[{"text": "First"}, {"text": "Plain"}], submit=True)
    failure = bot.call("get_draft", draft_id=999)
    given = {"tweets": ["One", "Two"], "poll_options": ["Yes", "No"], "poll_duration_minutes": 120}
    dry_run = bot.call("create_draft", **given, dry_run=True, scheduled_for="2099-05-06T07:08Z")

    from playwright.sync_api import expect

    errors = request.getfixturevalue("console_errors")
    page = request.getfixturevalue("browser").new_page()  # only now: the SDK's client needs the event loop
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.evaluate(HOST, [draft_view.page(), {"openLinks": {}, "serverResources": {}}])
    view = page.frame_locator("iframe").locator("main")

    def show(body, *texts):
        notice = {"method": "ui/notifications/tool-result", "params": {"structuredContent": body}}
        page.evaluate("(message) => tell(message)", notice)
        for text in texts:
            expect(view).to_contain_text(text)

    def asked(method):
        found = "(method) => heard.find((each) => each.method === method)"
        return page.wait_for_function(found, arg=method).json_value()

    show(thread, "Waiting for review", "4 Mar 2099, 09:30 UTC", "Bluesky", "Poll · 1 day", *draft["warnings"])
    assert draft["warnings"]
    expect(view.locator(".post-text")).to_have_text(["Which one, @someone?", MARKUP])
    expect(view.locator(".post-choice")).to_have_text(["<i>Tea</i>", "Coffee"])
    expect(view.locator(".comment")).to_have_text(f"<u>2 Jan 2099, 03:04 UTC{MARKUP}")
    expect(view.locator("button, input, img, i, u")).to_have_count(0)
    expect(view).to_have_css("color-scheme", "dark")
    assert view.evaluate("() => document.documentElement.scrollWidth") == 360

    wish = asked("resources/read")
    assert wish["params"] == {"uri": uri}
    page.evaluate(
        "(message) => tell(message)", {"id": wish["id"], "result": {"contents": [{"text": picture}]}}
    )
    expect(view.get_by_alt_text(MARKUP)).to_have_js_property("naturalWidth", 96)
    view.get_by_role("link").click()
    assert asked("ui/open-link")["params"] == {"url": draft["review_url"]}
    assert asked("ui/notifications/size-changed")["params"]["height"] > 0

    show(failure, "There is no draft 999")
    arguments = {"arguments": given | {"content_warning": "Spoilers"}}
    page.evaluate("(params) => tell({method: 'ui/notifications/tool-input', params})", arguments)
    show(dry_run, "Dry run: nothing saved", "would wait for review", "2/2", "Poll · 2 hours")
    show(dry_run, "Planned for 6 May 2099, 07:08 UTC", "Content warning: Spoilers")
    expect(view.get_by_text("would wait for review")).to_have_count(1)
    show(batch, "2 drafts", "Waiting for review")
    view.locator("summary").last.click()
    expect(view.locator(".post-text")).to_have_text(["Plain"])
    expect(view.get_by_role("link")).to_have_attribute("href", batch["data"]["drafts"][1]["review_url"])

    page.evaluate(HOST, [draft_view.page(), {}])  # a client that opens no links and reads no resources
    show(thread, draft["review_url"], "Picture")
