"""All that a page shows of a draft or a request, in the same few queries for any number of them."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.db.models import prefetch_related_objects

from social.admin.editorial.actions import Refusal, targets_of
from social.contract.actors import Actor, Right
from social.contract.catalogue import endpoint_named
from social.contract.content import Content
from social.contract.prices import FREE, Item, Prices
from social.contract.states import State
from social.models import ActionRequest, Comment, Draft
from social.workflow.action_requests.describing import deleted_post
from social.workflow.core.authorship import why_not_approve
from social.workflow.drafts import comparing, describing, follow_ups, resending, review, siblings
from social.workflow.gateway import spend
from social.workflow.manage import offers
from social.workflow.manage.offers import Offer
from social.workflow.reads.seen_posts import KnownPost, known_posts


@dataclass(frozen=True)
class Target:
    role: str
    post_id: str
    known: KnownPost | None
    url: str  # empty in the sandbox
    fetch_price: Decimal


@dataclass
class Card:
    work: Draft | ActionRequest
    offers: set[Offer]
    targets: list[Target]
    cost: Decimal
    why_not_approve: str | None
    refusal: Refusal | None = None

    @property
    def kind(self) -> str:
        return "draft" if isinstance(self.work, Draft) else "request"


@dataclass(kw_only=True)
class DraftCard(Card):
    content: Content
    token: str
    at_once: bool
    delete_cost: Decimal
    delete_warnings: list[str]
    has_slots: bool
    warnings: list[str]
    parts: list[dict[str, Any]]
    differences: list[comparing.Difference]
    comments: list[Comment]
    siblings: list[Draft]  # the others of its group
    variants: list["DraftCard"] = field(default_factory=list)  # those of them that its decision covers

    @property
    def with_variants(self) -> list["DraftCard"]:
        return sorted([self, *self.variants], key=lambda card: card.work.pk)

    @property
    def only_follows(self) -> bool:
        """Whether it waits for no reason of its own, and a sibling tells the real one."""
        follows = siblings.WAITS.reason
        told = any(each.state == State.PENDING and each.reason != follows for each in self.siblings)
        return told and self.work.reason == follows

    @property
    def any_at_once(self) -> bool:
        return any(card.at_once for card in self.with_variants)

    @property
    def all_comments(self) -> list[Comment]:
        """A note to a whole group is on each of its drafts, and is shown once."""
        found: list[Comment] = []
        for card in self.with_variants:
            said = {(each.author, each.text) for each in found}
            found += [each for each in card.comments if (each.author, each.text) not in said]
        return sorted(found, key=lambda comment: comment.pk)

    @property
    def note_is_a_comment(self) -> bool:
        return any(comment.text == self.work.review_note for comment in self.comments)

    @property
    def changed(self) -> bool:
        """Whether it differs from the card whose button was just pressed."""
        return self.refusal is not None and self.refusal.typed.seen != self.token


@dataclass(kw_only=True)
class RequestCard(Card):
    call: str
    result: str
    warnings: list[str]


def draft_cards(
    actor: Actor, drafts: Sequence[Draft], covering: Collection[str] = siblings.UNDECIDED
) -> list[DraftCard]:
    """A card in one of the `covering` states also shows the drafts of its group that are in one."""
    given = {draft.pk: draft for draft in drafts}
    # One object for each draft, so that a token is of exactly what is shown.
    groups = {
        name: [given.get(each.pk, each) for each in members]
        for name, members in siblings.by_group(drafts).items()
    }
    covered = {
        draft.pk: siblings.covered(draft, _others(draft, groups), covering if draft.state in covering else ())
        for draft in drafts
    }
    shown = {each.pk: each for members in covered.values() for each in members}
    cards = {card.work.pk: card for card in _cards(actor, list(shown.values()), groups)}
    for draft in drafts:
        card = cards[draft.pk]
        card.variants = [cards[each.pk] for each in covered[draft.pk] if each is not draft]
        card.has_slots |= any(each.has_slots for each in card.variants)
        if any(Offer.APPROVE not in each.offers for each in card.variants):
            card.offers -= {Offer.APPROVE, Offer.APPROVE_FOR}
    return [cards[draft.pk] for draft in drafts]


def _others(draft: Draft, groups: dict[str, list[Draft]]) -> list[Draft]:
    return [each for each in groups.get(draft.group, ()) if each.pk != draft.pk]


def _cards(actor: Actor, drafts: Sequence[Draft], groups: dict[str, list[Draft]]) -> list[DraftCard]:
    described = describing.describe_all(drafts)
    prefetch_related_objects(list(drafts), "account__slots", "comments")
    prefetch_related_objects([draft for draft in drafts if draft.after_draft_id], "after_draft__parts")
    prices, may_be_live = spend.prices(), resending.needed_among(drafts)
    following = follow_ups.find([part.tweet_id for draft in drafts for part in offers.live_parts(draft)])
    cards = []
    for draft, facts, targets in zip(drafts, described, _targets(drafts, prices), strict=True):
        content, live = draft.content(), offers.live_parts(draft)
        followers = {each for part in live for each in following[part.tweet_id, draft.account.realm]}
        cards.append(
            DraftCard(
                draft,
                offers.for_draft(actor, draft, may_be_live=draft.pk in may_be_live),
                targets,
                Decimal(str(facts["estimated_cost_usd"])),
                _why_not_approve(actor, draft),
                content=content,
                token=review.token_among(draft, _others(draft, groups)),
                at_once=offers.goes_out_at_once(draft),
                delete_cost=_paid_by(draft, prices)[Item.POST_DELETE] * len(live),
                delete_warnings=follow_ups.warnings(followers - {draft}),
                has_slots=bool(draft.account.slots.all()),
                warnings=facts["warnings"],
                parts=facts["parts"],
                differences=comparing.since_approval(
                    draft.returned_content or draft.approved_content, content
                ),
                comments=list(draft.comments.all()),
                siblings=_others(draft, groups),
            )
        )
    return cards


def request_cards(actor: Actor, requests: Sequence[ActionRequest]) -> list[RequestCard]:
    prices = spend.prices()
    following = follow_ups.find(list(filter(None, map(deleted_post, requests))))
    return [
        RequestCard(
            request,
            offers.for_request(actor, request),
            targets,
            _paid_by(request, prices).get(
                endpoint_named(request.endpoint, request.call()).price or "", Decimal(0)
            ),
            _why_not_approve(actor, request),
            call=_exact_call(request),
            result=_pretty(request.result) if request.result else "",
            warnings=follow_ups.warnings(following[deleted_post(request), request.account.realm]),
        )
        for request, targets in zip(requests, _targets(requests, prices), strict=True)
    ]


def card_of(actor: Actor, work: Draft | ActionRequest, refusal: Refusal | None = None) -> Card:
    card = draft_cards(actor, [work])[0] if isinstance(work, Draft) else request_cards(actor, [work])[0]
    card.refusal = refusal
    return card


def _why_not_approve(actor: Actor, work: Draft | ActionRequest) -> str | None:
    """Only a reviewer wonders where the button is."""
    expects_button = actor.may(Right.REVIEW) and work.state == State.PENDING
    return why_not_approve(actor, work.account, work) if expects_button else None


def _targets(works: Sequence[Draft | ActionRequest], prices: Prices) -> list[list[Target]]:
    wanted = [targets_of(work) for work in works]
    known = known_posts(post_id for roles in wanted for post_id in roles.values())
    return [
        [
            Target(
                role,
                post_id,
                known.get((post_id, work.account.realm)),
                work.account.net.link_to(post_id),
                _paid_by(work, prices)[Item.POST_READ],
            )
            for role, post_id in roles.items()
        ]
        for work, roles in zip(works, wanted, strict=True)
    ]


def _paid_by(work: Draft | ActionRequest, prices: Prices) -> Prices:
    return prices if work.account.net.priced else FREE


def _exact_call(request: ActionRequest) -> str:
    lines = [f"{request.method} {request.path}"]
    if request.query:
        lines.append(f"Query: {_pretty(request.query)}")
    if request.body is not None:
        lines.append(f"Body: {_pretty(request.body)}")
    return "\n".join(lines)


def _pretty(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
