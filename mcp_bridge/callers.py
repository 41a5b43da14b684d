"""Who is at the other end of a connection, and what they may do at this moment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Q

from mcp_bridge import registry
from mcp_bridge.decoding import decode
from mcp_bridge.registry import Offer
from mcp_bridge.tool import Argument, Call
from social.contract.actors import Actor, Profile
from social.contract.errors import PostdeskError, forbidden
from social.models import Account, Agent
from social.workflow import agents
from social.workflow.actors import agent_actor, effective_profile


@dataclass(frozen=True)
class Caller:
    """What a connection asked for. It holds no rights: those are read from the agent's row each time."""

    agent_id: int
    local: bool
    profile: Profile | None = None  # over HTTP there are no flags, so the row alone decides
    toolsets: tuple[str, ...] = ()
    account: str = ""

    def standing(self, tool: str = "") -> "Standing":
        agent = agents.current(self.agent_id)
        profile = effective_profile(agent, self.profile or Profile(agent.profile or Profile.WRITE))
        actor = self._confined(agent_actor(agent, profile, tool))
        return Standing(self, agent, actor, profile, agents.effective_toolsets(agent, self.toolsets))

    def shown(self, offers: Iterable[Offer]) -> tuple[Offer, ...]:
        """A disabled or removed agent is shown nothing. Calling anything tells it why."""
        try:
            standing = self.standing()
        except PostdeskError:
            return ()
        agents.note_seen(standing.agent)
        return standing.allowed(offers)

    def _confined(self, actor: Actor) -> Actor:
        if not self.account:
            return actor
        # The account of the environment's keys has no handle until X has been asked for it.
        named = Account.objects.filter(Q(handle__iexact=self.account) | Q(handle=""))
        return replace(
            actor, account_ids=frozenset(filter(actor.may_use, named.values_list("pk", flat=True)))
        )


@dataclass(frozen=True)
class Standing:
    caller: Caller
    agent: Agent
    actor: Actor
    profile: Profile
    toolsets: tuple[str, ...]

    def allowed(self, offers: Iterable[Offer]) -> tuple[Offer, ...]:
        return registry.allowed(offers, self.profile, self.toolsets)

    def require(self, offer: Offer) -> None:
        if not self.profile.rights >= offer.profile.rights:
            raise forbidden(
                f"{offer.name} needs the {offer.profile} profile, and {self.agent} has {self.profile}. "
                "Ask an administrator for a higher profile."
            )
        if not self.allowed([offer]):
            raise forbidden(
                f"{offer.name} is in the {offer.toolset} toolset, which is off for {self.agent}. "
                "Ask an administrator to add it to --toolsets or on the agent's page."
            )

    def call(self, declared: Sequence[Argument], given: Mapping[str, Any]) -> Call:
        return Call(
            self.actor,
            decode(declared, given),
            {argument.name: argument.default for argument in declared},
            self.profile,
            self.allowed(registry.all_tools()),
            self.caller.local,
            self.caller.account,
        )
