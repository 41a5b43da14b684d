"""A claim is one process's right to send one draft. It has a token, and a lease that the sender renews."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.errors import invalid
from social.contract.states import WAITING_TO_GO, State
from social.kernel.fingerprint import approval_hash
from social.kernel.links import link_spans
from social.kernel.memo import remembering
from social.models import Account, Draft, Part
from social.workflow.core import cancellation
from social.workflow.core.locks import lease_end
from social.workflow.delivery import holds, lanes, outages, stopping
from social.workflow.drafts import follow_ups, parents, review, storage
from social.workflow.drafts.moves import NOTHING_RESERVED, Moved, amend, locked_draft, move
from social.workflow.drafts.room import Room, room_for
from social.workflow.gateway import access


@dataclass
class Claim:
    actor: Actor
    draft: Draft
    parts: list[Part]
    content: Content  # what was checked against the approval, and so what is sent
    room: Room
    attempted: bool = False  # a request may have left this process
    published: Draft | None = None  # as this sender left it, if it saved the last id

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
            cancellation.check_draft(draft)
            amend(draft, wake_at=lease_end())


def in_flight(account: Account) -> QuerySet[Draft]:
    """One draft at most."""
    return Draft.objects.filter(account_id=account.pk, state=State.SENDING)


def new_claim(room: Room) -> dict[str, Any]:
    """The fields of a draft that is claimed."""
    return {"claim_token": secrets.token_hex(16), "wake_at": lease_end(), **room.reservation()}


@remembering()
def take(actor: Actor, account_id: int, draft_id: int) -> Claim | None:
    """Claims a draft that is due. Finding nothing to do is routine: tasks are delivered at least once."""
    _read_ahead(draft_id)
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
        if review.recheck_writers(draft):
            return None
        if outages.must_wait(draft) or (lanes.is_overdue(draft) and not lanes.takes_turn(draft)):
            return None
        if draft.after_draft_id and not draft.begun and review.recheck_delayed(draft):  # it may have moved
            return None
        if draft.state == State.SCHEDULED:
            move(draft, State.QUEUED)
        if draft.reserved_posts:  # what it kept for itself must not count against it
            amend(draft, **NOTHING_RESERVED)
        parts, content = storage.load_parts(draft)
        room = room_for(account, draft.payer_id, content, sum(bool(part.tweet_id) for part in parts))
        errors = follow_ups.obstacles_at_sending(draft, content) or room.shortages
        if approval_hash(account.pk, content) != draft.approved_hash:
            errors = [invalid("Its content is not what was approved. Check it, and approve it again.")]
        if errors:
            move(draft, State.SENDING)
            stopping.stop(actor, draft, errors[0])
            return None
        move(draft, State.SENDING, **new_claim(room))
        return Claim(actor, draft, parts, parents.addressed(content), room)


def _read_ahead(draft_id: int) -> None:
    """Hashes and prices it before the lock is taken."""
    if draft := Draft.objects.filter(pk=draft_id, state__in=WAITING_TO_GO).first():
        content = storage.load(draft)
        approval_hash(draft.account_id, content)
        for part in content.parts:
            link_spans(part.text)


def reap_if_expired(seen: Draft) -> None:
    with locked_draft(seen.account_id, seen.pk) as draft:
        if draft.state == State.SENDING and draft.wake_at and draft.wake_at <= timezone.now():
            stopping.reap(draft)
