"""Arguments that no backend would accept, refused before anything is sent."""

import re
from collections.abc import Sequence

from social.contract.faults import Fault, ProviderError
from social.contract.ids import is_number
from social.contract.records import Paging

MAX_PAGE = 100
MIN_PAGE = 5
MIN_SEARCH_PAGE = 10

_USERNAME = re.compile(r"[A-Za-z0-9_]{1,15}")


def is_id(value: object) -> bool:
    return isinstance(value, str) and is_number(value)


def checked_id(value: str) -> str:
    if not is_id(value):
        raise ProviderError(Fault.INVALID, f"{value[:40]!r} is not an id. Give 1 to 19 digits.")
    return value


def checked_ids(values: Sequence[str]) -> list[str]:
    """The ids in their order, each once."""
    ids = list(dict.fromkeys(values))
    if len(ids) > MAX_PAGE:
        raise ProviderError(Fault.INVALID, f"Ask for at most {MAX_PAGE} posts at a time.")
    return [checked_id(value) for value in ids]


def checked_username(value: str) -> str:
    username = value.removeprefix("@")
    if not _USERNAME.fullmatch(username):
        raise ProviderError(
            Fault.INVALID, f"{value[:40]!r} is not a username. Give 1 to 15 letters, digits or underscores."
        )
    return username


def check_paging(paging: Paging, smallest: int = MIN_PAGE) -> None:
    if not smallest <= paging.max_results <= MAX_PAGE:
        raise ProviderError(Fault.INVALID, f"Set max_results between {smallest} and {MAX_PAGE}.")
    if paging.since_id:
        checked_id(paging.since_id)
