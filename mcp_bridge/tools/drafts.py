"""The `drafts` toolset: writing, submitting and following drafts."""

from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from django.conf import settings

from mcp_bridge import mistaken_ids, posting, variants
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
    present_drafts,
    present_with_group,
)
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from social.contract.actors import Profile
from social.contract.endpoints import CREATE_POST
from social.contract.plans import MAX_BATCH
from social.contract.states import State
from social.models import Account

if TYPE_CHECKING:
    from social.workflow.drafts.forecasts import DryRun

_WHEN = Argument("scheduled_for", description="ISO 8601 (no offset: account's zone), now or next_slot.")
_REVIEW = Argument("review", Kind.BOOLEAN, "Wait for staff.")
_NOTE = Argument("note", description="To the reviewer.")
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
# Their descriptions stand once, with create_draft.
_BARE_CONTENT = tuple(replace(each, description="") for each in _CONTENT)
_TERMS = (
    Argument("after_draft_id", Kind.INTEGER, "Reply to that draft once it is out."),
    Argument("delay_minutes", Kind.INTEGER),
    Argument("min_likes", Kind.INTEGER, "Only if that draft has so many by then."),
    Argument("repost_after_minutes", Kind.INTEGER),
)
_TAGS = Argument("tags", Kind.STRINGS)
_SUBMIT = Argument("submit", Kind.BOOLEAN, default=False)
_DRY_RUN = Argument("dry_run", Kind.BOOLEAN, "Only check length, cost and need for review.")
# The schema of an item shows the usual fields, and leaves the rest to that of create_draft.
_ITEM = tuple(
    replace(
        each,
        description="",
        listed=each.name in ("text", "tweets", "media_ids", "scheduled_for", "tags", "note"),
    )
    for each in (*_CONTENT, _WHEN, *_TERMS, _TAGS, _NOTE)
)
_ACCOUNTS = Argument("accounts", Kind.STRINGS, "A draft for each, reviewed as one.")
_VARIANTS = Argument(
    "variants",
    Kind.OBJECTS,
    "Per account; any content argument.",
    fields=(
        replace(ACCOUNT, required=True),
        *(replace(each, listed=each.name in ("text", "tweets")) for each in _BARE_CONTENT),
    ),
)


def _create(call: Call) -> Data:
    from social.workflow.delivery import immediate
    from social.workflow.drafts import writing

    if "accounts" in call or call["variants"]:
        return _dry_run_group(call) if call["dry_run"] else _create_group(call)
    if call["dry_run"]:
        return _dry_run(call)
    account = _parents_account(call) or call.account()
    draft = writing.create(
        call.actor,
        account,
        ContentReader(call, account).read(),
        when=call["scheduled_for"],
        submit=call["submit"],
        idempotency_key=call["idempotency_key"] or "",
        tags=call["tags"] or (),
        review=bool(call["review"]),
        note=call["note"] or "",
    )
    return present_draft(immediate.catch_up(call.actor, draft.pk) if "idempotency_key" in call else draft)


def _parents_account(call: Call) -> Account | None:
    """A follow-up needs no `account`."""
    return named_draft(call, "after_draft_id").account if call["after_draft_id"] else None


def _dry_run(call: Call) -> Data:
    from social.workflow.drafts import forecasts, slots

    account = _parents_account(call) or call.account_for_dry_run()
    reader = ContentReader(call, account, dry_run=True)
    content = reader.read()
    when, in_slot = slots.time_for(account, call["scheduled_for"])
    preview = forecasts.dry_run(
        call.actor,
        account,
        content,
        when=when,
        in_slot=in_slot,
        review=bool(call["review"]),
        unknown_media_ids=reader.unknown_media_ids,
    )
    return _forecast(call, account, when, preview)


def _forecast(call: Call, account: Account, when: datetime | None, preview: "DryRun") -> Data:
    from social.workflow.drafts import describing, tagging

    parts = [
        {"index": index, "text": part.text, "text_length": length, "media_count": len(part.media)}
        for index, (part, length) in enumerate(zip(preview.content.parts, preview.lengths, strict=True))
    ]
    return {
        "dry_run": True,
        "valid": True,
        "account": account.handle or None,
        **describing.times("scheduled_for", when, account),
        "tags": list(tagging.cleaned(call["tags"] or ())),
        "parts": parts,
        **posting.forecast(preview),
    }


def _create_group(call: Call) -> Data:
    from social.workflow.delivery import immediate
    from social.workflow.drafts import groups

    group = variants.read(call)
    drafts = groups.create(
        call.actor,
        group.members,
        when=call["scheduled_for"],
        submit=call["submit"],
        idempotency_key=call["idempotency_key"] or "",
        tags=call["tags"] or (),
        review=bool(call["review"]),
        note=call["note"] or "",
    )
    if "idempotency_key" in call:
        drafts = [immediate.catch_up(call.actor, draft.pk) for draft in drafts]
    presented = present_drafts(drafts)
    warnings = dict(zip((each.account.pk for each in group.members), group.warnings, strict=True))
    for draft, described in zip(drafts, presented, strict=True):
        described["warnings"] += warnings[draft.account_id]
    return {"drafts": presented}


def _dry_run_group(call: Call) -> Data:
    from social.workflow.drafts import groups, timing

    group, when = variants.read(call, dry_run=True), call["scheduled_for"]
    previews = groups.dry_run(
        call.actor,
        group.members,
        when=when,
        review=bool(call["review"]),
        unknown_media_ids=group.unknown_media_ids,
    )
    accounts = [each.account for each in group.members]
    at = timing.resolve_for_all(accounts, when)[0]["scheduled_for"] if when else None
    drafts = [
        _forecast(call, account, at, replace(preview, warnings=preview.warnings + warnings))
        | {"network": account.network}
        for account, preview, warnings in zip(accounts, previews, group.warnings, strict=True)
    ]
    return {
        "dry_run": True,
        "valid": True,
        "policy_would_allow": all(each["policy_would_allow"] for each in drafts),
        "requires_approval": any(each["requires_approval"] for each in drafts),
        "estimated_cost_usd": float(sum(each.cost for each in previews)),
        "drafts": drafts,
    }


def _create_all(call: Call) -> Data:
    from social.workflow.drafts import batches

    account, items = call.account(), []
    for index, arguments in enumerate(call["drafts"]):
        item = call.of_item(arguments)
        with batches.naming_item(index):
            mistaken_ids.refuse_draft_ids(item)
            content = ContentReader(item, account).read()
        tags = (*(call["tags"] or ()), *(item["tags"] or ()))
        items.append(batches.Item(content, item["scheduled_for"], tags, item["note"] or ""))
    drafts = batches.create_all(
        call.actor,
        account,
        items,
        submit=bool(call["submit"]),
        review=bool(call["review"]),
        idempotency_key=call["idempotency_key"] or "",
    )
    presented = present_drafts(drafts)
    for described, warnings in zip(presented, batches.repeat_warnings(drafts), strict=True):
        described["warnings"] += warnings
    return {"drafts": presented}


def _update(call: Call) -> Data:
    from social.workflow.drafts import storage, tagging, writing

    seen = named_draft(call)
    tags = tagging.cleaned(call["tags"] or ())
    if "tags" in call and not any(each.name in call for each in (*_CONTENT, *_TERMS)):
        return present_draft(tagging.retag(call.actor, seen.pk, tags))
    content = ContentReader(call, seen.account).read(storage.load(seen))
    draft = writing.edit(
        call.actor, seen.pk, content, based_on=seen.content_hash, reopen=True, new_terms=True
    )
    return present_draft(tagging.retag(call.actor, seen.pk, tags, step=True) if "tags" in call else draft)


def _submit(call: Call) -> Data:
    from social.workflow.drafts import review

    pk, note = named_draft(call).pk, call["note"] or ""
    return present_with_group(call, review.submit(call.actor, pk, review=bool(call["review"]), note=note))


def _schedule(call: Call) -> Data:
    from social.workflow.drafts import scheduling

    return present_with_group(
        call, scheduling.schedule(call.actor, named_draft(call).pk, call["scheduled_for"])
    )


def _cancel(call: Call) -> Data:
    from social.workflow.drafts import review

    return present_with_group(call, review.cancel(call.actor, named_draft(call).pk))


def _get(call: Call) -> Data:
    from social.workflow.delivery import immediate

    return present_with_group(call, immediate.catch_up(call.actor, named_draft(call).pk))


def _resume(call: Call) -> Data:
    from social.workflow.drafts import scheduling

    scheduling.resume(call.actor, named_draft(call).pk)
    return _get(call)


def _list(call: Call) -> Data:
    from social.workflow.drafts import calendar, describing, finding, summaries

    state = State(call["state"]) if "state" in call else None
    account = listed_account(call)
    zone = account.zone if account else ZoneInfo(settings.POSTDESK_TIME_ZONE)
    since = calendar.moment_of(call["updated_since"], zone) if call["updated_since"] else None
    among = finding.narrowed(call["query"] or "", call["tag"] or "", since)
    drafts, last_id = describing.list_drafts(
        call.actor, account, state, call["limit"], before_id(call), among
    )
    rows = summaries.summarise(drafts) if call["brief"] else describing.describe_all(drafts)
    return {"drafts": rows, "next_cursor": next_cursor(last_id)}


def _split(call: Call) -> Data:
    from social.workflow.drafts import display

    return {"tweets": display.split(call.account_for_dry_run(), call["text"], numbered=call["numbered"])}


TOOLS = [
    Tool(
        "create_draft",
        "drafts",
        Profile.WRITE,
        "Save a post (text) or thread (tweets). submit publishes it when due, unless review is true.",
        _create,
        (
            *_CONTENT,
            _WHEN,
            *_TERMS,
            _TAGS,
            _SUBMIT,
            _REVIEW,
            _NOTE,
            _DRY_RUN,
            IDEMPOTENCY_KEY,
            ACCOUNT,
            _ACCOUNTS,
            _VARIANTS,
        ),
        impact=Impact.POSTS,
        needs_account=True,
    ),
    Tool(
        "create_drafts",
        "drafts",
        Profile.WRITE,
        "Save several drafts, all or none. Each takes any content argument of create_draft.",
        _create_all,
        (
            Argument("drafts", Kind.OBJECTS, required=True, minimum=1, maximum=MAX_BATCH, fields=_ITEM),
            _TAGS,
            *(replace(each, description="", default=None) for each in (_SUBMIT, _REVIEW, IDEMPOTENCY_KEY)),
            ACCOUNT,
        ),
        impact=Impact.POSTS,
        needs_account=True,
    ),
    Tool(
        "update_draft",
        "drafts",
        Profile.WRITE,
        'Change only what is given; [], "" or 0 clears. All but tags withdraw approval: submit again.',
        _update,
        (DRAFT_ID, *_BARE_CONTENT, *(replace(each, description="") for each in _TERMS), _TAGS, ACCOUNT),
        impact=Impact.DESTROYS,
    ),
    Tool(
        "submit_draft",
        "drafts",
        Profile.WRITE,
        "Send a finished draft on: it is scheduled, or waits for review. With no time it goes once approved.",
        _submit,
        (DRAFT_ID, _REVIEW, replace(_NOTE, description=""), ACCOUNT),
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
        "Find drafts, newest first. brief gives one short row each.",
        _list,
        (
            Argument("state", choices=tuple(state.value for state in State)),
            Argument("query", maximum=200),
            Argument("tag", maximum=200),
            Argument("updated_since", description="ISO 8601."),
            Argument("brief", Kind.BOOLEAN),
            *PAGING,
            ACCOUNT,
        ),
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
