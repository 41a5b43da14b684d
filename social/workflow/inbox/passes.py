"""One page of a pass down a network's list of mentions: what to ask for, and what to keep of the answer."""

from datetime import datetime
from itertools import takewhile

from django.utils import timezone

from social.contract.ids import MAX_HANDLE, MAX_ID
from social.contract.networks import Can
from social.contract.records import Page, Paging, Post
from social.kernel.visible import visible
from social.models import Account, Inbox, InboxMention
from social.workflow.core.audit import storable
from social.workflow.inbox.mentions import KEEP
from social.workflow.reads import seen_posts

_MOST_MARKS = 100
_LONGEST_TEXT = 25_000
_MOST_MEDIA = 100


def paging(account: Account, inbox: Inbox, size: int) -> Paging:
    """X bounds the list itself, and so charges only for what is new.

    Elsewhere a mention can arrive after newer ones, so no bound by id or time is safe.
    """
    if not account.net.can(Can.X_API):
        return Paging(size, inbox.page_token)
    if inbox.marks:
        return Paging(size, inbox.page_token, since_id=inbox.marks[0])
    return Paging(size, inbox.page_token, start_time=(inbox.begun_at or timezone.now()) - KEEP)


def take(account: Account, inbox: Inbox, page: Page[Post]) -> int:
    """Stores the page and moves `inbox` on, unsaved. Returns how many are new. The caller holds the lock."""
    now, marks = timezone.now(), set(inbox.marks)
    posts = [post for post in page.items if len(post.id) <= MAX_ID]
    newer = list(takewhile(lambda post: post.id not in marks, posts))
    # What is older may have been stored and forgotten since.
    recent = [post for post in newer if (post.created_at or now) > now - KEEP]
    ended = (
        inbox.begun_at is None  # the first fetch is one page
        or len(newer) < len(posts)
        or page.next_token in ("", inbox.page_token)
        or bool(newer and not recent)
    )
    inbox.next_marks = [*inbox.next_marks, *(post.id for post in newer)][:_MOST_MARKS]
    inbox.page_token = "" if ended else storable(page.next_token)
    if ended:
        inbox.marks, inbox.next_marks = [*inbox.next_marks, *inbox.marks][:_MOST_MARKS], []
    inbox.begun_at, inbox.fetched_at = inbox.begun_at or now, now

    theirs = {post.id: post for post in recent if post.author_id != account.x_user_id and not post.repost_of}
    known = InboxMention.objects.filter(account=account, post_id__in=theirs).values_list("post_id", flat=True)
    for post_id in list(known):
        del theirs[post_id]
    handles = seen_posts.handles_in(account, page)
    rows = [_row(account, post, handles.get(post.author_id, ""), now) for post in reversed(theirs.values())]
    return len(InboxMention.objects.bulk_create(rows))


def _row(account: Account, post: Post, handle: str, now: datetime) -> InboxMention:
    return InboxMention(
        account=account,
        post_id=post.id,
        author_handle=_clean(handle, MAX_HANDLE),
        text=None if account.uses_x_api else _clean(post.text, _LONGEST_TEXT),
        content_warning=_clean(post.content_warning, _LONGEST_TEXT),
        visibility=_clean(post.visibility, 16),
        media_count=min(len(post.media_keys), _MOST_MEDIA),
        posted_at=min(post.created_at or now, now),  # on Bluesky its author chooses the date
        fetched_at=now,
    )


def _clean(text: str, longest: int) -> str:
    return storable(visible(text[:longest]))
