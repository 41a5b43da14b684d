"""What a row of the catalogue says."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from social.contract.actors import Right
from social.contract.auth import AuthMode
from social.contract.endpoints import Endpoint
from social.contract.policy import Action

DEFAULT_PAGE = 10
MAX_PAGE = 100


class Kind(StrEnum):
    POST_ID = "post id"
    USER_ID = "user id"
    LIST_ID = "list id"
    SPACE_ID = "Space id"
    HANDLE = "handle"
    TEXT = "text"
    NUMBER = "number"
    FLAG = "flag"


class Shape(StrEnum):
    """What a read returns."""

    POST = "post"
    USER = "user"
    LIST = "list"
    SPACE = "space"
    COUNT = "count"


@dataclass(frozen=True)
class Parameter:
    """A tool's argument. It goes into the path if that names it, else a read's query or a write's body."""

    name: str
    kind: Kind
    about: str = ""
    sent_as: str = ""  # X's name for it, where that differs
    required: bool = True
    many: bool = False  # a list of 1 to MAX_PAGE
    least: int = 1  # of a number, or of a text's characters
    most: int = MAX_PAGE
    choices: tuple[str, ...] = ()
    default: int | str | None = None

    @property
    def wire_name(self) -> str:
        return self.sent_as or self.name


@dataclass(frozen=True)
class Operation:
    """A part of the path that no argument fills is the account's own user id."""

    tool: str
    toolset: str
    endpoint: Endpoint
    about: str
    parameters: tuple[Parameter, ...]


@dataclass(frozen=True)
class Read(Operation):
    shape: Shape
    single: bool = False
    owned: bool = False  # X charges less when the app's owner reads this of their own

    @property
    def public(self) -> bool:
        """What the app-only token can read, anyone can."""
        return AuthMode.APP_ONLY in self.endpoint.auth

    @property
    def right(self) -> Right:
        return Right.READ_PUBLIC if self.public else Right.READ_PRIVATE


@dataclass(frozen=True)
class Write(Operation):
    action: Action
    summary: str  # for the reviewer, with {account}, {settings} and the arguments' names filled in
    fixed_body: Mapping[str, bool] = field(default_factory=dict)

    @property
    def right(self) -> Right:
        return Right.WRITE
