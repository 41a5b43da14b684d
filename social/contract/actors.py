"""Who is acting, and what they may do."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from social.contract.errors import forbidden


class Right(StrEnum):
    READ_PUBLIC = "read public posts"
    READ_PRIVATE = "read the account's own data"
    WRITE = "write or post"
    REVIEW = "review or change other people's work"
    MANAGE = "manage accounts, agents and rules"


class Profile(StrEnum):
    """In rising order: each allows all that the ones before it do."""

    READONLY = "readonly"
    API_READONLY = "api-readonly"
    WRITE = "write"
    ADMIN = "admin"

    @property
    def rights(self) -> frozenset[Right]:
        return frozenset(list(Right)[: list(Profile).index(self) + 1])


class ActorKind(StrEnum):
    STAFF = "staff"
    AGENT = "agent"
    SYSTEM = "system"


@dataclass(frozen=True)
class Actor:
    kind: ActorKind
    name: str
    rights: frozenset[Right]
    id: int | None = None  # of the user or the agent
    account_ids: frozenset[int] | None = None  # None: every account
    always_review: bool = False
    hourly_limit: int = 0
    tool: str = ""  # the MCP tool being called, for the audit log
    started: float = field(default_factory=time.monotonic, compare=False)

    @property
    def label(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def key(self) -> str:
        """Unlike the label, it survives a change of name."""
        return f"{self.kind}:{self.name if self.id is None else self.id}"

    @property
    def is_agent(self) -> bool:
        return self.kind is ActorKind.AGENT

    @property
    def is_staff(self) -> bool:
        return self.kind is ActorKind.STAFF

    @property
    def is_staff_reviewer(self) -> bool:
        return self.is_staff and self.may(Right.REVIEW)

    @property
    def agent_id(self) -> int | None:
        return self.id if self.is_agent else None

    def may(self, right: Right) -> bool:
        return right in self.rights

    def may_use(self, account_id: int) -> bool:
        return self.account_ids is None or account_id in self.account_ids

    def require(self, right: Right, account_id: int | None = None) -> None:
        if not self.may(right):
            role = "profile" if self.is_agent else "group"
            raise forbidden(f"{self.name} may not {right}. Ask an administrator for a higher {role}.")
        if account_id is not None and not self.may_use(account_id):
            raise forbidden(f"{self.name} may not use that account. Ask an administrator to allow it.")


def ids_among(keys: Iterable[str], kind: ActorKind) -> list[int]:
    """The ids in those of the actors' keys that are of one kind, in order."""
    pairs = (key.partition(":") for key in keys)
    return [int(pk) for found, _, pk in pairs if found == kind and pk.isdecimal()]


def system(name: str) -> Actor:
    """Postdesk itself, acting on what people have already decided."""
    return Actor(ActorKind.SYSTEM, name, frozenset(Right))
