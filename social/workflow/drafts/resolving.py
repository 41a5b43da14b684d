"""Looks up, while a post is written, what readers will see of it and its text does not say.

That is the link card, the account behind each mention, the target's lasting id and each picture made to fit.
The result is part of the content, so an approval covers it and sending looks nothing up.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from social.contract.actors import Actor
from social.contract.content import Card, Content, Media, MediaKind, Mention, PartContent
from social.contract.endpoints import LOOKUP, POST_LOOKUP, Endpoint
from social.contract.errors import Code, PostdeskError
from social.contract.faults import Fault, fault_of
from social.contract.networks import Can
from social.contract.states import State
from social.kernel.links import listed
from social.kernel.memo import remembered
from social.kernel.networks import rules
from social.models import Account, Draft, MediaFile
from social.provider.protocols import HandleResolver, Provider
from social.workflow.core import cancellation, locks
from social.workflow.drafts import link_cards, storage
from social.workflow.gateway import calls
from social.workflow.media import fitting, library_ids
from social.workflow.reads import seen_posts

T = TypeVar("T")

_PATIENCE_SECONDS = 20  # no look-up for a draft begins later than this after its first
_MOST_HANDLES = 100  # at one saving


@dataclass
class _Found:
    """What one verb has learned for one account."""

    targets: dict[str, str] = field(default_factory=dict)
    users: dict[str, str] = field(default_factory=dict)  # an empty id: there is no such user
    cards: dict[str, Card | None] = field(default_factory=dict)
    pictures: dict[str, MediaFile] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)
    refusals: dict[str, str] = field(default_factory=dict)  # why something is still lacking
    silence: str = ""  # why the network is asked no more


@remembered
def _found_for(account_id: int) -> _Found:
    return _Found()


def resolved(actor: Actor, account: Account, content: Content, draft: Draft | None = None) -> Content:
    """Takes checked content, which is to replace that of `draft`. What cannot be found is an obstacle later.

    Under a lock it asks nobody. A verb that is `remembering` calls it before the lock too.
    """
    if not is_needed(account):
        return content
    found, earlier = _found_for(account.pk), storage.load(draft) if draft else None
    # A plain draft has no approval to lose, so what was lacking is sought again.
    is_settled = draft is not None and (draft.state != State.DRAFT or draft.begun)
    known = _known_from(account, earlier, with_misses=is_settled)
    if not locks.is_held():
        _Search(actor, account, found, known).run(content)
    return _applied(account, content, _merged(found, known))


def is_needed(account: Account) -> bool:
    """X finds all this by itself, and charges for reads."""
    return not account.net.can(Can.X_API)


def as_before(draft: Draft, content: Content) -> Content:
    """With what the draft has for the same links and handles. It asks nobody."""
    if not is_needed(account := draft.account):
        return content
    return _applied(account, content, _known_from(account, storage.load(draft), with_misses=True))


def require(account: Account, content: Content) -> None:
    """Refuses saved content that still lacks something, since it would not go out as it was meant."""
    if account.is_sandbox:
        return
    found = _found_for(account.pk)
    lacking = {each: f"The post {each}" for each in _targets(content) if not account.net.is_resolved(each)}
    known = {mention.handle for part in content.parts for mention in part.mentions}
    lacking |= {handle: f"@{handle}" for handle in _handles(account, content) if handle not in known}
    if lacking:
        why = next((found.refusals[each] for each in lacking if each in found.refusals), found.silence)
        message = f"{listed(lacking.values())} could not be looked up on {account.net.label}. {why}".strip()
        raise PostdeskError(
            Code.X_UNAVAILABLE if found.silence else Code.INVALID_INPUT,
            f"{message} Save the post again to try once more.",
            retryable=bool(found.silence),
        )


class _Search:
    def __init__(self, actor: Actor, account: Account, found: _Found, known: _Found) -> None:
        self.actor, self.account, self.found, self.known = actor, account, found, known
        self.until = time.monotonic() + _PATIENCE_SECONDS

    def run(self, content: Content) -> None:
        if not self.account.is_sandbox:  # it asks nobody
            self._look_up(content)
        for file in _unfit(self.account, content):
            if file.pk not in self.found.pictures:
                self.found.pictures[file.pk] = fitting.fitted(self.actor, self.account, file)

    def _look_up(self, content: Content) -> None:
        account, known = self.account, self.known
        for target in _targets(content):
            if target not in known.targets:
                self._once(target, self._find_target)
        handles = [each for each in _handles(account, content) if each not in known.users]
        for handle in handles[:_MOST_HANDLES]:
            self._once(handle, self._find_user)
        for link in filter(None, (_card_link(account, part) for part in content.parts)):
            if link not in known.cards:
                self._once(link, self._find_card)

    def _once(self, sought: str, find: Callable[[str], None]) -> None:
        if sought in self.found.asked or time.monotonic() > self.until:
            return
        cancellation.check()
        self.found.asked.add(sought)
        try:
            find(sought)
        except PostdeskError as error:
            self.found.refusals[sought] = error.message

    def _find_target(self, target: str) -> None:
        """It also shows the post to the reviewer, and tells policy whose it is."""
        page = self._ask(POST_LOOKUP, lambda provider: provider.post(target))
        seen_posts.remember_posts(self.account, page)
        self.found.targets[target] = page.items[0].id

    def _find_user(self, handle: str) -> None:
        def user_id(provider: Provider) -> str:
            assert isinstance(provider, HandleResolver)  # as its network's description promises
            return provider.user_id_of(handle)

        try:
            self.found.users[handle] = self._ask(LOOKUP, user_id)
        except PostdeskError as error:
            if fault_of(error) is not Fault.NOT_FOUND:
                raise
            self.found.users[handle] = ""

    def _find_card(self, link: str) -> None:
        self.found.cards[link] = link_cards.fetch(self.actor, self.account, link)

    def _ask(self, endpoint: Endpoint, request: Callable[[Provider], T]) -> T:
        if self.found.silence:
            raise PostdeskError(Code.X_UNAVAILABLE, self.found.silence)
        try:
            return calls.call(self.actor, self.account, endpoint, request, tries=2, step=True)
        except PostdeskError as error:
            if error.code in (Code.X_UNAVAILABLE, Code.RATE_LIMITED):
                self.found.silence = error.message
            raise


def _targets(content: Content) -> list[str]:
    return list(filter(None, (content.reply_to, content.quote_of)))


def _handles(account: Account, content: Content) -> list[str]:
    if not account.net.can(Can.RESOLVED_MENTIONS):
        return []
    mentions = rules(account.net).mentions
    return list(dict.fromkeys(handle for part in content.parts for handle in mentions(part.text)))


def _card_link(account: Account, part: PartContent) -> str:
    """A post shows either its media or a card."""
    has_room = account.net.can(Can.LINK_CARD) and not part.media
    return rules(account.net).card_link(part.text) if has_room else ""


def _unfit(account: Account, content: Content) -> list[MediaFile]:
    pictures = {each.sha256 for part in content.parts for each in part.media if each.kind == MediaKind.IMAGE}
    files = MediaFile.objects.filter(pk__in=pictures).order_by("pk") if pictures else ()
    return [file for file in files if not fitting.fits(file, account.net.limits)]


def _known_from(account: Account, earlier: Content | None, *, with_misses: bool) -> _Found:
    """So that mending a typo changes nothing that the writer has not seen."""
    known = _Found()
    if earlier:
        known.targets = {each: each for each in _targets(earlier) if account.net.is_resolved(each)}
    for part in earlier.parts if earlier else ():
        known.users |= {each.handle: each.user_id for each in part.mentions if each.user_id or with_misses}
        if (link := _card_link(account, part)) and (part.card or with_misses):
            known.cards[link] = part.card
    return known


def _merged(found: _Found, known: _Found) -> _Found:
    return replace(found, users=found.users | known.users, cards=found.cards | known.cards)


def _as_fitted(media: Media, found: _Found) -> Media:
    """An agent needs an id for the copy too, to keep it when it changes the post's files."""
    if (copy := found.pictures.get(media.sha256)) is None:
        return media
    media_id = media.media_id and library_ids.Item(copy, media.alt_text).media_id
    return replace(media, sha256=copy.pk, media_id=media_id)


def _applied(account: Account, content: Content, found: _Found) -> Content:
    def applied(part: PartContent) -> PartContent:
        handles = _handles(account, Content((part,)))
        return replace(
            part,
            media=tuple(_as_fitted(each, found) for each in part.media),
            card=found.cards.get(_card_link(account, part)),
            mentions=tuple(
                Mention(handle, found.users[handle]) for handle in handles if handle in found.users
            ),
        )

    return replace(
        content,
        parts=tuple(map(applied, content.parts)),
        reply_to=found.targets.get(content.reply_to, content.reply_to),
        quote_of=found.targets.get(content.quote_of, content.quote_of),
    )
