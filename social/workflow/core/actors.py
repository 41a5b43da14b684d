"""Turns a signed-in user or an agent's row into the actor that every verb asks for."""

from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.models import AnonymousUser, User
from django.utils import timezone

from social.contract.actors import Actor, ActorKind, Profile, Right, ids_among
from social.contract.errors import Code, PostdeskError, forbidden
from social.models import Agent, AuditLog, Draft

_STAFF_RIGHTS = {
    Right.READ_PUBLIC: "social.view_draft",
    Right.READ_PRIVATE: "social.view_draft",
    Right.WRITE: "social.change_draft",
    Right.REVIEW: "social.approve_draft",
    Right.MANAGE: "social.change_account",
}
# The audit verbs that count against an agent's hourly limit.
_SUBMISSIONS = ("submit", "resume", "request")


def staff_actor(user: User | AnonymousUser) -> Actor:
    rights = frozenset(
        right for right, name in _STAFF_RIGHTS.items() if user.is_staff and user.has_perm(name)
    )
    return Actor(ActorKind.STAFF, user.get_username(), rights, user.pk)


def effective_profile(agent: Agent, asked: Profile) -> Profile:
    """What staff set on an agent caps what it asks for."""
    return min(asked, Profile(agent.profile or asked), key=list(Profile).index)


def agent_actor(agent: Agent, asked: Profile, tool: str = "") -> Actor:
    if agent.disabled:
        raise forbidden(f"The agent {agent.name} is disabled. Ask an administrator to enable it.")
    return Actor(
        ActorKind.AGENT,
        agent.name,
        effective_profile(agent, asked).rights,
        agent.pk,
        account_ids=None if agent.all_accounts else frozenset(agent.accounts.values_list("pk", flat=True)),
        always_review=agent.always_review,
        hourly_limit=agent.hourly_limit,
        tool=tool,
    )


def hourly_allowance(actor: Actor) -> tuple[int, timedelta]:
    """How many more submissions the agent's hourly limit allows, and how long until it allows another."""
    since = timezone.now() - timedelta(hours=1)
    recent = AuditLog.objects.filter(at__gt=since, verb__in=_SUBMISSIONS, error_code="")
    # What it wrote or changed also counts when another agent submits it.
    by_others = recent.filter(actor__startswith=f"{ActorKind.AGENT}:", object_type="draft").exclude(
        actor=actor.label
    )
    drafts = Draft.objects.filter(pk__in=list(by_others.values_list("object_id", flat=True)))
    shared = [str(pk) for pk, editors in drafts.values_list("pk", "editors") if actor.key in editors]
    counted = recent.filter(actor=actor.label) | by_others.filter(object_id__in=shared)
    times = list(counted.order_by("-at").values_list("at", flat=True)[: actor.hourly_limit])
    return actor.hourly_limit - len(times), times[-1] - since if times else timedelta()


def check_hourly_limit(actor: Actor, *, lock: bool = True, editors: Iterable[str] = ()) -> None:
    """An agent is also held to the limits of the other agents among the work's `editors`."""
    others = set(ids_among(editors, ActorKind.AGENT)) - {actor.id} if actor.is_agent else set()
    bound = [actor] if actor.hourly_limit else []
    for row in Agent.objects.filter(pk__in=others, hourly_limit__gt=0) if others else ():
        bound.append(Actor(ActorKind.AGENT, row.name, frozenset(), row.pk, hourly_limit=row.hourly_limit))
    for each in sorted(bound, key=lambda each: each.key):  # in one order, so that locks cannot cross
        if lock:  # its accounts have separate locks
            Agent.objects.select_for_update(no_key=True).filter(pk=each.id or 0).first()
        _refuse_past_hourly_limit(each)


def _refuse_past_hourly_limit(actor: Actor) -> None:
    remaining, wait = hourly_allowance(actor)
    if remaining <= 0:
        raise PostdeskError(
            Code.RATE_LIMITED,
            f"{actor.name} has reached its limit of {actor.hourly_limit} submissions an hour. "
            f"Try again in {wait.seconds // 60 + 1} minutes, or ask an administrator to raise the limit.",
            retryable=True,
            retry_after_ms=round(wait.total_seconds() * 1000),
        )
