"""The `planning` toolset's tools for mentions."""

from decimal import Decimal

from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from mcp_bridge.tools.catalogue import UNTRUSTED
from social.contract.actors import Profile
from social.contract.endpoints import ME, MENTIONS
from social.contract.inbox import MentionState
from social.contract.toolsets import PLANNING


def _get_inbox(call: Call) -> Data:
    from social.workflow.accounts import lookup
    from social.workflow.inbox import fetching, mentions

    accounts = [] if call.handle else lookup.usable_by(call.actor)
    if len(accounts) < 2:
        accounts = [call.account_on_record()]
    rows, limit = mentions.listed(call.actor, accounts, MentionState(call["state"])), call["limit"]
    if call["cursor"]:
        rows = mentions.older_than(rows, mentions.find(call.actor, call["cursor"]))
    found = list(rows.select_related("account")[: limit + 1])
    return {
        "mentions": [entry.as_data() for entry in mentions.entries(found[:limit])],
        "next_cursor": str(found[limit - 1].pk) if found[limit:] else None,
        "counts": mentions.counts(call.actor, accounts),
        "accounts": [status.as_data() for status in fetching.statuses(accounts)],
    }


def _fetch_inbox(call: Call) -> Data:
    from social.workflow.inbox import fetching

    done = fetching.fetch_now(call.actor, call.account(), Decimal(call["max_cents"]) / 100)
    return {"new": done.new, "cost_usd": float(done.usd), "more_to_fetch": done.more, "busy": done.busy}


def _dismiss_mention(call: Call) -> Data:
    from social.workflow.inbox import mentions

    entry = mentions.dismiss(call.actor, call["mention_id"], undo=call["undo"])
    call.touch(entry.mention.account)
    return entry.as_data()


TOOLS = [
    Tool(
        "get_inbox",
        PLANNING,
        Profile.API_READONLY,
        "Use to list the fetched mentions of all your accounts, newest first, with the price of fetching "
        f"more. Free. To answer one, call create_draft, starting from its `reply_with`. {UNTRUSTED}",
        _get_inbox,
        (
            Argument("state", default=MentionState.OPEN.value, choices=tuple(map(str, MentionState))),
            Argument("limit", Kind.INTEGER, default=20, minimum=1, maximum=100),
            Argument("cursor", Kind.ID),
            ACCOUNT,
        ),
        needs_account=True,
    ),
    Tool(
        "fetch_inbox",
        PLANNING,
        Profile.API_READONLY,
        "Use to bring one account's new mentions into get_inbox. X charges for each, so there pass "
        "`max_cents`, the most you agree to pay. Without it you are told the price.",
        _fetch_inbox,
        (Argument("max_cents", Kind.INTEGER, default=0, minimum=0, maximum=100_000), ACCOUNT),
        (MENTIONS, ME),
    ),
    Tool(
        "dismiss_mention",
        PLANNING,
        Profile.WRITE,
        "Use to mark a mention of get_inbox as needing no answer, or to undo that. Its author is not told.",
        _dismiss_mention,
        (Argument("mention_id", Kind.ID, required=True), Argument("undo", Kind.BOOLEAN, default=False)),
        impact=Impact.CHANGES,
    ),
]
