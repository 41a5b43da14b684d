"""The `drafts` toolset's tools for talking about a draft, and for learning how the account writes."""

from mcp_bridge.drafting import DRAFT_ID, named_draft, present_draft
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Tool
from social.contract.actors import Profile


def _add_comment(call: Call) -> Data:
    from social.workflow.drafts import comments

    comments.add(call.actor, named_draft(call).pk, call["text"])
    return present_draft(named_draft(call))


def _request_changes(call: Call) -> Data:
    from social.workflow.drafts import review

    seen = call["review_token"] or ""
    return present_draft(review.request_changes(call.actor, named_draft(call).pk, call["note"], seen=seen))


def _get_brief(call: Call) -> Data:
    from social.workflow.capabilities import briefing

    return briefing.brief(call.actor, call.account_on_record())


TOOLS = [
    Tool(
        "get_brief",
        "drafts",
        Profile.API_READONLY,
        "Read before writing: the account's voice, topics, recent posts and rules. Free.",
        _get_brief,
        (ACCOUNT,),
        needs_account=True,
    ),
    Tool(
        "add_comment",
        "drafts",
        Profile.WRITE,
        "Comment on a draft, for its reviewer or author. Never posted.",
        _add_comment,
        (DRAFT_ID, Argument("text", required=True), ACCOUNT),
        impact=Impact.CHANGES,
    ),
    Tool(
        "request_changes",
        "drafts",
        Profile.ADMIN,
        "Return a pending draft to its author. The note says what to change.",
        _request_changes,
        (DRAFT_ID, Argument("note", required=True), Argument("review_token"), ACCOUNT),
        impact=Impact.CHANGES,
    ),
]
