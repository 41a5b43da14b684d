"""Catches a draft's id where a post's belongs."""

import re
from contextlib import suppress

from mcp_bridge.tool import Call
from social.contract.errors import PostdeskError, invalid

_POST_ARGUMENTS = ("tweet_id", "reply_to", "in_reply_to_id", "quote_tweet_id", "quoted_tweet_id")
_SMALL = re.compile(r"\s*[0-9]{1,7}\s*")
_FIX = "Pass the post's `tweet_id` or `url`, which get_draft shows once the draft is published."


def refuse_draft_ids(call: Call) -> None:
    """A few old posts do have such ids, so only the id of a draft that the caller can see is refused."""
    for name, number in _small_ids(call):
        if _is_draft(call, number):
            raise invalid(
                f"`{name}` is {number}, which is the id of a draft, so nothing was done. {_FIX} "
                f"To stop the draft, use cancel_draft. If you do mean post {number}, pass its URL."
            )


def hint(call: Call) -> str:
    """To follow the news that there is no such post."""
    return "".join(f" `{name}` is {number}, like a draft's id. {_FIX}" for name, number in _small_ids(call))


def _small_ids(call: Call) -> list[tuple[str, int]]:
    return [(name, int(call[name].strip())) for name in _POST_ARGUMENTS if _SMALL.fullmatch(call[name] or "")]


def _is_draft(call: Call, number: int) -> bool:
    from social.workflow.drafts.moves import visible_draft

    with suppress(PostdeskError):
        visible_draft(call.actor, number)
        return True
    return False
