"""The audit log as agents read it."""

from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Q

from social.contract.actors import Actor, Right
from social.contract.times import iso_local, iso_utc
from social.kernel.times import parse_time
from social.models import Account, AuditLog
from social.workflow.accounts import lookup


def list_entries(
    actor: Actor, account: Account | None, *, action: str, since: str, limit: int, before_id: int | None
) -> tuple[list[dict[str, Any]], int | None]:
    """Newest first, and the id to go on from. `action` is a tool's name or a verb."""
    actor.require(Right.REVIEW, account.pk if account else None)
    found = AuditLog.objects.select_related("account").order_by("-pk")
    if account:
        found = found.filter(account=account)
    elif actor.account_ids is not None:
        found = found.filter(account__in=actor.account_ids)
    if action:
        found = found.filter(Q(action=action) | Q(verb=action))
    if since:
        found = found.filter(at__gte=parse_time(since, _zone(actor, account)))
    if before_id is not None:
        found = found.filter(pk__lt=before_id)
    page = list(found[: limit + 1])
    return [_describe(entry) for entry in page[:limit]], page[limit - 1].pk if len(page) > limit else None


def _zone(actor: Actor, account: Account | None) -> ZoneInfo:
    """That of the accounts in question if they agree, else that of new accounts."""
    zones = {each.time_zone for each in ([account] if account else lookup.usable_by(actor))}
    return ZoneInfo(zones.pop() if len(zones) == 1 else settings.POSTDESK_TIME_ZONE)


def _describe(entry: AuditLog) -> dict[str, Any]:
    account = entry.account
    return {
        "id": entry.pk,
        "timestamp": iso_utc(entry.at),
        "timestamp_local": iso_local(entry.at, account.time_zone if account else settings.POSTDESK_TIME_ZONE),
        "actor": entry.actor,
        "action": entry.action,
        "verb": entry.verb,
        "account": (account and account.handle) or None,
        "object_type": entry.object_type or None,
        "object_id": entry.object_id or None,
        "status": entry.status,
        "error_code": entry.error_code or None,
        "approval_status": entry.approval_status,
        "tweet_id": entry.tweet_id or None,
        "note": entry.note or None,
        "parameters": entry.parameters,
        "duration_ms": entry.duration_ms,
        "cost_usd": float(entry.cost),
    }
