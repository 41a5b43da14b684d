"""`get_calendar`."""

from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Kind, Tool
from social.contract.actors import Profile

MAX_ENTRIES = 500


def _get_calendar(call: Call) -> Data:
    from django.utils import timezone

    from social.workflow.drafts import calendar, summaries
    from social.workflow.drafts.describing import times

    account = call.account_on_record()
    span = calendar.span(call.actor, account, call["start"] or "", call["days"], MAX_ENTRIES)
    entries = [
        row | times("at", draft.due_at, account)
        for draft, row in zip(span.drafts, summaries.summarise(span.drafts), strict=True)
    ]
    data = {
        "account": account.handle or None,
        "time_zone": account.time_zone,
        **times("now", timezone.now(), account),
        **times("start", span.start, account),
        **times("end", span.end, account),
        "entries": entries,
        "entry_count": span.total,
        "free_slots": [times("at", slot.at, account) for slot in span.free_slots],
    }
    if span.total > len(entries):
        data["note"] = f"These are the first {len(entries)}. For more, pass the last one's `at` as `start`."
    elif not account.slots.all():
        data["note"] = "The account has no weekly slots, so give each draft a time instead of next_slot."
    return data


TOOLS = [
    Tool(
        "get_calendar",
        "drafts",
        Profile.API_READONLY,
        "Before planning: see every draft that has a time, and the free slots.",
        _get_calendar,
        (
            Argument("start", description="Date; default today."),
            Argument("days", Kind.INTEGER, default=7, minimum=1, maximum=366),
            ACCOUNT,
        ),
        needs_account=True,
    )
]
