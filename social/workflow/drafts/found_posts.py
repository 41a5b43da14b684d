"""Refuses what went out after a restored backup was taken: the drafts and keys that knew of it are lost."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from social.contract.content import Content, PartContent
from social.contract.errors import Code, PostdeskError
from social.contract.records import Post
from social.kernel.matching import likeness
from social.kernel.networks import rules
from social.models import Account, Draft, FoundPost, InboxMention, Part
from social.workflow.drafts import occurrences
from social.workflow.drafts.parents import addressed

# X does not say which file a picture was, so one without words would block all others for good.
WORDLESS_FOR = timedelta(days=7)


def remember(account: Account, posts: Iterable[Post]) -> None:
    rows = [
        FoundPost(
            account=account,
            post_id=post.id,
            reply_to=post.reply_to,
            posted_at=post.created_at,
            likeness=likeness(
                rules(account.net).comparable(post.text),
                is_reply=bool(post.reply_to),
                quote_of=post.quote_of,
                media_count=len(post.own_media_keys),
                options=post.poll_options,
            ),
        )
        for post in posts
        if not post.repost_of
    ]
    FoundPost.objects.bulk_create(rows, ignore_conflicts=True)


def refusals(account: Account, content: Content, draft: Draft | None) -> list[PostdeskError]:
    """One if its unsent parts were found, as many of them as had gone out, or an answer to its mention."""
    found = FoundPost.objects.filter(account=account)
    if not found.exists():
        return []
    if answer_id := _answer_to_mention(account, content, draft):
        return [_refusal(account, answer_id, "An answer to this mention")]
    found = occurrences.may_have_posted(draft, found)
    if not any(part.text.strip() for part in content.parts):
        found = found.filter(found_at__gt=timezone.now() - WORDLESS_FOR)
    sent = [part.tweet_id for part in draft.parts.exclude(tweet_id="")] if draft and draft.begun else []
    content = addressed(content)
    if content.after_draft_id and not content.reply_to:  # it is checked when its parent has a post
        return []
    parents = sent[-1:] or [content.reply_to]
    for index, part in enumerate(content.parts[len(sent) :], len(sent)):
        same = found.filter(reply_to__in=parents, likeness=_likeness(account, content, part, index))
        parents = list(same.values_list("post_id", flat=True))
        if not parents:
            break
        # A thread that opens alike and goes on differently is another thread.
        goes_on = found.filter(reply_to__in=parents).values_list("reply_to", flat=True)
        ends = parents if index == len(content.parts) - 1 else sorted({*parents} - {*goes_on})
        if ends:
            return [_refusal(account, ends[0])]
    return []


def _answer_to_mention(account: Account, content: Content, draft: Draft | None) -> str | None:
    """One that no draft has. `answers` speaks for the others."""
    mention = InboxMention.objects.filter(account=account, post_id=content.reply_to)
    if not content.reply_to or (draft and draft.begun) or not mention.exists():
        return None
    owned = Part.objects.filter(draft__account=account, tweet_id=OuterRef("post_id"))
    replies = FoundPost.objects.filter(~Exists(owned), account=account, reply_to=content.reply_to)
    return replies.values_list("post_id", flat=True).first()


def _likeness(account: Account, content: Content, part: PartContent, index: int) -> str:
    return likeness(
        rules(account.net).comparable(part.text),
        is_reply=bool(index or content.reply_to),
        quote_of="" if index else content.quote_of,
        media_count=len(part.media),
        options=part.poll.options if part.poll else (),
    )


def _refusal(account: Account, post_id: str, what: str = "The same content") -> PostdeskError:
    return PostdeskError(
        Code.DUPLICATE_TWEET,
        f"{what} was found on the timeline of {account} after the database was restored (post "
        f"{post_id}). Do not send it again. For a deliberate repeat, staff can allow it in the admin.",
    )
