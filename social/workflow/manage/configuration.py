"""Staff's changes to accounts, slots, agents, rules, terms, prices and users, each with its audit row.

Call these in no transaction: waiting drafts are judged again afterwards, one short transaction each.
"""

import secrets
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from axes.models import AccessAttempt
from django.contrib.auth.models import Group, User
from django.db import IntegrityError, models, transaction

from social.contract.actors import Actor, ActorKind, Right
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.contract.states import UNDER_WAY
from social.models import Account, Agent, Alert, Draft, PolicyRule, Price, SensitiveTerm, Series, Slot
from social.workflow.accounts import connections
from social.workflow.core import alert_delivery, audit
from social.workflow.core.alert_delivery import deliver
from social.workflow.core.authorship import changed_by
from social.workflow.delivery import holds
from social.workflow.drafts import occurrences
from social.workflow.drafts.review import recheck

_MOST_SHOWN = 300
# Their names are in the history, and a deleted agent could come back with no limits.
_KEPT = {Account: "Archive it", Agent: "Disable it", Price: "Set it to 0", User: "Make it inactive"}


def save(
    actor: Actor,
    row: models.Model,
    edited: Iterable[str] = (),
    related: Mapping[str, Iterable[models.Model]] | None = None,
) -> int:
    """Creates the row, or writes only its `edited` fields, so that it undoes nothing done meanwhile.

    `related` replaces many-to-many sets. Returns how many drafts went back to review.
    """
    actor.require(Right.MANAGE)
    try:
        with transaction.atomic():
            changed = _write(actor, row, list(edited), related or {})
    except IntegrityError:
        raise invalid(f"Someone else has just added {row}. Reload the page to see it.") from None
    return _recheck_after(row) if changed else 0


def delete(actor: Actor, row: models.Model) -> int:
    """Returns how many drafts went back to review."""
    actor.require(Right.MANAGE)
    if instead := _KEPT.get(type(row)):
        raise forbidden(f"{row} cannot be deleted. {instead} instead.")
    with transaction.atomic():
        note = "; ".join([str(row), *_described(_values(row, _set_fields(row)))])
        audit.record(actor, f"delete_{row._meta.model_name}", row, note=note)
        row.delete()
        _refuse_own_lockout(actor, row)
    return _recheck_after(row)


def save_slots(actor: Actor, removed: Iterable[Slot], moved: Iterable[Slot], added: Iterable[Slot]) -> None:
    """All or nothing, and a slot may take the place that another leaves."""
    actor.require(Right.MANAGE)
    moved = list(moved)
    try:
        with transaction.atomic():
            for slot in removed:
                delete(actor, slot)
            # SQLite cannot defer a unique constraint, so the moved rows all leave before any comes back.
            leaving = Slot.objects.filter(pk__in=[slot.pk for slot in moved])
            before = {slot.pk: str(slot) for slot in leaving.select_for_update()}
            leaving.delete()
            for slot in moved:
                slot.save(force_insert=True)
                note = f"{before.get(slot.pk, '(none)')} → {slot}"
                audit.record(
                    actor, "change_slot", slot, note=note, parameters={"fields": ["weekday", "time"]}
                )
            for slot in added:
                # It is there already if the form was sent twice.
                if not Slot.objects.filter(
                    account=slot.account, weekday=slot.weekday, time=slot.time
                ).exists():
                    _write(actor, slot, [], {})
    except IntegrityError:
        raise invalid(
            "Someone else has just changed the slots, so yours are not saved. Set them again."
        ) from None


@transaction.atomic
def save_own_password(actor: Actor, user: User) -> None:
    """`user` holds the new hash. Anyone may change their own."""
    if not actor.is_staff or actor.id != user.pk:
        raise forbidden("Only an administrator can change someone else's password.")
    user.save(update_fields=["password"])
    note = f"{user}; password: (hidden)"
    audit.record(actor, "change_user", user, note=note, parameters={"fields": ["password"]})


@transaction.atomic
def revoke_token(actor: Actor, agent: Agent) -> None:
    actor.require(Right.MANAGE)
    if Agent.objects.filter(pk=agent.pk).exclude(token_hash="").update(token_hash=""):
        audit.record(actor, "revoke_token", agent, note=f"Revoked the token of {agent}.")


@transaction.atomic
def unlock(actor: Actor, username: str | None, address: str | None) -> None:
    """Forgets the failed sign-ins of a name from one address."""
    actor.require(Right.MANAGE)
    AccessAttempt.objects.filter(username=username, ip_address=address).delete()
    audit.record(actor, "unlock_login", note=f"{username} at {address}")


def _write(
    actor: Actor, row: models.Model, edited: list[str], related: Mapping[str, Iterable[models.Model]]
) -> bool:
    adding, before = row._state.adding, {}
    if adding:
        row.save()
        edited = _set_fields(row)
    else:
        stored = type(row)._default_manager.select_for_update(no_key=True).filter(pk=row.pk).first()
        if stored is None:
            raise invalid(f"{row} was deleted meanwhile. Add it again if it is still wanted.")
        before = _values(stored, [*edited, *related])
        row.save(update_fields=edited)
    for name, members in related.items():
        getattr(row, name).set(members)
    after = _values(row, [*edited, *related])
    if "password" in edited:
        before.pop("password", None)
    changes = {name: value for name, value in after.items() if before.get(name) != value}
    if not changes and not adding:
        return False
    _refuse_own_lockout(actor, row)
    note = "; ".join([str(row), *_described(changes, before)])
    verb = f"{'create' if adding else 'change'}_{row._meta.model_name}"
    audit.record(actor, verb, row, note=note, parameters={"fields": list(changes)})
    if isinstance(row, Account) and "archived" in changes and row.archived:
        _hold_drafts_of(actor, row)
    if isinstance(row, Agent) and "disabled" in changes and not adding:
        connections.end_for_disabled(actor, row)
    return True


def _hold_drafts_of(actor: Actor, account: Account) -> None:
    if account.drafts.filter(state__in=UNDER_WAY).exists():
        holds.pause(actor, account.pk, reason=f"{actor.name} archived it.")


def _refuse_own_lockout(actor: Actor, row: models.Model) -> None:
    if not actor.is_staff or row._meta.app_label != "auth":
        return
    user = User.objects.get(pk=actor.id or 0)
    if not (user.is_staff and user.has_perms(["auth.change_user", "social.change_account"])):
        raise invalid("That would end your own right to manage users. Ask another administrator to do it.")


def _recheck_after(row: models.Model) -> int:
    if isinstance(row, Account | Agent | User | Group | PolicyRule | SensitiveTerm):
        occurrences.wake(Series.objects.all())
    if isinstance(row, Account):
        return recheck(row.drafts.all())
    if isinstance(row, Agent):
        return recheck(Draft.objects.filter(changed_by(ActorKind.AGENT, row.pk)))
    if isinstance(row, User | Group):
        user_id = row.pk if isinstance(row, User) else None
        return recheck(Draft.objects.filter(changed_by(ActorKind.STAFF, user_id)))
    # An edited rule also concerns the drafts that it matched before.
    return recheck(Draft.objects.all()) if isinstance(row, PolicyRule | SensitiveTerm) else 0


def _set_fields(row: models.Model) -> list[str]:
    fields = [field for field in row._meta.fields if field.editable and not field.primary_key]
    return [field.name for field in fields if field.value_from_object(row) not in (None, "", [])]


def _values(row: models.Model, names: Iterable[str]) -> dict[str, str]:
    return {name: "(hidden)" if name == "password" else _text(getattr(row, name)) for name in names}


def _text(value: Any) -> str:
    if isinstance(value, models.Manager):
        value = sorted(map(str, value.all()))
    if isinstance(value, list):
        value = ", ".join(value)
    if isinstance(value, Decimal):
        value = f"{value.normalize():f}"
    return "(none)" if value in (None, "") else ", ".join(str(value).splitlines())


def _described(values: Mapping[str, str], before: Mapping[str, str] | None = None) -> list[str]:
    def short(text: str) -> str:
        return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}…"

    earlier = {name: f"{short(text)} → " for name, text in (before or {}).items()}
    return [
        f"{name.replace('_', ' ')}: {earlier.get(name, '')}{short(text)}" for name, text in values.items()
    ]


def send_test_alert(actor: Actor) -> Alert:
    """Delivers it at once, so that the outcome is on the alert that comes back."""
    actor.require(Right.MANAGE)
    if not alert_delivery.channels():
        message = "Alerts have nowhere to go. Add a chat channel, or set EMAIL_URL and restart."
        raise PostdeskError(Code.NOT_CONFIGURED, message)
    with transaction.atomic():
        alert = Alert.objects.create(
            kind=Alert.Kind.TEST,
            cause=f"test:{secrets.token_hex(8)}",
            title="Test alert",
            body=f"{actor.name} sent this to check that alerts arrive.",
            path="/admin/social/alert/",
        )
        audit.record(actor, "test_alert", alert)
    deliver([alert.pk])
    alert.refresh_from_db()
    return alert
