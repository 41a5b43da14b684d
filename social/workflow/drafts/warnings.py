"""What a dry run and a reviewer should know before a post goes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from social.contract.content import Content
from social.contract.prices import Item, Prices, dollars
from social.contract.states import UNDER_WAY
from social.kernel.fingerprint import repeat_hash
from social.kernel.links import find_links, find_mentions
from social.kernel.warnings import content_warnings
from social.models import Account, Draft, Part, SeenPost

_SAME_TEXT_WINDOW = timedelta(days=30)


@dataclass(frozen=True)
class Context:
    """What the database knows that bears on some posts, fetched once for all of them."""

    prices: Prices
    posters: dict[str, int]  # post id: the account that posted it
    seen: dict[tuple[str, bool], SeenPost]
    same_text: dict[str, set[int]]  # repeat hash: real accounts that have it out or on its way

    @classmethod
    def of(cls, contents: Sequence[Content], prices: Prices) -> "Context":
        targets = {
            target for content in contents for target in (content.reply_to, content.quote_of) if target
        }
        seen: dict[tuple[str, bool], SeenPost] = {}
        posters: dict[str, int] = {}
        if targets:
            seen = {(row.post_id, row.sandbox): row for row in SeenPost.objects.filter(post_id__in=targets)}
            ids = targets | {row.quote_of for row in seen.values() if row.quote_of}
            posters = dict(Part.objects.filter(tweet_id__in=ids).values_list("tweet_id", "draft__account_id"))
        recent = Q(published_at__gt=timezone.now() - _SAME_TEXT_WINDOW)
        twins = Draft.objects.filter(
            Q(state__in=UNDER_WAY) | recent, repeat_hash__in=map(repeat_hash, contents)
        )
        same_text: dict[str, set[int]] = {}
        for digest, account_id, mode in twins.values_list("repeat_hash", "account_id", "account__auth_mode"):
            if not Account(auth_mode=mode).is_sandbox:
                same_text.setdefault(digest, set()).add(account_id)
        return cls(prices, posters, seen, same_text)

    def warnings(self, account: Account, content: Content) -> list[str]:
        found = content_warnings(content)
        if linked := [str(number) for number, part in enumerate(content.parts, 1) if find_links(part.text)]:
            subject = (
                f"Parts {', '.join(linked)} have links" if linked[1:] else f"Part {linked[0]} has a link"
            )
            subject = subject if content.parts[1:] else "This post has a link"
            found.append(
                f"{subject}. X charges {dollars(self.prices[Item.POST_WITH_LINK])} for a post with a link, "
                f"instead of {dollars(self.prices[Item.POST])}."
            )
        for verb, target in (("reply to", content.reply_to), ("quote", content.quote_of)):
            if target and account.tier != "Enterprise" and not self._invited(account, target):
                found.append(
                    f"Post {target} is not known to mention or quote this account. "
                    f"X may refuse to let it {verb} a post that did not invite it."
                )
        if not account.is_sandbox and self.same_text.get(repeat_hash(content), set()) - {account.pk}:
            found.append(
                "Another of your accounts has the same text. X's rules forbid that, and it suspends for it."
            )
        return found

    def _invited(self, account: Account, post_id: str) -> bool:
        if account.pk and self.posters.get(post_id) == account.pk:
            return True
        post = self.seen.get((post_id, account.is_sandbox))
        return post is not None and (
            post.author_id == account.x_user_id
            or account.handle.lower() in find_mentions(post.text)
            or self.posters.get(post.quote_of) == account.pk
        )
