"""Who is at the other end of a connection, and what they may do at this moment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mcp_bridge import registry
from mcp_bridge.decoding import decode
from mcp_bridge.registry import Offer
from mcp_bridge.tool import ACCOUNT, Argument, Call
from social.contract.actors import Actor, ActorKind, Profile, system
from social.contract.auth import AuthMode
from social.contract.errors import PostdeskError, forbidden
from social.contract.networks import parse_any_handle
from social.models import Account, Agent
from social.workflow.accounts import agents
from social.workflow.core.actors import agent_actor, effective_profile


@dataclass(frozen=True)
class Caller:
    """What a connection asked for. It holds no rights: those are read from the agent's row each time."""

    agent_id: int
    local: bool
    profile: Profile | None = None  # over HTTP there are no flags, so the row alone decides
    toolsets: tuple[str, ...] = ()
    account: str = ""

    def permissions(self, tool: str = "") -> "Permissions":
        agent = agents.current(self.agent_id)
        profile = effective_profile(agent, self.profile or Profile(agent.profile or Profile.WRITE))
        actor = self._confined(agent_actor(agent, profile, tool))
        return Permissions(self, agent, actor, profile, agents.effective_toolsets(agent, self.toolsets))

    def shown(self, offers: Iterable[Offer]) -> tuple[Offer, ...]:
        """A disabled or removed agent is shown nothing. Calling anything tells it why."""
        try:
            permissions = self.permissions()
        except PostdeskError:
            return ()
        agents.note_seen(permissions.agent)
        return permissions.allowed(offers)

    def without_rights(self, tool: str) -> Actor:
        """Who to name on record when the agent is refused everything."""
        name = Agent.objects.filter(pk=self.agent_id).values_list("name", flat=True).first()
        return Actor(ActorKind.AGENT, name or "(removed)", frozenset(), self.agent_id, tool=tool)

    def check_account(self) -> None:
        """Refuses an --account that is surely mistyped, so that it is not found out call by call."""
        if not self.account or self._account_ids():
            return
        from social.workflow.accounts import lookup
        from social.workflow.gateway import environment

        everyone = system("run_mcp")
        keys_unclaimed = environment.keys() is not None and environment.bound_account_id() is None
        if lookup.usable_by(everyone) and not keys_unclaimed:
            lookup.find(everyone, self.account)

    def _confined(self, actor: Actor) -> Actor:
        if not self.account:
            return actor
        return replace(actor, account_ids=frozenset(filter(actor.may_use, self._account_ids())))

    def _account_ids(self) -> list[int]:
        """The account of the environment's keys has no handle until X has been asked, and may be it."""
        ids = Account.objects.values_list("pk", flat=True)
        named = ids.filter(handle__iexact=self.account)
        return list(named) or list(ids.filter(handle="", auth_mode=AuthMode.OAUTH1))


@dataclass(frozen=True)
class Permissions:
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
        arguments, only = decode(declared, given), self.caller.account
        if only and parse_any_handle(arguments.get(ACCOUNT.name) or only).lower() != only.lower():
            raise forbidden(
                f"This connection was started with --account {only}, and may use no other. "
                "Leave `account` out, or start run_mcp without that flag."
            )
        return Call(
            self.actor,
            arguments,
            {argument.name: argument.default for argument in declared},
            self.profile,
            self.allowed(registry.all_tools()),
            self.caller.local,
            self.caller.account,
        )
