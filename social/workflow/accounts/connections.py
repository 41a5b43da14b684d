"""Agents' OAuth connections: which still hold, and ending them. Every token is judged by its connection."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.models import Agent, Connection
from social.workflow.core import audit


def live() -> QuerySet[Connection]:
    return Connection.objects.filter(
        ended=False,
        expires_at__gt=timezone.now(),
        agent__disabled=False,
        allowed_by__is_active=True,
        allowed_by__is_staff=True,
    )


def of(agent: Agent) -> QuerySet[Connection]:
    """Newest first."""
    return live().filter(agent=agent).select_related("allowed_by").order_by("-pk")


@transaction.atomic
def end(actor: Actor, connection: Connection, why: str = "") -> None:
    actor.require(Right.MANAGE)
    if Connection.objects.filter(pk=connection.pk, ended=False).update(ended=True):
        note = f"Ended the connection of {connection} as {connection.agent}. {why}"
        audit.record(actor, "end_connection", connection.agent, note=note.strip())


def end_for_disabled(actor: Actor, agent: Agent) -> None:
    """So that enabling it brings none back."""
    _end_all(actor, Connection.objects.filter(agent=agent), "The agent was disabled.")


def end_allowed_by(user: User) -> None:
    why = f"{user}, who allowed it, lost access."
    _end_all(system("oauth"), Connection.objects.filter(allowed_by=user), why)


def _end_all(actor: Actor, found: QuerySet[Connection], why: str) -> None:
    for each in found.filter(ended=False, expires_at__gt=timezone.now()).select_related("agent"):
        end(actor, each, why)
