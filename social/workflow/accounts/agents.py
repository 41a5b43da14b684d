"""Agents' rows: who may connect, their HTTP tokens, and when they were last seen."""

import re
import secrets
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from social.contract.actors import Actor, Profile, Right, system
from social.contract.errors import forbidden, invalid
from social.contract.ids import quoted
from social.contract.toolsets import ALL, DEFAULT_TOOLSETS, TOOLSETS, in_both
from social.models import Agent
from social.models.governance import AGENT_NAME
from social.workflow.core import audit
from social.workflow.core.actors import agent_actor
from social.workflow.core.encryption import token_digest

TOKEN_PREFIX = "pdk_"
SEEN_EVERY = timedelta(minutes=1)


def admit(name: str, by: str = "run_mcp") -> Agent:
    """The agent that a local caller names. A new name gets a row, if POSTDESK_OPEN_AGENTS allows."""
    _check_name(name)
    if agent := Agent.objects.filter(name=name).first():
        return agent
    if not settings.POSTDESK_OPEN_AGENTS:
        raise forbidden(
            f"There is no agent {quoted(name)}, and POSTDESK_OPEN_AGENTS is false. "
            "Add it under Agents in the admin, or pass an existing name to --agent."
        )
    with transaction.atomic():
        return _get_or_create(system(by), name)


@transaction.atomic
def issue_token(actor: Actor, name: str, profile: Profile | str | None = None) -> str:
    """Creates the agent if need be, and ends its earlier token. Only the hash is kept."""
    actor.require(Right.MANAGE)
    _check_name(name)
    profile = profile and parse_profile(profile)
    agent = _get_or_create(actor, name, Profile.WRITE)
    note = f"{'Rotated' if agent.token_hash else 'Issued'} the token of {name}."
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    changes = {"token_hash": token_digest(token)}
    if profile:
        changes["profile"] = str(profile)
        note += f" Its profile is {profile}."
    Agent.objects.filter(pk=agent.pk).update(**changes)
    audit.record(actor, "issue_token", agent, note=note)
    return token


def parse_profile(name: str) -> Profile:
    if name not in list(Profile):
        raise invalid(f"There is no profile {quoted(name)}. Choose from: {', '.join(Profile)}.")
    return Profile(name)


def holder_of(token: str) -> Agent | None:
    return Agent.objects.filter(token_hash=token_digest(token)).first()


def current(agent_id: int) -> Agent:
    """Read afresh, so that what staff change binds a connection that is already open."""
    try:
        return Agent.objects.get(pk=agent_id)
    except Agent.DoesNotExist:
        raise forbidden("This agent was removed. Ask an administrator for access.") from None


def after_a_wait(actor: Actor, account_id: int) -> Actor:
    """Holds a call that has waited to write to what staff have changed about its agent meanwhile."""
    if actor.agent_id is None:
        return actor
    now = agent_actor(current(actor.agent_id), Profile.WRITE)
    now.require(Right.WRITE, account_id)
    return replace(actor, always_review=actor.always_review or now.always_review)


def effective_toolsets(agent: Agent, asked: tuple[str, ...]) -> tuple[str, ...]:
    """What staff set on an agent caps what it asks for, and is what it gets if it asks for nothing."""
    granted = TOOLSETS if ALL in agent.toolsets else tuple(agent.toolsets)
    if asked and granted:
        return in_both(asked, granted)
    return asked or granted or DEFAULT_TOOLSETS


def note_seen(agent: Agent) -> None:
    now = timezone.now()
    if agent.last_seen is None or now - agent.last_seen >= SEEN_EVERY:
        Agent.objects.filter(pk=agent.pk).update(last_seen=now)


def _get_or_create(actor: Actor, name: str, profile: str = "") -> Agent:
    agent, created = Agent.objects.get_or_create(name=name, defaults={"profile": str(profile)})
    if created:
        audit.record(actor, "create_agent", agent, note=name)
    return agent


def _check_name(name: str) -> None:
    if not re.match(AGENT_NAME, name):
        raise invalid(
            f"{quoted(name)} cannot name an agent. Use up to 64 letters, digits, dots, dashes and "
            "underscores, starting with a letter or a digit."
        )
