"""Whether a tool would work. It asks the checks that the real call meets, so the two cannot disagree."""

from decimal import Decimal
from functools import cached_property
from typing import Protocol

from social.contract.actors import Actor
from social.contract.auth import AuthMode
from social.contract.catalogue.writes import WRITES
from social.contract.endpoints import CREATE_POST, DELETE_POST, SEARCH, Endpoint
from social.contract.errors import Code, PostdeskError
from social.contract.networks import Can
from social.contract.networks.x import is_x_tool
from social.contract.policy import Action
from social.contract.prices import Item
from social.models import Account, KeyBinding
from social.workflow.accounts import lookup
from social.workflow.accounts.creation import new_account
from social.workflow.core.pauses import paused_reason
from social.workflow.gateway import access, environment, spend

ENTERPRISE_ONLY = "X allows this only on its Enterprise plan."
NOT_ENROLLED = "X refused the last search because the app is on no paid plan. Buy credits at console.x.com."

# In review mode standard, these can go out with no reviewer. The other changes wait, and meet a pause later.
_UNREVIEWED = {CREATE_POST, DELETE_POST, *(row.endpoint for row in WRITES if row.action is Action.BOOKMARK)}
_X_REFUSES_READS = (Account.PauseCause.BILLING, Account.PauseCause.LOCKED, Account.PauseCause.CREDENTIALS)


class Offered(Protocol):
    """What is needed here of a tool."""

    @property
    def name(self) -> str: ...

    @property
    def toolset(self) -> str: ...

    @property
    def endpoints(self) -> tuple[Endpoint, ...]: ...

    @property
    def needs_account(self) -> bool: ...


def tier_of(account: Account) -> str:
    return account.tier or account.detected_tier or "unknown"


class Situation:
    """The accounts that an actor's calls would use. Ask it inside a `glance`: it repeats its questions."""

    def __init__(self, actor: Actor, handle: str) -> None:
        self.actor = actor
        self.usable = lookup.usable_by(actor)
        self._handle = handle
        self.app = lookup.app_only_for(actor, handle)
        self.no_account = ""  # why, if there is none
        self.is_one_of_several = False
        self.account = self._choose(handle)
        self.prices = spend.prices(self.account)
        self._over_budget: dict[tuple[int, Decimal], str] = {}

    def _choose(self, handle: str) -> Account:
        try:
            return lookup.find_or_unidentified(self.actor, handle)
        except PostdeskError as error:
            if handle and error.code is not Code.NOT_CONFIGURED:
                raise
            if error.code is Code.INVALID_INPUT:
                self.is_one_of_several = True
                return min(self.usable, key=lookup.preference)
            self.no_account = error.message
            return self.app or new_account(AuthMode.NONE)

    @property
    def reviews_everything(self) -> bool:
        return self.account.review_mode == Account.ReviewMode.ALL or self.actor.always_review

    @property
    def can_reach_x(self) -> bool:
        return bool(self.account.pk) and self.account.auth_mode != AuthMode.NONE and not self._lacks_keys

    @cached_property
    def _on_x(self) -> "Situation | str":
        """That of the X account which X's own tools would use instead, or why there is none."""
        try:
            return Situation(self.actor, lookup.find(self.actor, self._handle, x_only=True).handle)
        except PostdeskError as error:
            return error.message

    def why_not_tool(self, tool: Offered) -> str:
        if is_x_tool(tool.name) and not (self.account.net.can(Can.X_API) or self._app_serves(tool.endpoints)):
            return self._on_x if isinstance(self._on_x, str) else self._on_x.why_not_tool(tool)
        if not tool.endpoints:
            return self.no_account if tool.needs_account else ""
        # A draft can be submitted during a pause, or with no money left: it is held when its time comes.
        return self.why_not(
            *tool.endpoints, at_once=tool.toolset != "drafts" or DELETE_POST in tool.endpoints
        )

    def why_not(self, *endpoints: Endpoint, at_once: bool = True) -> str:
        """Empty if a call that needs all of these would be made, or would go to a reviewer."""
        by_app = self._app_serves(endpoints)
        if self.no_account and not by_app:
            return self.no_account
        account = self.app if by_app and self.app else self.account
        for endpoint in endpoints:
            if error := access.obstacle(account, endpoint):
                return error.message
            if at_once and (why := self._why_not_now(account, endpoint)):
                return why
        return ""

    def _app_serves(self, endpoints: tuple[Endpoint, ...]) -> bool:
        return bool(self.app and endpoints) and all(AuthMode.APP_ONLY in each.auth for each in endpoints)

    def _why_not_now(self, account: Account, endpoint: Endpoint) -> str:
        if access.mode_for(account, endpoint) is AuthMode.OAUTH1 and (why := self._lacks_keys):
            return why
        if endpoint is SEARCH and tier_of(account) == "Free":
            return NOT_ENROLLED
        shows_on_x = endpoint.mutation and endpoint.group != "media"
        if shows_on_x and (self.reviews_everything or endpoint not in _UNREVIEWED):
            return ""
        if account.paused_at and (endpoint.mutation or account.pause_cause in _X_REFUSES_READS):
            return paused_reason(account)
        return self._budget_refusal(account, endpoint.price) if endpoint.price else ""

    @cached_property
    def _lacks_keys(self) -> str:
        if access.has_keys(self.account):
            return ""
        if environment.keys() and not environment.bound_account_id():
            # New keys, which the first real call has X confirm.
            binding = KeyBinding.objects.filter(fingerprint=environment.fingerprint()).first()
            return binding.error if binding else ""
        return str(access.obstacle_here(self.account, CREATE_POST))

    def _budget_refusal(self, account: Account, item: Item) -> str:
        price = self.prices[item]
        key = account.pk, price
        if key not in self._over_budget:
            try:
                spend.check(account, self.actor.agent_id, price)
                self._over_budget[key] = ""
            except PostdeskError as error:
                self._over_budget[key] = error.message
        return self._over_budget[key]
