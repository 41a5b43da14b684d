"""How a tool, a resource or a prompt is declared, and what its handler receives.

    def _get_thing(call: Call) -> Data:
        from social.workflow import things  # listing tools must not load the workflow

        return things.find(call.actor, call.account(), call["tweet_id"])

    TOOLS = [
        Tool("get_thing", "read", Profile.READONLY, "Use it to…", _get_thing,
             (Argument("tweet_id", Kind.ID, required=True), ACCOUNT), endpoints=(POST_LOOKUP,)),
    ]

A handler returns the envelope's `data`, or raises `PostdeskError`. A flat tool's handler returns the
whole result, with its `message`; `status` is `success` unless it says otherwise.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from social.contract.actors import Actor, Profile
from social.contract.auth import AuthMode
from social.contract.endpoints import Endpoint
from social.contract.toolsets import CORE
from social.models import Account
from social.workflow.core import cancellation

Data = dict[str, Any]
# How far, out of how much, and a few words.
Progress = Callable[[float, float | None, str | None], None]


class Kind(Enum):
    STRING = auto()  # taken as it is, never decoded
    ID = auto()  # a string; a whole number that no client can have rounded is taken too
    INTEGER = auto()
    BOOLEAN = auto()
    STRINGS = auto()
    IDS = auto()
    ID_LISTS = auto()
    OBJECT = auto()


@dataclass(frozen=True)
class Argument:
    name: str
    kind: Kind = Kind.STRING
    description: str = ""
    required: bool = False
    default: Any = None
    # Of an integer's value, a string's length or a list's items. Shown in the schema, and enforced.
    minimum: int | None = None
    maximum: int | None = None
    choices: tuple[str, ...] = ()  # of a string, or of a list's items


ACCOUNT = Argument("account", description="Handle.")


class Impact(Enum):
    READS = auto()  # dry runs too
    CHANGES = auto()  # only adds, or moves work a step on
    POSTS = auto()  # may create a post, so a call that crashed must not be repeated
    DESTROYS = auto()  # can overwrite or remove


def ignore_progress(done: float, total: float | None, message: str | None) -> None:
    """For a caller that did not ask for it."""


@dataclass
class Call:
    """`call["name"]` is a decoded argument, else its default, else None. `"name" in call` if it was given."""

    actor: Actor
    arguments: Mapping[str, Any]
    defaults: Mapping[str, Any]
    profile: Profile
    tools: tuple["Tool", ...]  # those that this caller is shown
    local: bool  # over stdio, where the caller may name files on this machine
    default_account: str = ""  # from --account
    progress: Progress = ignore_progress
    x_only: bool = False  # its tool is one of X's own
    touched: Account | None = field(default=None, init=False)

    def __getitem__(self, name: str) -> Any:
        return self.arguments.get(name, self.defaults.get(name))

    def __contains__(self, name: str) -> bool:
        return name in self.arguments

    @property
    def handle(self) -> str:
        """The account asked for, or empty for the default one."""
        return self["account"] or self.default_account

    def account(self) -> Account:
        """For a call that may reach X."""
        from social.workflow.accounts import lookup

        account = self.touch(lookup.resolve(self.actor, self.handle, x_only=self.x_only))
        cancellation.check()  # finding out whose the keys are may have waited for X
        return account

    def account_for_dry_run(self) -> Account:
        """No call and no write. With no account yet, an unsaved one with the defaults."""
        from social.workflow.accounts import lookup

        return self.touch(lookup.for_dry_run(self.actor, self.handle, x_only=self.x_only))

    def account_on_record(self) -> Account:
        """For reading what Postdesk has stored. No call and no write."""
        from social.workflow.accounts import lookup

        return self.touch(lookup.find_or_unidentified(self.actor, self.handle))

    def account_for_public_read(self) -> Account:
        from social.workflow.accounts import lookup

        return self.touch(lookup.for_public_read(self.actor, self.handle, x_only=self.x_only))

    def touch(self, account: Account) -> Account:
        """Names the account that the result is about, so that a sandbox's result says so."""
        self.touched = account
        return account


@dataclass(frozen=True)
class Tool:
    name: str
    toolset: str  # one of `toolsets.TOOLSETS`, or `CORE`
    profile: Profile  # the lowest that lists and allows it
    description: str  # says when to use it
    handler: Callable[[Call], Data]
    arguments: tuple[Argument, ...] = ()
    endpoints: tuple[Endpoint, ...] = ()  # those that it cannot do its job without
    impact: Impact = Impact.READS
    flat: bool = False
    on_error: Mapping[str, Any] = field(default_factory=dict, compare=False)  # keys of a flat error
    needs_account: bool = False  # although it calls no endpoint
    dry_run: bool = False  # every call is one; a true `dry_run` argument makes any call one

    @property
    def mutation(self) -> bool:
        return self.impact is not Impact.READS

    @property
    def profiles(self) -> list[Profile]:
        return [profile for profile in Profile if profile.rights >= self.profile.rights]

    @property
    def requires_scopes(self) -> list[str]:
        return sorted({scope for endpoint in self.endpoints for scope in endpoint.scopes})

    @property
    def requires_user_auth(self) -> bool:
        return any(AuthMode.APP_ONLY not in endpoint.auth for endpoint in self.endpoints)

    @property
    def requires_elevated_access(self) -> bool:
        return self.toolset == "raw"


@dataclass(frozen=True)
class Resource:
    """`mcp_bridge/resources.py` exports `RESOURCES`. A `{name}` in the URI arrives as `call["name"]`."""

    uri: str
    name: str
    description: str
    profile: Profile
    read: Callable[[Call], Data | str]  # data is sent as JSON
    mime_type: str = "application/json"
    toolset: str = CORE


@dataclass(frozen=True)
class Prompt:
    """`mcp_bridge/prompts.py` exports `PROMPTS`. `render` gives the text of one message from the user."""

    name: str
    description: str
    profile: Profile
    render: Callable[[Call], str]
    arguments: tuple[Argument, ...] = ()
    toolset: str = CORE
