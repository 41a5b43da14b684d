"""The groups that MCP tools come in."""

from collections.abc import Iterable

from social.contract.errors import invalid
from social.contract.ids import quoted

CORE = "core"  # listed whatever was chosen
ALL = "all"
DEFAULT_TOOLSETS = ("twitter", "publish", "drafts", "read")
ON_REQUEST_TOOLSETS = ("engage", "tweets", "users", "lists", "mutes", "blocks", "spaces", "raw")
TOOLSETS = (*DEFAULT_TOOLSETS, *ON_REQUEST_TOOLSETS)


def parse_toolsets(names: Iterable[str]) -> tuple[str, ...]:
    """In the order of `TOOLSETS`, with `all` spelled out."""
    wanted = {name.strip() for name in names} - {""}
    if unknown := sorted(wanted - {*TOOLSETS, ALL}):
        raise invalid(f"There is no toolset {quoted(unknown[0])}. Choose from: {', '.join(TOOLSETS)}, {ALL}.")
    return tuple(name for name in TOOLSETS if name in wanted or ALL in wanted)
