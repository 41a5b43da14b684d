"""Shows a draft as the post will look, in clients that support MCP Apps.

The page only shows. It has no Approve button, since its calls arrive as the agent's own and prove no person.
"""

from base64 import b64encode
from functools import cache
from importlib.resources import files
from string import Template

from mcp_bridge.tool import Call, Data, Resource, Tool
from social.contract.actors import Profile
from social.contract.errors import Code, PostdeskError
from social.contract.ids import is_row_id
from social.models import MediaFile

EXTENSION = "io.modelcontextprotocol/ui"
PAGE = "ui://postdesk/draft"
TOOLS = ("create_draft", "create_drafts", "update_draft", "submit_draft", "get_draft")


def meta_of(tool: Tool) -> Data:
    """Sent to every client: stateless HTTP does not remember which ones can show it."""
    return {"ui": {"resourceUri": PAGE}} if tool.name in TOOLS else {}


@cache
def page() -> str:
    """One document, since a client lets it load nothing. A post has the same styles as in the admin."""
    own = files(__name__)
    sources = {
        "post_styles": files("social") / "static/desk/preview.css",
        "styles": own / "view.css",
        "drawing": own / "drawing.js",
        "host": own / "host.js",
    }
    texts = {name: source.read_text(encoding="utf-8") for name, source in sources.items()}
    return Template((own / "page.html").read_text(encoding="utf-8")).substitute(texts)


def _picture(call: Call) -> str:
    """The page asks for it through the client, so that it costs the agent no context."""
    from social.workflow.drafts.moves import visible_draft
    from social.workflow.media import library

    number, file = call["draft_id"], None
    if is_row_id(number):
        attached = MediaFile.objects.filter(attachments__part__draft=visible_draft(call.actor, int(number)))
        file = attached.filter(sha256=call["file_hash"]).first()
    if file is None:
        raise PostdeskError(Code.NOT_FOUND, "That draft has no such file. get_draft gives each `file_hash`.")
    return "data:image/webp;base64," + b64encode(library.thumbnail(file)).decode()


RESOURCES = [
    Resource(
        PAGE,
        "draft_view",
        "The page on which a client with MCP Apps shows a draft. An agent need not read it.",
        Profile.API_READONLY,
        lambda _call: page(),
        "text/html;profile=mcp-app",
    ),
    Resource(
        "postdesk://drafts/{draft_id}/pictures/{file_hash}",
        "draft_picture",
        "A small copy of a draft's picture, as a data URL for that page. An agent need not read it.",
        Profile.API_READONLY,
        _picture,
        "text/uri-list",
    ),
]
