"""A claim is one process's right to send one draft. It has a token, and a lease that the sender renews."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.errors import PostdeskError, invalid
from social.contract.states import WAITING_TO_GO, State
from social.kernel.fingerprint import approval_hash
from social.kernel.pricing import post_price
from social.models import Account, Draft, Part
from social.workflow import spend
from social.workflow.accounts.pauses import refuse_if_paused
from social.workflow.delivery import holds, limits, stopping
from social.workflow.drafts import storage
from social.workflow.drafts.moves import NOTHING_RESERVED, Moved, amend, locked_draft, move
from social.workflow.gateway import access
from social.workflow.locks import lease_end


@dataclass(frozen=True)
class Clearance:
    """The go-ahead from pause, daily limit and budget for a draft's unsent parts."""

    prices: dict[int, Decimal]  # by part index
    near_budget: bool

    def reservation(self, first_unsent: int = 0) -> dict[str, Any]:
        rest = [usd for index, usd in self.prices.items() if index >= first_unsent]
        return {"reserved": sum(rest), "reserved_posts": len(rest)}

    def claim_fields(self) -> dict[str, Any]:
        return {"claim_token": secrets.token_hex(16), "wake_at": lease_end(), **self.reservation()}


@dataclass
class Claim:
    actor: Actor
    draft: Draft
    parts: list[Part]
    content: Content  # what was checked against the approval, and so what is sent
    clearance: Clearance

    @property
    def account(self) -> Account:
        return self.draft.account

    @contextmanager
    def held(self) -> Iterator[Draft]:
        """Locks the draft. Raises `Moved` if the claim is no longer ours."""
        with locked_draft(self.draft.account_id, self.draft.pk) as current:
            if current.state != State.SENDING or current.claim_token != self.draft.claim_token:
                raise Moved
            yield current

    def renew(self) -> None:
        with self.held() as draft:
            amend(draft, wake_at=lease_end())


def clear(account: Account, agent_id: int | None, content: Content, first_unsent: int = 0) -> Clearance:
    unsent = dict(list(enumerate(content.parts))[first_unsent:])
    refuse_if_paused(account)
    limits.check_daily_limit(account, len(unsent))
    prices = spend.prices()
    by_part = {index: post_price(part, prices) for index, part in unsent.items()}
    # Uploads are charged as they are made, before the first part goes out.
    near_budget = spend.check(account, agent_id, sum(by_part.values(), Decimal(0)))
    return Clearance(by_part, near_budget)


def in_flight(account: Account) -> QuerySet[Draft]:
    """One draft at most."""
    return Draft.objects.filter(account_id=account.pk, state=State.SENDING)


def take(actor: Actor, account_id: int, draft_id: int) -> Claim | None:
    """Claims a draft that is due. Finding nothing to do is routine: tasks are delivered at least once."""
    with locked_draft(account_id, draft_id) as draft:
        account = draft.account
        if draft.state not in WAITING_TO_GO or draft.due_at is None or draft.due_at > timezone.now():
            return None
        if account.paused_at:
            holds.hold_due(account)
            return None
        if holds.is_late(draft) or not access.has_keys(account) or in_flight(account).exists():
            if draft.state == State.QUEUED:  # the sweep knows what to do with each of these
                move(draft, State.SCHEDULED, draft.reason)
            return None
        if draft.state == State.SCHEDULED:
            move(draft, State.QUEUED)
        if draft.reserved_posts:  # what it kept for itself must not count against it
            amend(draft, **NOTHING_RESERVED)
        parts, content = storage.load_parts(draft)
        try:
            if approval_hash(account.pk, content) != draft.approved_hash:
                raise invalid("Its content is not what was approved. Check it, and approve it again.")
            clearance = clear(account, draft.author_agent_id, content, sum(bool(p.tweet_id) for p in parts))
        except PostdeskError as error:
            move(draft, State.SENDING)
            stopping.stop(actor, draft, error)
            return None
        move(draft, State.SENDING, **clearance.claim_fields())
        return Claim(actor, draft, parts, content, clearance)
