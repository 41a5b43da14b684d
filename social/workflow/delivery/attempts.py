"""The record of each request to create a post: opened before it, closed by its answer or by evidence."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from social.contract.actors import Actor, system
from social.contract.errors import Code, PostdeskError
from social.contract.faults import ProviderError
from social.contract.records import Prepared
from social.contract.states import State
from social.models import Attempt, Charge, Draft, Part
from social.workflow.core import alerts, audit, cancellation, database_identity
from social.workflow.core.addresses import tweet_url
from social.workflow.core.locks import lease_end
from social.workflow.core.pauses import refuse_if_paused
from social.workflow.delivery import holds, outages, stopping
from social.workflow.delivery.claims import Claim
from social.workflow.drafts.moves import amend, locked_draft, publish_if_complete
from social.workflow.media import uploads

Outcome = Attempt.Outcome


@dataclass(frozen=True)
class Opened:
    attempt: Attempt
    charge: Charge


def open_attempt(
    claim: Claim,
    part: Part,
    media_ids: tuple[str, ...] = (),
    key: str = "",
    prepared: Prepared | None = None,
) -> Opened | None:
    """Commits an attempt if the claim is still ours. None: an earlier attempt's id has come in after all."""
    with claim.held() as draft:
        refuse_if_paused(draft.account)
        cancellation.check_draft(draft)
        if draft.begun:
            part.tweet_id = Part.objects.values_list("tweet_id", flat=True).get(pk=part.pk)
        if part.tweet_id:
            return None
        if not draft.immediate and holds.is_late(draft):
            raise PostdeskError(Code.POLICY_ERROR, holds.late_reason())
        prices = claim.room.prices
        amend(draft, wake_at=lease_end(), **claim.room.reservation(part.index + 1))
        sent = vars(prepared) if prepared else {"key": key}
        # The database refuses a second open attempt for a part.
        attempt = Attempt.objects.create(
            account=draft.account, draft=draft, part=part, media_ids=media_ids, **sent
        )
        uploads.use_up(draft.account, media_ids)
        transaction.on_commit(lambda: database_identity.note_attempt(attempt.pk))
        charge = Charge.objects.create(
            account=draft.account,
            agent_id=draft.payer_id,
            action="create_post",
            usd=prices[part.index],
        )
        return Opened(attempt, charge)


def refuse_if_stale(opened: Opened) -> None:
    """A process that was suspended here may have been given up on, and the part sent by another."""
    if (timezone.now() - opened.attempt.started_at).total_seconds() > settings.POSTDESK_X_TIMEOUT:
        raise PostdeskError(Code.X_UNAVAILABLE, "The sender stalled before its request, so it made none.")


def record_not_posted(opened: Opened, error: PostdeskError) -> None:
    """X definitely did not store it."""
    attempt = opened.attempt
    transaction_id = error.transaction_id[:100] if isinstance(error, ProviderError) else ""
    with locked_draft(attempt.account_id, attempt.draft_id) as draft:
        row = Attempt.objects.filter(pk=attempt.pk).exclude(outcome=Outcome.POSTED)
        was_given_up_on = row.filter(outcome=Outcome.UNKNOWN).exists()
        was_open = row.filter(outcome=Outcome.OPEN).exists()
        row.update(outcome=Outcome.NOT_POSTED, detail=error.message, transaction_id=transaction_id)
        Charge.objects.filter(pk=opened.charge.pk).delete()
        if draft.state == State.SENDING and was_open:  # the part may be tried again under this claim
            amend(draft, reserved=draft.reserved + opened.charge.usd, reserved_posts=draft.reserved_posts + 1)
        if was_given_up_on and draft.state == State.UNCONFIRMED:
            stopping.carry_on(draft, "The slow request turned out not to have been posted.")
            audit.record(system("worker"), "release", draft, note=draft.reason)


def record_post(
    actor: Actor,
    attempt: Attempt,
    tweet_id: str,
    *,
    verb: str = "publish",
    cost: Decimal = Decimal(0),
    parameters: dict[str, Any] | None = None,
    posted_at: datetime | None = None,
) -> Draft:
    """Records an id however late it comes. The draft's state then follows from its parts."""
    with locked_draft(attempt.account_id, attempt.draft_id) as draft:
        Attempt.objects.filter(pk=attempt.pk).update(outcome=Outcome.POSTED, tweet_id=tweet_id)
        part = Part.objects.filter(pk=attempt.part_id or 0)
        at = max(attempt.started_at, posted_at or attempt.started_at)
        is_new = part.filter(tweet_id="").update(tweet_id=tweet_id, published_at=at)
        if not is_new:
            if not part.filter(tweet_id=tweet_id).exists():
                _report_extra_post(actor, draft, tweet_id)
            return draft
        outages.note_stored(draft.account, attempt)
        if draft.state == State.UNCONFIRMED:
            # With its id known, no other attempt at this part needs settling.
            others = Attempt.objects.filter(part=attempt.part_id, outcome=Outcome.UNKNOWN)
            others.update(outcome=Outcome.GIVEN_UP)
        if not publish_if_complete(draft):
            amend(draft, begun=True, tries=0)
        if draft.state == State.UNCONFIRMED and not draft.attempts.filter(outcome__in=Attempt.UNSETTLED):
            stopping.carry_on(
                draft, f"The part was found on {draft.account.net.label}, and the rest follows."
            )
        url = tweet_url(draft.account, draft.pk, tweet_id)
        more_to_send = draft.state == State.SENDING
        audit.record(
            actor,
            verb,
            draft,
            tweet_id=tweet_id,
            tweet_url=url,
            cost=cost,
            parameters=parameters,
            step=more_to_send,
        )
        return draft


def _report_extra_post(actor: Actor, draft: Draft, tweet_id: str) -> None:
    url = tweet_url(draft.account, draft.pk, tweet_id)
    note = f"A request that staff had given up on was posted after all: {url}. Delete it if it is not wanted."
    audit.record(actor, "extra_post", draft, tweet_id=tweet_id, tweet_url=url, note=note)
    alerts.about(
        alerts.Kind.EXTRA_POST,
        draft,
        f"has an extra post on {draft.account.net.label}",
        body=note,
        cause=tweet_id,
    )
