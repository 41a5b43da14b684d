"""What a follow-up takes from its parent, the draft that its `after_draft_id` names. It writes nothing.

Both are on one account, so one lock covers them. `moves.amend` applies what is worked out here, in the
transaction that changes the parent. Until the parent is published, a follow-up has no `due_at`: nothing can
send it or find it late, and its `scheduled_for` only says when it is expected.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings

from social.contract.content import Content
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.states import MOVES, TURNED_DOWN, State
from social.contract.times import iso_local
from social.models import Account, Draft, Part

MOST_IN_A_CHAIN = 25
MOST_FOLLOW_UPS = 100  # of one draft
_WORTH_A_ROW = timedelta(minutes=1)
_HELD_UP_BY: dict[str, str] = {
    State.DRAFT: "is not submitted",
    State.PENDING: "waits for review",
    State.HELD: "is held",
    State.FAILED: "failed",
    State.UNCONFIRMED: "is unconfirmed",
}


@dataclass(frozen=True)
class Step:
    """What a change of its parent does to a follow-up."""

    changes: dict[str, Any]
    to: State | None = None
    verb: str = ""  # of its audit row, if it is worth one
    note: str = ""


def above(account: Account, parent_id: int | None) -> list[Draft]:
    """The parent, its parent and so on."""
    chain: list[Draft] = []
    drafts = Draft.objects.filter(account=account.pk or 0).defer("approved_content")
    while parent_id and (draft := drafts.filter(pk=parent_id).first()):
        chain.append(draft)
        parent_id = draft.after_draft_id
    return chain


def below(draft_ids: Collection[int]) -> list[list[Draft]]:
    """The follow-ups of these drafts, then theirs, and so on."""
    levels: list[list[Draft]] = []
    while draft_ids:
        level = list(Draft.objects.filter(after_draft__in=draft_ids).select_related("account").order_by("pk"))
        levels += [level] if level else []
        draft_ids = [draft.pk for draft in level if draft.has_follow_ups]
    return levels


def require(account: Account, parent_id: int, draft: Draft | None = None) -> Draft:
    """The parent, if `draft` or a new one may be made to follow it."""
    chain = above(account, parent_id)
    if not chain:
        raise PostdeskError(
            Code.NOT_FOUND,
            f"{account} has no draft {parent_id}. A follow-up goes on its parent's account: check both.",
        )
    if draft and draft.group:
        raise is_for_one_account()
    if draft in chain:
        raise invalid(f"{draft} cannot follow itself, or a draft that follows it. Choose another parent.")
    if len(chain) + 1 + (len(below([draft.pk])) if draft else 0) > MOST_IN_A_CHAIN:
        raise invalid(f"A chain of follow-ups has at most {MOST_IN_A_CHAIN} drafts. Follow an earlier one.")
    if chain[0].follow_ups.exclude(state__in=TURNED_DOWN).count() >= MOST_FOLLOW_UPS:
        raise invalid(f"{chain[0]} has {MOST_FOLLOW_UPS} follow-ups, which is the limit. Cancel one first.")
    return chain[0]


def obstacle(account: Account, parent_id: int) -> PostdeskError | None:
    """Why nothing can go out after this draft."""
    chain = above(account, parent_id)
    if not chain:
        try:
            require(account, parent_id)
        except PostdeskError as error:
            return error
    if chain[0].state in TURNED_DOWN:
        return invalid(
            f"{chain[0]}, which this draft follows, was {chain[0].state}. "
            "Edit that draft to make it a draft again, or follow another."
        )
    if gone := Part.objects.filter(draft__in=chain, deleted_at__isnull=False).first():
        return invalid(deleted_reason(gone.tweet_id, begun=False))
    return None


def deleted_reason(post_id: str, *, begun: bool) -> str:
    remedy = (
        "Cancel it, and write the rest anew." if begun else "Edit it to follow another post, or cancel it."
    )
    return f"Post {post_id}, which this draft follows, was deleted. {remedy}"


def first_reply_target(account: Account, content: Content) -> str:
    """What the top of its chain replies to, which decides whose conversation it is in."""
    chain = above(account, content.after_draft_id)
    return chain[-1].reply_to if chain else content.reply_to


def addressed(content: Content) -> Content:
    """As it is sent: a follow-up replies to its parent's last post, once that has an id."""
    if not content.after_draft_id:
        return content
    return replace(content, reply_to=Draft(after_draft_id=content.after_draft_id).reply_target())


def other_forms(account: Account, content: Content) -> list[Content]:
    """A follow-up and a plain reply to the same post can be repeats of each other."""
    if content.after_draft_id:
        reply = replace(addressed(content), after_draft_id=None)
        return [reply] if reply.reply_to else []
    if not content.reply_to:
        return []
    followed = Part.objects.filter(
        tweet_id=content.reply_to, draft__account=account, draft__has_follow_ups=True
    )
    return [
        replace(content, reply_to="", after_draft_id=part.draft_id)
        for part in followed
        if Draft(after_draft_id=part.draft_id).reply_target() == content.reply_to
    ]


def went_out_at(draft: Draft, part: Part) -> datetime:
    """When a part of a published draft was really posted, however late that came to be known."""
    known_at = draft.published_at or draft.updated_at
    sent_at = part.published_at or known_at
    answered = known_at - sent_at <= timedelta(seconds=settings.POSTDESK_X_TIMEOUT)
    return max(known_at, sent_at) if answered else sent_at


def expected_at(parent: Draft, delay_minutes: int) -> datetime | None:
    if parent.state == State.PUBLISHED:
        start: datetime | None = went_out_at(parent, Part.objects.filter(draft=parent).latest("index"))
    else:
        start = parent.due_at or parent.scheduled_for
    return start and start + timedelta(minutes=delay_minutes)


def time_of(account: Account, content: Content) -> datetime | None:
    """When a follow-up that is not stored yet would be expected."""
    parent = require(account, content.after_draft_id or 0)
    return expected_at(parent, content.delay_minutes)


def fields_under(parent: Draft, delay_minutes: int) -> dict[str, Any]:
    return {
        "awaits_parent": parent.state != State.PUBLISHED,
        "parent_hash": parent.content_hash,
        "scheduled_for": expected_at(parent, delay_minutes),
    }


def has_no_time_of_its_own(parent_id: int | None) -> PostdeskError:
    return invalid(
        f"A follow-up takes its time from draft {parent_id}. Move that draft, or change the delay."
    )


def is_for_one_account() -> PostdeskError:
    return invalid("A follow-up is for its parent's account alone. Write one for each draft of a group.")


def own_changes(draft: Draft, changes: dict[str, Any]) -> dict[str, Any]:
    """What goes with any change of a follow-up whose parent is not published yet."""
    if "awaits_parent" in changes:  # its parent has changed, or its terms have
        return {}
    if changes.get("scheduled_for", draft.scheduled_for) != draft.scheduled_for:
        raise has_no_time_of_its_own(draft.after_draft_id)
    if changes.get("state") != State.SCHEDULED:
        return {}
    parent = Draft.objects.get(pk=draft.after_draft_id or 0)
    return {"reason": _waiting_reason(parent), "prepare_at": None}


def step(draft: Draft, parent: Draft) -> Step | None:
    """For a follow-up that has not begun, after its parent has changed."""
    changes = fields_under(parent, draft.delay_minutes)
    if parent.state in TURNED_DOWN and draft.state != State.DRAFT and State.CANCELLED in MOVES[draft.state]:
        why = f"{parent}, which this draft follows, was {parent.state}, so this one was cancelled with it."
        return Step(changes, State.CANCELLED, "cancel", why)
    if draft.approved_hash and parent.content_hash != draft.parent_hash:
        why = f"{parent}, which this draft follows, was edited after this one was approved"
        return Step(changes | {"not_before": None}, State.PENDING, "recheck", why)
    if draft.state == State.SCHEDULED:
        changes["reason"] = _waiting_reason(parent)
    if all(getattr(draft, name) == value for name, value in changes.items()):
        return None
    at, before = changes["scheduled_for"], draft.scheduled_for
    moved = abs(at - before) >= _WORTH_A_ROW if at and before else at != before
    news = [changes["reason"]] if changes.get("reason", draft.reason) != draft.reason else []
    if moved and draft.state not in TURNED_DOWN:
        when = f"to {iso_local(at, draft.account.time_zone)}" if at else "and has no time now"
        news.append(f"It moved with {str(parent).lower()} {when}.")
    return Step(changes, verb="follow" if news else "", note=" ".join(news))


def _waiting_reason(parent: Draft) -> str:
    if parent.state == State.PUBLISHED:
        return f"{parent}, which this draft follows, is published."
    why = _HELD_UP_BY.get(parent.state)
    return f"It waits for {str(parent).lower()}" + (f", which {why}." if why else " to be published.")
