"""Private addresses at which a calendar app reads the plan. Each reads as the person who made it."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.models import Account, CalendarAddress
from social.workflow.core import audit
from social.workflow.core.actors import staff_actor
from social.workflow.core.addresses import public_url
from social.workflow.core.encryption import token_digest

ICALENDAR_PATH = "/calendar.ics"
_NOTED_EVERY = timedelta(hours=1)


def issue(actor: Actor, account: Account | None) -> str:
    """For one account, or for all. The address is returned once: only its hash is kept."""
    token = secrets.token_urlsafe(32)
    with audit.recording_refusals(actor, "create_calendar_address", account):
        actor.require(Right.READ_PRIVATE, account.pk if account else None)
        if not actor.is_staff or actor.id is None:
            raise forbidden("Only staff can have a calendar address. Agents have get_calendar.")
        try:
            with transaction.atomic():
                row = CalendarAddress.objects.create(
                    user_id=actor.id, account=account, token_hash=token_digest(token)
                )
                audit.record(actor, "create_calendar_address", row, note=f"Made {row}.")
        except IntegrityError:
            # Replacing it would let a reload cut off the app that has just subscribed.
            raise invalid(
                f"You already have an address for {account or 'all accounts'}. "
                "If you have lost it, revoke it and make another."
            ) from None
    # In the query, which neither Django's log nor the proxy's access log holds.
    return public_url(f"{ICALENDAR_PATH}?token={token}")


def visible_to(actor: Actor) -> QuerySet[CalendarAddress]:
    """One's own. An administrator sees everyone's."""
    every = CalendarAddress.objects.select_related("user", "account").order_by("pk")
    if actor.may(Right.MANAGE):
        return every
    return every.filter(user=actor.id) if actor.is_staff and actor.id else every.none()


@transaction.atomic
def revoke(actor: Actor, address_id: int, why: str = "") -> None:
    row = visible_to(actor).filter(pk=address_id).first()
    if row is None or not CalendarAddress.objects.filter(pk=address_id).delete()[0]:
        raise PostdeskError(Code.NOT_FOUND, "That address is already revoked, or is not yours.")
    audit.record(actor, "revoke_calendar_address", row, note=f"Revoked {row}. {why}".strip())


def revoke_all_of(user: User) -> None:
    """So that giving access back brings none back."""
    for pk in list(CalendarAddress.objects.filter(user=user).values_list("pk", flat=True)):
        revoke(system("calendar"), pk, "Their access changed.")


def reader(token: str) -> tuple[Actor, Account | None] | None:
    """Who reads, and which account. None unless its owner could open the calendar right now."""
    found = CalendarAddress.objects.filter(token_hash=token_digest(token))
    row = found.select_related("user", "account").first()
    if row is None or not (actor := staff_actor(row.user)).may(Right.READ_PRIVATE):
        return None
    if row.read_at is None or timezone.now() - row.read_at > _NOTED_EVERY:
        found.update(read_at=timezone.now())
    return actor, row.account
