"""The groups that MCP tools come in."""

from collections.abc import Collection, Iterable

from social.contract.errors import invalid
from social.contract.ids import quoted

CORE = "core"  # listed whatever was chosen
ALL = "all"
DESK = "desk"  # has no tools of its own: it is a short selection from `drafts`
DRAFTS = "drafts"
PLANNING = "planning"
DEFAULT_TOOLSETS = ("twitter", "publish", DRAFTS, "read")
ON_REQUEST_TOOLSETS = (PLANNING, "engage", "tweets", "users", "lists", "mutes", "blocks", "spaces", "raw")
TOOLSETS = (DESK, *DEFAULT_TOOLSETS, *ON_REQUEST_TOOLSETS)

# One way to do each thing. None of these may name a tool that is not among them.
DESK_TOOLS = (
    "get_capabilities",
    "get_brief",
    "get_calendar",
    "get_events",
    "create_draft",
    "create_drafts",
    "update_draft",
    "submit_draft",
    "schedule_draft",
    "cancel_draft",
    "resume_draft",
    "get_draft",
    "list_drafts",
    "add_comment",
    "request_changes",
    "add_media",
    "request_upload",
    "list_media",
)


def parse_toolsets(names: Iterable[str]) -> tuple[str, ...]:
    """In the order of `TOOLSETS`, with `all` spelled out."""
    wanted = {name.strip() for name in names} - {""}
    if unknown := sorted(wanted - {*TOOLSETS, ALL}):
        raise invalid(f"There is no toolset {quoted(unknown[0])}. Choose from: {', '.join(TOOLSETS)}, {ALL}.")
    return tuple(name for name in TOOLSETS if name in wanted or ALL in wanted)


def in_both(asked: Collection[str], granted: Collection[str]) -> tuple[str, ...]:
    """What `desk` and `drafts` have in common is `desk`."""
    shared = tuple(name for name in asked if name in granted)
    each_has_desk = all({DESK, DRAFTS}.intersection(names) for names in (asked, granted))
    return (DESK, *shared) if each_has_desk and {DESK, DRAFTS}.isdisjoint(shared) else shared
