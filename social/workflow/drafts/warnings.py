"""What a dry run and a reviewer should know before a post goes out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from social.contract.content import Content
from social.contract.ids import post_url, quoted
from social.contract.networks import Can
from social.contract.prices import FREE, Item, Prices, dollars
from social.contract.states import UNDER_WAY, State
from social.kernel.fingerprint import texts_hash
from social.kernel.links import find_links, find_mentions, listed
from social.kernel.pricing import estimate, terms_price
from social.kernel.warnings import content_warnings
from social.models import Account, Draft, Part, SeenPost
from social.models.accounts import Realm

_SAME_TEXT_WINDOW = timedelta(days=30)


def link_for_quote(account: Account, content: Content) -> str:
    """The link to put in the text, if the content has a quote and the account's plan has none."""
    refused = content.quote_of.isdigit() and account.tier != "Enterprise" and account.uses_x_api
    return post_url("", content.quote_of) if refused else ""


@dataclass(frozen=True)
class Context:
    """What the database knows that bears on some posts, fetched once for all of them."""

    prices: Prices  # X's
    posters: dict[str, int]  # post id: the account that posted it
    seen: dict[tuple[str, Realm], SeenPost]
    same_text: dict[str, set[int]]  # texts hash: real X accounts that have it out or on its way
    replies: dict[tuple[int, str], list[int]]  # account and post id: the drafts that answer it

    @classmethod
    def of(cls, contents: Sequence[Content], prices: Prices) -> "Context":
        targets = {
            target for content in contents for target in (content.reply_to, content.quote_of) if target
        }
        seen: dict[tuple[str, Realm], SeenPost] = {}
        posters: dict[str, int] = {}
        if targets:
            seen = {(row.post_id, row.realm): row for row in SeenPost.objects.filter(post_id__in=targets)}
            ids = targets | {row.quote_of for row in seen.values() if row.quote_of}
            posters = dict(Part.objects.filter(tweet_id__in=ids).values_list("tweet_id", "draft__account_id"))
        return cls(prices, posters, seen, _same_text(contents), _replies(contents))

    def cost(self, account: Account, content: Content) -> Decimal:
        prices = self.prices if account.net.priced else FREE
        return estimate(content.parts, prices, sensitive=content.sensitive) + terms_price(content, prices)

    def warnings(self, account: Account, content: Content, draft: Draft | None = None) -> list[str]:
        """`draft` is the one that has the content, or is to have it."""
        found = content_warnings(content, account.net)
        if account.net.priced:
            found += self._about_links(content)
        if link := link_for_quote(account, content):
            found.append(
                "Quotes are not part of X's self-serve plans, so X will probably refuse this one. "
                f"Remove the quote and end the text with {link} instead. "
                f"A post with a link costs {dollars(self.prices[Item.POST_WITH_LINK])}."
            )
        if account.net.is_post_id(content.reply_to):
            found += self._about_reply(account, content.reply_to, draft)
        if account.uses_x_api and self.same_text.get(texts_hash(content), set()) - {account.pk}:
            found.append(
                "Another of your accounts has the same text. X's rules forbid that, and it suspends for it."
            )
        return found

    def _about_links(self, content: Content) -> Iterator[str]:
        links = [find_links(part.text) for part in content.parts]
        if linked := [str(number) for number, found in enumerate(links, 1) if found]:
            subject = (
                f"Parts {', '.join(linked)} have links" if linked[1:] else f"Part {linked[0]} has a link"
            )
            subject = subject if content.parts[1:] else "This post has a link"
            yield (
                f"{subject} ({listed(quoted(link.url) for found in links for link in found)}). "
                f"X charges {dollars(self.prices[Item.POST_WITH_LINK])} for a post with a link, "
                f"instead of {dollars(self.prices[Item.POST])}."
            )

    def _about_reply(self, account: Account, target: str, draft: Draft | None) -> Iterator[str]:
        on_x = account.net.can(Can.X_API)
        if on_x and account.tier != "Enterprise" and not self._invited(account, target):
            yield (
                f"Post {target} is not known to mention or quote this account. "
                "X may refuse to let it reply to a post that did not invite it."
            )
        if others := [pk for pk in self.replies.get((account.pk, target), ()) if not draft or pk != draft.pk]:
            yield (
                f"This is a second reply to post {target}: the account already has one published or on its "
                f"way ({listed(f'draft {pk}' for pk in others)})."
            ) + (" X's automation rules allow one reply." if on_x else "")

    def _invited(self, account: Account, post_id: str) -> bool:
        if account.pk and self.posters.get(post_id) == account.pk:
            return True
        post = self.seen.get((post_id, account.realm))
        return post is not None and (
            post.author_id == account.x_user_id
            or account.handle.lower() in find_mentions(post.text)
            or self.posters.get(post.quote_of) == account.pk
        )


def _same_text(contents: Sequence[Content]) -> dict[str, set[int]]:
    recent = Q(published_at__gt=timezone.now() - _SAME_TEXT_WINDOW)
    twins = Draft.objects.filter(
        Q(state__in=UNDER_WAY) | recent, texts_hash__in=[texts_hash(each) for each in contents]
    )
    found: dict[str, set[int]] = {}
    for digest, pk, auth_mode, network in twins.values_list(
        "texts_hash", "account_id", "account__auth_mode", "account__network"
    ):
        if Account(auth_mode=auth_mode, network=network).uses_x_api:
            found.setdefault(digest, set()).add(pk)
    return found


def _replies(contents: Sequence[Content]) -> dict[tuple[int, str], list[int]]:
    """Those that are out or on their way."""
    found: dict[tuple[int, str], list[int]] = {}
    if targets := {each.reply_to for each in contents if each.reply_to}:
        replies = Draft.objects.filter(
            Q(state__in=(*UNDER_WAY, State.HELD, State.PUBLISHED)) | Q(begun=True),
            ~Exists(Part.objects.filter(draft=OuterRef("pk"), index=0, deleted_at__isnull=False)),
            reply_to__in=targets,
        )
        for pk, account_id, target in sorted(replies.values_list("pk", "account_id", "reply_to")):
            found.setdefault((account_id, target), []).append(pk)
    return found
