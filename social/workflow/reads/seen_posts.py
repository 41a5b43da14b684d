"""The posts that drafts and requests point at, as far as we know them without asking their network."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from social.contract.ids import MAX_HANDLE, MAX_ID
from social.contract.records import Page, Post
from social.kernel.visible import visible
from social.models import Account, Part, SeenPost
from social.models.accounts import Realm

# X's terms give this long to drop a post that its author has removed, and we cannot know which those are.
KEEP_OTHERS_POSTS = timedelta(hours=24)
_MOST_STEPS_TO_ROOT = 200


@dataclass(frozen=True)
class KnownPost:
    handle: str
    text: str


def known_posts(post_ids: Iterable[str]) -> dict[tuple[str, Realm], KnownPost]:
    """By post id and realm."""
    ids = set(filter(None, post_ids))
    known = {
        (seen.post_id, seen.realm): KnownPost(seen.author_handle, seen.text)
        for seen in SeenPost.objects.filter(post_id__in=ids)
        if seen.text
    }
    for part in Part.objects.filter(tweet_id__in=ids).select_related("draft__account"):
        account = part.draft.account
        known[part.tweet_id, account.realm] = KnownPost(account.handle, part.text)
    return known


def seen_by(account: Account) -> QuerySet[SeenPost]:
    return SeenPost.objects.filter(**account.realm._asdict())


def own_among(account: Account, post_ids: list[str]) -> set[str]:
    """Those that we posted, or whose author the network confirmed. The handle in a URL proves nothing."""
    if not post_ids or not account.pk:
        return set()
    posted = Part.objects.filter(tweet_id__in=post_ids, draft__account=account)
    seen = seen_by(account).filter(post_id__in=post_ids, author_id=account.x_user_id)
    return {*posted.values_list("tweet_id", flat=True), *seen.values_list("post_id", flat=True)}


def in_own_conversation(account: Account, post_id: str) -> bool:
    """Whether the root above the post is known, and is the account's."""
    for _ in range(_MOST_STEPS_TO_ROOT):
        above = _above(account, post_id)
        if not above:
            break
        if above == post_id:
            return bool(own_among(account, [post_id]))
        post_id = above
    return False


def _above(account: Account, post_id: str) -> str:
    """A post nearer the root, the post itself if it is the root, or nothing if that is not known."""
    seen = seen_by(account).filter(post_id=post_id)
    if root := seen.values_list("conversation_id", flat=True).first():
        return root
    ours = Part.objects.filter(tweet_id=post_id, draft__account=account.pk or 0)
    part = ours.select_related("draft").only("draft__reply_to", "draft__after_draft").first()
    parent = part.draft.reply_target() if part else None
    # A thread that replies to nothing is its own conversation, so any of its parts stands for the root.
    return "" if parent is None else parent or post_id


def forget_old_posts() -> int:
    """Drops the posts of other people that were last read over a day ago, and says how many."""
    old = SeenPost.objects.filter(seen_at__lt=timezone.now() - KEEP_OTHERS_POSTS)
    return old.exclude(author_id__in=Account.objects.values("x_user_id")).delete()[0]


def handles_in(account: Account, page: Page[Any]) -> dict[str, str]:
    own = {account.x_user_id: account.handle} if account.x_user_id else {}
    return own | {user.id: user.username for user in page.users}


def remember_posts(account: Account, page: Page[Post]) -> None:
    """A repost is left out: it bears the reposter's id, but a reply to it reaches the original's author."""
    handles = handles_in(account, page)
    posts = {post.id: post for post in page.items if post.author_id and not post.repost_of}
    rows = [
        SeenPost(
            **account.realm._asdict(),
            post_id=post.id,
            author_id=post.author_id[:MAX_ID],
            author_handle=handles.get(post.author_id, "")[:MAX_HANDLE],
            text=visible(post.text),
            quote_of=post.quote_of[:MAX_ID],
            conversation_id=(post.conversation_id or post.reply_to or post.id)[:MAX_ID],
            visibility=post.visibility[:16],
            seen_at=timezone.now(),
        )
        for _, post in sorted(posts.items())  # in one order, so that two readers cannot deadlock
    ]
    # Some reads name no handles, and must not wipe those that others gave.
    named = ["author_handle"] if all(row.author_handle for row in rows) else []
    SeenPost.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["post_id", "sandbox", "site"],
        update_fields=["text", "conversation_id", "seen_at", *named],
    )
