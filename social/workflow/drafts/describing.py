"""Drafts as agents and pages see them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet, prefetch_related_objects
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.states import State
from social.contract.times import iso_local, iso_utc
from social.contract.vetoes import VetoCause
from social.kernel import unfinished
from social.models import Account, Draft, Part
from social.workflow.core.addresses import review_url, tweet_url
from social.workflow.drafts import answers, crowding, display, follow_ups, repeats, timing
from social.workflow.drafts.warnings import Context
from social.workflow.gateway import spend


def times(name: str, moment: datetime | None, account: Account) -> dict[str, str | None]:
    return {
        name: (moment and iso_utc(moment)) or None,
        f"{name}_local": (moment and iso_local(moment, account.time_zone)) or None,
    }


def describe(draft: Draft) -> dict[str, Any]:
    """With the conversation about it, which a list leaves out."""
    described = describe_all([draft])[0]
    described["comments"] = [
        {"author": each.author, "text": each.text, "at": iso_utc(each.at)} for each in draft.comments.all()
    ]
    if submitted := draft.submitted_content:
        described["submitted_parts"] = [_stored_part(*each) for each in enumerate(submitted["parts"])]
    return described


def describe_all(drafts: Sequence[Draft]) -> list[dict[str, Any]]:
    """The same few queries for any number of drafts."""
    prefetch_related_objects(list(drafts), "account", "parts__attachments")
    follow_ups.load_related(drafts)
    contents = [draft.content() for draft in drafts]
    context = Context.of(contents, spend.prices())
    crowded = crowding.warnings_by_draft(drafts)
    answered = answers.warnings_by_draft(drafts)
    return [
        _draft(draft, content, context, repeated + crowded[draft.pk] + answered[draft.pk])
        for draft, content, repeated in zip(drafts, contents, repeats.warnings(drafts), strict=True)
    ]


def list_drafts(
    actor: Actor,
    account: Account | None,
    state: State | None,
    limit: int,
    before_id: int | None,
    among: QuerySet[Draft] | None = None,
) -> tuple[list[Draft], int | None]:
    """Newest first, and the id to go on from if there are more."""
    actor.require(Right.READ_PRIVATE, account.pk if account else None)
    filters = {"account": account, "account__in": actor.account_ids, "state": state, "pk__lt": before_id}
    found = Draft.objects.all() if among is None else among
    found = found.filter(**{name: value for name, value in filters.items() if value is not None})
    page = list(found.order_by("-pk")[: limit + 1])
    if account:
        for draft in page:
            draft.account = account
    prefetch_related_objects(page, "account")  # a join would build the wide row again for each draft
    return page[:limit], page[limit - 1].pk if len(page) > limit else None


def _draft(draft: Draft, content: Content, context: Context, repeated: list[str]) -> dict[str, Any]:
    account = draft.account
    return {
        "id": draft.pk,
        "account": account.handle or None,
        "network": account.network,
        **({"group": draft.group} if draft.group else {}),
        "state": str(draft.state),
        "reason": draft.reason or None,
        "error_code": str(draft.error_code) or None,
        **times("scheduled_for", draft.scheduled_for, account),
        **times("due_at", draft.due_at, account),
        "author": draft.author,
        "approved_by": draft.approved_by or None,
        "review_note": draft.review_note or None,
        "review": draft.veto == VetoCause.REVIEW_ASKED,
        "changes_requested": draft.changes_requested,
        "tags": draft.tags,
        "series_id": draft.series_id,
        "reply_to": draft.reply_to or None,
        "quote_tweet_id": draft.quote_of or None,
        "sensitive": draft.sensitive,
        "reply_settings": draft.reply_settings or None,
        "made_with_ai": draft.made_with_ai,
        "paid_partnership": draft.paid_partnership,
        "content_warning": draft.content_warning or None,
        "visibility": draft.visibility or None,
        "language": draft.language or None,
        **follow_ups.describe(draft),
        "estimated_cost_usd": float(context.cost(account, content)),
        "warnings": [] if draft.state == State.PUBLISHED else _warnings(draft, content, context) + repeated,
        "review_url": review_url("draft", draft.pk),
        "sandbox": account.is_sandbox,
        "parts": [_part(draft, part) for part in draft.parts.all()],
    }


def _warnings(draft: Draft, content: Content, context: Context) -> list[str]:
    found = context.warnings(draft.account, content, draft)
    unapproved = draft.state in (State.DRAFT, State.PENDING) and not draft.awaits_parent
    if draft.state == State.DRAFT:
        found = unfinished.warnings(content, draft.account.max_length, draft.account.net) + found
        if draft.veto and not draft.changes_requested:
            found.append("It is not in the review queue until it is submitted.")
    if draft.past_time and draft.past_time == draft.scheduled_for:
        found.append(timing.in_the_past(draft.account, draft.past_time).message)
    elif unapproved and draft.scheduled_for and draft.scheduled_for < timezone.now():
        found.append("Its time has come, so it goes out as soon as it is approved.")
    if draft.account.paused_at and draft.state != State.HELD:
        found.append(f"{draft.account} is paused. Nothing goes out until staff resume it.")
    return found


def _stored_part(index: int, part: dict[str, Any]) -> dict[str, Any]:
    """A part of a draft's `submitted_content`, with the keys that its present parts have."""
    poll = part["poll"]
    return {
        "index": index,
        "text": part["text"],
        "media": [
            {"kind": each["kind"], "file_hash": each["sha256"], "alt_text": each["alt_text"]}
            for each in part["media"]
        ],
        "poll": poll and {"options": list(poll["options"]), "duration_minutes": poll["minutes"]},
    }


def _part(draft: Draft, part: Part) -> dict[str, Any]:
    poll = {"options": part.poll_options, "duration_minutes": part.poll_minutes}
    return {
        "index": part.index,
        "text": part.text,
        "text_length": display.count(part.text, draft.account.net, draft.content_warning),
        "media": [
            {
                "media_id": each.media_id or None,
                "kind": each.kind,
                "file_hash": each.file_id,
                "alt_text": each.alt_text,
            }
            for each in part.attachments.all()
        ],
        "poll": poll if part.poll_options else None,
        "card": part.card and part.card | {"image_hash": part.card_image_id},
        "mentions": [{"handle": handle, "user_id": user_id} for handle, user_id in part.mentions],
        "tweet_id": part.tweet_id or None,
        "url": tweet_url(draft.account, draft.pk, part.tweet_id) if part.tweet_id else None,
        "deleted": part.deleted_at is not None,
    }
