"""Drafts that reply to a post, quote it or go on with its thread, and so cannot outlive it."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.endpoints import DELETE_POST
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.states import WAITING_TO_GO, RequestState, State
from social.models import Account, ActionRequest, Draft, Part
from social.models.accounts import Realm
from social.workflow.core import alerts, audit
from social.workflow.drafts.moves import amend, locked_draft, move

_YET_TO_GO = (State.PENDING, *WAITING_TO_GO, State.HELD)

# The follow-ups of each post, by its id and its realm.
FollowUps = dict[tuple[str, Realm], set[Draft]]


def find(post_ids: Collection[str]) -> FollowUps:
    """On any account, in one query. A post with none gives an empty set."""
    opening = Q(index=0, tweet_id="") & (Q(draft__reply_to__in=post_ids) | Q(draft__quote_of__in=post_ids))
    parts = Part.objects.filter(opening | Q(tweet_id__in=post_ids), draft__state__in=_YET_TO_GO)
    found: FollowUps = defaultdict(set)
    for part in parts.select_related("draft__account") if post_ids else ():
        draft = part.draft
        for post_id in [part.tweet_id] if part.tweet_id else filter(None, (draft.reply_to, draft.quote_of)):
            found[post_id, draft.account.realm].add(draft)
    return found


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
                    _hold(actor, draft, _reason(post_id, begun=draft.begun))


def obstacle(account: Account, content: Content) -> PostdeskError | None:
    """Refuses a reply to, or a quote of, a post that is known to be deleted."""
    for post_id in filter(None, (content.reply_to, content.quote_of)):
        parts = Part.objects.filter(tweet_id=post_id, deleted_at__isnull=False)
        deletes = ActionRequest.objects.filter(
            state=RequestState.DONE, endpoint=DELETE_POST.name, target_post_id=post_id
        )
        if (
            parts.filter(account.neighbours("draft__account__")).exists()
            or deletes.filter(account.neighbours("account__")).exists()
        ):
            return invalid(_reason(post_id, begun=False))
    return None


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


def _reason(post_id: str, *, begun: bool) -> str:
    remedy = (
        "Cancel it, and write the rest anew." if begun else "Edit it to follow another post, or cancel it."
    )
    return f"Post {post_id}, which this draft follows, was deleted. {remedy}"
