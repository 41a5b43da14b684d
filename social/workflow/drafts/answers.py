"""Replies to mentions: one to each, and none more public than it. Race-free under the account's lock."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from social.contract.content import Content
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.networks import Can
from social.contract.states import TURNED_DOWN, UNDER_WAY, State
from social.models import Account, Draft, InboxMention, Part
from social.workflow.reads import seen_posts

# By a post's visibility: what to call it, and the visibilities that a reply may have.
_PRIVATE = {
    "private": ("for followers only", ("private", "direct")),
    "direct": ("a private mention", ("direct",)),
}


def standing() -> QuerySet[Draft]:
    """The drafts that count as an answer to the post that they reply to, oldest first."""
    deleted = Part.objects.filter(draft=OuterRef("pk"), index=0, deleted_at__isnull=False)
    alive = ~Q(state__in=(*TURNED_DOWN, State.FAILED)) | Q(begun=True)
    return Draft.objects.filter(alive, ~Exists(deleted)).order_by("pk")


def rival(account: Account, content: Content, draft: Draft | None) -> Draft | None:
    """Another draft that answers the same mention of the inbox, and goes before this one."""
    if not content.reply_to or (draft and draft.begun):
        return None
    others = _to_mentions([content.reply_to]).filter(account=account)
    return next((other for other in others if _goes_before(other, draft)), None)


def refusal(other: Draft) -> PostdeskError:
    return PostdeskError(
        Code.DUPLICATE_TWEET,
        f"{_taken(other)} Do not answer it again. "
        "For a deliberate second reply, staff can allow it in the admin.",
    )


def warnings_by_draft(drafts: Sequence[Draft]) -> dict[int, list[str]]:
    """For saved drafts, which have not met the preflight yet. One query at most."""
    saved = [draft for draft in drafts if draft.reply_to and draft.state == State.DRAFT and not draft.begun]
    others = defaultdict(list)
    for other in _to_mentions(draft.reply_to for draft in saved) if saved else ():
        others[other.account_id, other.reply_to].append(other)
    found = defaultdict(list)
    for draft in saved:
        first = (each for each in others[draft.account_id, draft.reply_to] if _goes_before(each, draft))
        if not draft.repeat_allowed and (taken := next(first, None)):
            found[draft.pk].append(f"{_taken(taken)} Only staff can let this second reply go out.")
    return found


def too_public(account: Account, content: Content) -> PostdeskError | None:
    """Refuses a reply that more people could read than the post that it answers, if that was ever read."""
    if not ((content.reply_to or content.after_draft_id) and account.net.can(Can.VISIBILITY)):
        return None
    what, visibility = _replied_to(account, content)
    if visibility not in _PRIVATE or content.visibility in _PRIVATE[visibility][1]:
        return None
    return invalid(
        f"{what} is {_PRIVATE[visibility][0]}, and this reply would be shown to more people. "
        f"Set its visibility to “{visibility}”. To speak in public, write a post that is not a reply."
    )


def _replied_to(account: Account, content: Content) -> tuple[str, str | None]:
    """What to call it, and its visibility."""
    if parent_id := content.after_draft_id:
        parent = account.drafts.filter(pk=parent_id)
        return f"Draft {parent_id}", parent.values_list("visibility", flat=True).first()
    post_id = content.reply_to
    known = InboxMention.objects.filter(account=account, post_id=post_id).values_list("visibility", flat=True)
    seen = seen_posts.seen_by(account).filter(post_id=post_id).exclude(author_id=account.x_user_id)
    return f"Post {post_id}", known.first() or seen.values_list("visibility", flat=True).first()


def _to_mentions(post_ids: Iterable[str]) -> QuerySet[Draft]:
    mention = InboxMention.objects.filter(account=OuterRef("account"), post_id=OuterRef("reply_to"))
    return standing().filter(Exists(mention), reply_to__in=set(post_ids))


def _goes_before(other: Draft, draft: Draft | None) -> bool:
    """Of two saved drafts the older one may go on, so they never block each other."""
    if draft is None:
        return True
    if other.pk == draft.pk:
        return False
    if other.state == State.DRAFT and not other.begun:
        return other.pk < draft.pk and draft.state not in (*UNDER_WAY, State.HELD)
    # Staff who allowed a second reply meant the first to go out too.
    return not (other.repeat_allowed and draft.state in (*UNDER_WAY, State.HELD))


def _taken(other: Draft) -> str:
    how = "not submitted yet" if other.state == State.DRAFT else other.state
    return f"{other}, by {other.author.partition(':')[2]}, already answers this mention and is {how}."
