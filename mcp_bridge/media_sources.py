"""The arguments that say where a file comes from, for the tools that upload one or add it to the library."""

from typing import TYPE_CHECKING

from mcp_bridge.tool import Argument, Call
from social.contract.content import MAX_ALT_TEXT
from social.contract.errors import forbidden, invalid

if TYPE_CHECKING:
    from social.workflow.media.intake import Source
    from social.workflow.media.progress import Progress

_SOURCES = ("file_path", "media_url", "data_base64")
ALT_TEXT = Argument("alt_text", description="For people who cannot see it.", maximum=MAX_ALT_TEXT)
FILE = (
    Argument("file_path", description="Not over HTTP."),
    Argument("media_url"),
    Argument("data_base64"),
    ALT_TEXT,
)


def progress_of(call: Call) -> "Progress":
    from social.workflow.media.progress import Progress

    return Progress(lambda percent, words: call.progress(percent, 100, words))


def source_of(call: Call, progress: "Progress") -> "Source":
    from social.workflow.media import intake

    given = [name for name in _SOURCES if call[name]]
    if len(given) != 1:
        found = f"You gave {' and '.join(given)}." if given else "All are missing or empty."
        raise invalid(f"Give exactly one of file_path, media_url and data_base64. {found}")
    if call["media_url"]:
        return intake.from_url(call["media_url"], progress)
    if call["data_base64"]:
        return intake.from_base64(call["data_base64"])
    if not call.local:
        own = (
            " For a file on your own machine, use request_upload." if call.has_tool("request_upload") else ""
        )
        raise forbidden(
            f"Over HTTP, file_path cannot name the server's files. Use media_url or data_base64.{own}"
        )
    return intake.from_path(call["file_path"])
