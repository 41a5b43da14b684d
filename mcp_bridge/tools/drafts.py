"""The `drafts` toolset: writing, submitting and following drafts."""

from dataclasses import replace

from mcp_bridge.content import (
    IDEMPOTENCY_KEY,
    MEDIA_IDS,
    OPTIONS,
    POLL_MINUTES,
    POLL_OPTIONS,
    QUOTE,
    REPLY_TO,
    TEXT,
    ContentReader,
)
from mcp_bridge.drafting import (
    DRAFT_ID,
    PAGING,
    before_id,
    listed_account,
    named_draft,
    next_cursor,
    present_draft,
)
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from social.contract.actors import Profile
from social.contract.endpoints import CREATE_POST
from social.contract.states import State

_WHEN = Argument("scheduled_for", description="ISO 8601 (no offset: account's zone), now or next_slot.")
_FOR_REVIEW = (
    Argument("review", Kind.BOOLEAN, "Wait for staff.", default=False),
    Argument("note", description="To the reviewer."),
)
_CONTENT = (
    Argument("text"),
    Argument("tweets", Kind.STRINGS),
    MEDIA_IDS,
    Argument("thread_media_ids", Kind.ID_LISTS, "One list a tweet."),
    replace(POLL_OPTIONS, minimum=None),  # an empty list removes the poll
    POLL_MINUTES,
    REPLY_TO,
    QUOTE,
    *OPTIONS,
)


def _create(call: Call) -> Data:
    from social.workflow.delivery import immediate
    from social.workflow.drafts import writing

    account = call.account()
    draft = writing.create(
        call.actor,
        account,
        ContentReader(call, account).read(),
        when=call["scheduled_for"],
        submit=call["submit"],
        idempotency_key=call["idempotency_key"] or "",
        review=call["review"],
        note=call["note"] or "",
    )
    return present_draft(immediate.catch_up(call.actor, draft.pk) if "idempotency_key" in call else draft)


def _update(call: Call) -> Data:
    from social.workflow.drafts import storage, writing

    seen = named_draft(call)
    content = ContentReader(call, seen.account).read(storage.load(seen))
    return present_draft(writing.edit(call.actor, seen.pk, content, based_on=seen.content_hash, reopen=True))


def _submit(call: Call) -> Data:
    from social.workflow.drafts import review

    pk, note = named_draft(call).pk, call["note"] or ""
    return present_draft(review.submit(call.actor, pk, review=call["review"], note=note))


def _schedule(call: Call) -> Data:
    from social.workflow.drafts import scheduling

    return present_draft(scheduling.schedule(call.actor, named_draft(call).pk, call["scheduled_for"]))


def _cancel(call: Call) -> Data:
    from social.workflow.drafts import review

    return present_draft(review.cancel(call.actor, named_draft(call).pk))


def _get(call: Call) -> Data:
    from social.workflow.delivery import immediate

    return present_draft(immediate.catch_up(call.actor, named_draft(call).pk))


def _resume(call: Call) -> Data:
    from social.workflow.drafts import scheduling

    scheduling.resume(call.actor, named_draft(call).pk)
    return _get(call)


def _list(call: Call) -> Data:
    from social.workflow.drafts import describing

    state = State(call["state"]) if "state" in call else None
    account = listed_account(call)
    drafts, last_id = describing.list_drafts(call.actor, account, state, call["limit"], before_id(call))
    return {"drafts": describing.describe_all(drafts), "next_cursor": next_cursor(last_id)}


def _split(call: Call) -> Data:
    from social.workflow.drafts import display

    return {"tweets": display.split(call.account_for_dry_run(), call["text"], numbered=call["numbered"])}


TOOLS = [
    Tool(
        "create_draft",
        "drafts",
        Profile.WRITE,
        "Save a post (text) or thread (tweets) for later or for review. "
        "Nothing goes out until it is submitted, here or with submit_draft.",
        _create,
        (
            *_CONTENT,
            _WHEN,
            Argument("submit", Kind.BOOLEAN, default=False),
            *_FOR_REVIEW,
            IDEMPOTENCY_KEY,
            ACCOUNT,
        ),
        impact=Impact.POSTS,
        needs_account=True,
    ),
    Tool(
        "update_draft",
        "drafts",
        Profile.WRITE,
        'Change only the arguments given; [] or "" clears one. This withdraws approval, so submit it again.',
        _update,
        (DRAFT_ID, *_CONTENT, ACCOUNT),
        impact=Impact.DESTROYS,
    ),
    Tool(
        "submit_draft",
        "drafts",
        Profile.WRITE,
        "Send a finished draft on: it is scheduled, or waits for review. With no time it goes once approved.",
        _submit,
        (DRAFT_ID, *_FOR_REVIEW, ACCOUNT),
        (CREATE_POST,),
        Impact.POSTS,
    ),
    Tool(
        "schedule_draft",
        "drafts",
        Profile.WRITE,
        "Set or move a draft's time. It does not submit or approve it.",
        _schedule,
        (DRAFT_ID, replace(_WHEN, required=True), ACCOUNT),
        impact=Impact.DESTROYS,
    ),
    Tool(
        "cancel_draft",
        "drafts",
        Profile.WRITE,
        "Stop a draft from going out. Parts already posted stay on X.",
        _cancel,
        (DRAFT_ID, ACCOUNT),
        impact=Impact.DESTROYS,
    ),
    Tool(
        "get_draft",
        "drafts",
        Profile.API_READONLY,
        "See a draft's state, why, and its posts' ids. Use it after outcome_unknown; never post again.",
        _get,
        (DRAFT_ID, ACCOUNT),
    ),
    Tool(
        "list_drafts",
        "drafts",
        Profile.API_READONLY,
        "List drafts, newest first, to see what is waiting, scheduled or stopped.",
        _list,
        (Argument("state", choices=tuple(state.value for state in State)), *PAGING, ACCOUNT),
    ),
    Tool(
        "resume_draft",
        "drafts",
        Profile.WRITE,
        "Continue a failed or held draft from its first unsent part. No part is posted twice.",
        _resume,
        (DRAFT_ID, ACCOUNT),
        (CREATE_POST,),
        Impact.POSTS,
    ),
    Tool(
        "split_thread",
        "drafts",
        Profile.API_READONLY,
        "Split long text into posts that fit, at --- lines, else paragraphs, sentences and words.",
        _split,
        (TEXT, Argument("numbered", Kind.BOOLEAN, default=False), ACCOUNT),
        dry_run=True,
    ),
]
