"""The posts that drafts and requests point at, as far as we know them without asking X."""

from collections.abc import Iterable
from dataclasses import dataclass

from social.models import Part, SeenPost


@dataclass(frozen=True)
class KnownPost:
    handle: str
    text: str


def known_posts(post_ids: Iterable[str]) -> dict[tuple[str, bool], KnownPost]:
    """By post id and whether it is in the sandbox."""
    ids = set(filter(None, post_ids))
    known = {
        (seen.post_id, seen.sandbox): KnownPost(seen.author_handle, seen.text)
        for seen in SeenPost.objects.filter(post_id__in=ids)
        if seen.text
    }
    for part in Part.objects.filter(tweet_id__in=ids).select_related("draft__account"):
        account = part.draft.account
        known[part.tweet_id, account.is_sandbox] = KnownPost(account.handle, part.text)
    return known
