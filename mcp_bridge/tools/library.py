"""The `drafts` toolset's tools for the media library. None of them calls X."""

from mcp_bridge import presenting_media
from mcp_bridge.drafting import PAGING, before_id, next_cursor
from mcp_bridge.media_sources import ALT_TEXT, FILE, progress_of, source_of
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from social.contract.actors import Profile
from social.contract.errors import Code, PostdeskError
from social.contract.times import iso_utc
from social.models import Account

_NO_SERVER = (
    "No Postdesk server is running, so nothing would answer at an upload URL. "
    "You need none here: pass the file's path to add_media as `file_path`."
)


def _named_account(call: Call) -> Account | None:
    """The library is shared, so no account is needed, however many there are."""
    from social.workflow.accounts import lookup

    if call.handle or len(lookup.usable_by(call.actor)) == 1:
        return call.account_on_record()
    return None


def _add_media(call: Call) -> Data:
    from social.workflow.media import adding

    progress = progress_of(call)
    given = _named_account(call), source_of(call, progress), call["alt_text"] or "", progress
    if not call["dry_run"]:
        return presenting_media.added(adding.add(call.actor, *given))
    checked = adding.check(call.actor, *given)
    facts = presenting_media.facts(checked.file, checked.alt_text)
    return {
        "dry_run": True,
        "valid": True,
        **facts,
        "notes": list(checked.file.notes),
        "estimated_cost_usd": 0.0,
    }


def _no_server(call: Call) -> str:
    from social.workflow.core import serving

    return _NO_SERVER if call.local and serving.is_surely_down() else ""


def _request_upload(call: Call) -> Data:
    from social.workflow.media import upload_links

    account = _named_account(call)
    if why := _no_server(call):
        raise PostdeskError(Code.NOT_CONFIGURED, why)
    link = upload_links.issue(call.actor, account, call["name"] or "", call["alt_text"] or "")
    return {
        "upload_url": link.url,
        "method": "PUT",
        "expires_at": iso_utc(link.expires_at),
        "expires_after_secs": round(upload_links.LIFE.total_seconds()),
        "max_bytes": link.max_bytes,
        "how": "Send the bytes once, with no header: curl -T FILE 'UPLOAD_URL'. That returns the media_id.",
    }


def _list_media(call: Call) -> Data:
    from social.workflow.media import library_ids

    _named_account(call)  # refuses one that is not the agent's
    offset = before_id(call) or 0
    items, more = library_ids.search(call.actor, call["query"] or "", call["limit"], offset)
    return {
        "media": [presenting_media.listed(item) for item in items],
        "next_cursor": next_cursor(offset + len(items) if more else None),
    }


TOOLS = [
    Tool(
        "add_media",
        "drafts",
        Profile.WRITE,
        "Put an image, GIF or video in the library, free. Its media_id works in any draft.",
        _add_media,
        (*FILE, Argument("dry_run", Kind.BOOLEAN), ACCOUNT),
        impact=Impact.CHANGES,
    ),
    Tool(
        "request_upload",
        "drafts",
        Profile.WRITE,
        "Like add_media, for a file on your own disk when you connect over HTTP: gives a URL to PUT it to.",
        _request_upload,
        (Argument("name", maximum=200), ALT_TEXT, ACCOUNT),
        impact=Impact.CHANGES,
        why_not=_no_server,
    ),
    Tool(
        "list_media",
        "drafts",
        Profile.API_READONLY,
        "Find library files by name or alt text.",
        _list_media,
        (Argument("query", maximum=200), *PAGING, ACCOUNT),
    ),
]
