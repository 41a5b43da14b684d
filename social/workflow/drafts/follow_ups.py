"""Drafts that follow a draft, or reply to a post, quote it or go on with its thread. They cannot outlive it.

What a follow-up takes from a parent that is a draft is in parents.py.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import Q, prefetch_related_objects
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.endpoints import DELETE_POST
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.follow_ups import terms_of
from social.contract.states import WAITING_TO_GO, RequestState, State
from social.contract.times import iso_utc
from social.models import Account, ActionRequest, Draft, Part
from social.models.accounts import Realm
from social.workflow.core import alerts, audit
from social.workflow.drafts import found_posts, parents
from social.workflow.drafts.moves import amend, locked_draft, move

_YET_TO_GO = (State.PENDING, *WAITING_TO_GO, State.HELD)

# The follow-ups of each post, by its id and its realm.
FollowUps = dict[tuple[str, Realm], set[Draft]]


def attach(account: Account, content: Content, draft: Draft | None = None) -> dict[str, Any]:
    """The further fields of a draft, new or edited, that is given this content. Hold the account's lock."""
    before = (draft.after_draft_id, draft.delay_minutes) if draft else (None, 0)
    fields: dict[str, Any] = {"likes_seen": None} if draft and not draft.begun else {}
    if (content.after_draft_id, content.delay_minutes) == before:
        return fields
    fields |= {"in_slot": False, "past_time": None}
    if not content.after_draft_id:
        return fields | {"awaits_parent": False, "parent_hash": "", "scheduled_for": None}
    if content.after_draft_id != before[0]:
        parents.require(account, content.after_draft_id, draft)
        Draft.objects.filter(pk=content.after_draft_id).update(has_follow_ups=True)
    fields |= parents.fields_under(Draft.objects.get(pk=content.after_draft_id), content.delay_minutes)
    return fields | {"due_at": None if fields["awaits_parent"] else fields["scheduled_for"]}


def load_related(drafts: Sequence[Draft]) -> None:
    """For `describe` and the pages. It costs no query where no draft has terms or follow-ups."""
    prefetch_related_objects([draft for draft in drafts if draft.has_follow_ups], "follow_ups")
    prefetch_related_objects([draft for draft in drafts if draft.repost_after_minutes], "reposts")


def describe(draft: Draft) -> dict[str, Any]:
    """Further keys of a draft's description."""
    following = sorted(draft.follow_ups.all(), key=lambda each: each.pk) if draft.has_follow_ups else []
    repost = next(iter(draft.reposts.all()), None) if draft.repost_after_minutes else None
    terms = {name: value or None for name, value in terms_of(draft).items()}
    return terms | {
        "delay_minutes": draft.delay_minutes if draft.after_draft_id else None,
        "follow_ups": [{"id": each.pk, "state": str(each.state)} for each in following],
        "repost": repost
        and {
            "request_id": repost.pk,
            "state": str(repost.state),
            "reason": repost.reason or None,
            "due_at": repost.due_at and iso_utc(repost.due_at),
        },
    }


def find(post_ids: Collection[str]) -> FollowUps:
    """On any account. A post with none gives an empty set."""
    aimed = Q(draft__reply_to__in=post_ids) | Q(draft__quote_of__in=post_ids)
    parts, waiting = Part.objects.select_related("draft__account"), Q(draft__state__in=_YET_TO_GO)
    # Two queries, as no index serves an OR across the two tables.
    opening = parts.filter(aimed, waiting, index=0, tweet_id="")
    posted = parts.filter(waiting | Q(draft__has_follow_ups=True), tweet_id__in=post_ids)
    found: FollowUps = defaultdict(set)
    chains = [*opening, *posted] if post_ids else []
    later = _later_in_chain({part.draft_id for part in chains if part.draft.has_follow_ups})
    for part in chains:
        draft = part.draft
        for post_id in [part.tweet_id] if part.tweet_id else filter(None, (draft.reply_to, draft.quote_of)):
            found[post_id, draft.account.realm] |= {draft} if draft.state in _YET_TO_GO else set()
            found[post_id, draft.account.realm] |= later[draft.pk] if part.tweet_id else set()
    return found


def _later_in_chain(draft_ids: Collection[int]) -> dict[int, set[Draft]]:
    """For each draft, those below it that have not begun and are yet to go."""
    later: dict[int, set[Draft]] = defaultdict(set)
    drafts = {draft for level in parents.below(draft_ids) for draft in level}
    parent_of = {draft.pk: draft.after_draft_id for draft in drafts}
    for draft in drafts:
        above = draft.after_draft_id if draft.state in _YET_TO_GO and not draft.begun else None
        while above:
            later[above].add(draft)
            above = parent_of.get(above)
    return later


def warnings(drafts: Collection[Draft]) -> list[str]:
    """What to tell whoever deletes the post that these follow."""
    return [
        f"{draft} is a follow-up to this post. With the post deleted, it is held and does not go out."
        for draft in sorted(drafts, key=lambda draft: draft.pk)
    ]


def hold(actor: Actor, account: Account, post_ids: Collection[str]) -> None:
    """For posts that are gone. Call it in no transaction: it takes the lock of each follow-up's account."""
    found = find(post_ids)
    for post_id in post_ids:
        for seen in found[post_id, account.realm]:
            with locked_draft(seen.account_id, seen.pk) as draft:
                unchanged = draft.state in _YET_TO_GO and draft.content_hash == seen.content_hash
                if unchanged and draft.hold_cause != Draft.HoldCause.DELETED:
                    _hold(actor, draft, parents.deleted_reason(post_id, begun=draft.begun))
    if post_ids:  # the worker stops a repost as soon as it looks at it
        reposts = account.requests.filter(draft__isnull=False, state=RequestState.APPROVED)
        reposts.filter(target_post_id__in=post_ids).update(wake_at=timezone.now())


def obstacle(account: Account, content: Content) -> PostdeskError | None:
    """Refuses a reply to, or a quote of, a post that is known to be deleted, and a follow-up to no end."""
    if content.after_draft_id and (error := parents.obstacle(account, content.after_draft_id)):
        return error
    for post_id in filter(None, (content.reply_to, content.quote_of)):
        parts = Part.objects.filter(tweet_id=post_id, deleted_at__isnull=False)
        deletes = ActionRequest.objects.filter(
            state=RequestState.DONE, endpoint=DELETE_POST.name, target_post_id=post_id
        )
        if (
            parts.filter(account.neighbours("draft__account__")).exists()
            or deletes.filter(account.neighbours("account__")).exists()
        ):
            return invalid(parents.deleted_reason(post_id, begun=False))
    return None


def obstacles_at_sending(draft: Draft, content: Content) -> list[PostdeskError]:
    """What the preflight could not know of a follow-up while its parent had no post."""
    if not draft.after_draft_id or draft.begun:
        return []
    parent = Draft.objects.get(pk=draft.after_draft_id)
    if parent.state != State.PUBLISHED or parent.content_hash != draft.parent_hash:
        return [invalid(f"{parent} did not go out as it was when this was approved. Edit it, or cancel it.")]
    if error := obstacle(draft.account, content):
        return [error]
    allowed = draft.repeat_allowed or draft.resend_allowed
    return [] if allowed else found_posts.refusals(draft.account, content, draft)


def _hold(actor: Actor, draft: Draft, reason: str) -> None:
    held = {"hold_cause": Draft.HoldCause.DELETED, "error_code": Code.NOT_FOUND, "wake_at": None}
    if draft.state == State.PENDING:  # it stays with the reviewers, who can no longer approve it
        amend(draft, reason=reason)
    elif draft.state == State.HELD:  # so that the end of a pause does not release it
        amend(draft, reason=reason, **held)
    else:
        move(draft, State.HELD, reason, **held)
        alerts.about(alerts.Kind.HELD, draft, "is held")
    audit.record(actor, "hold", draft, note=reason, step=True)
