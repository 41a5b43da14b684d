"""Which raw calls may be made. A path has one spelling: any other is refused, never tidied."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from social.contract.catalogue.raw import deleted_post_id, row_for
from social.contract.catalogue.rows import DEFAULT_PAGE, MAX_PAGE, Read
from social.contract.errors import forbidden, invalid
from social.contract.ids import quoted
from social.contract.records import Call
from social.kernel.arguments import as_query_value, is_storable
from social.kernel.catalogue_reads import objects_in

MAX_PATH = 150
MAX_BYTES = 20_000
_MAX_DEPTH = 20
_LARGEST_EXACT_NUMBER = 2**53 - 1

_PATH = re.compile(r"/2(/[A-Za-z0-9_][A-Za-z0-9_-]*)+")
# Leaves out names that sign in, or that ask a server to use another method.
_QUERY_NAME = re.compile(r"(?!oauth|access_token|method$)[a-z][a-z0-9_.]*")
_CREATES_A_POST = re.compile(r"/2/(tweets|posts|articles/[^/]+/publish)")
_LISTS_OF_ITEMS = ("ids", "usernames", "user_ids", "media_keys")


def checked_call(method: str, path: str, query: Mapping[str, Any], body: dict[str, Any] | None) -> Call:
    _check_path(method, path)
    _check_values([dict(query), body])
    if len(json.dumps([dict(query), body], ensure_ascii=False).encode()) > MAX_BYTES:
        raise invalid(f"`query` and `body` may have {MAX_BYTES:,} bytes together. Send less.")
    call = Call(
        method, path, {name: _query_value(name, value) for name, value in query.items()}, body or None
    )
    if method == "GET":
        return _with_page_size(call)
    if deleted_post_id(call) and (call.query or call.body):
        raise invalid("Deleting a post takes no `query` and no `body`. Leave them out.")
    return call


def most_items(call: Call) -> int:
    """How many items a read can be charged for. An unknown route may answer with a full page."""
    row = row_for(call)
    if _is_counts(call) or (isinstance(row, Read) and row.single):
        return 1
    sizes = [len(call.query[name].split(",")) for name in _LISTS_OF_ITEMS if name in call.query]
    if "max_results" in call.query:
        sizes.append(int(call.query["max_results"]))
    return max(sizes, default=MAX_PAGE)


def most_expanded(call: Call) -> int:
    """How many users or posts to allow for beside the items: one for each item and expansion."""
    return most_items(call) * len(set(call.query.get("expansions", "").split(",")) - {""})


def items_in(call: Call, answer: dict[str, Any]) -> int:
    return 1 if _is_counts(call) else len(objects_in(answer.get("data")))


def _is_counts(call: Call) -> bool:
    """X charges for these by the call."""
    return call.path.startswith("/2/tweets/counts/")


def _check_path(method: str, path: str) -> None:
    if len(path) > MAX_PATH or not _PATH.fullmatch(path):
        raise invalid(
            f"{quoted(path)} is not a plain path under /2/. Give one like /2/users/me: no host, dots, "
            "escapes or spare slashes. Parameters go in `query`."
        )
    segments = path.lower().split("/")
    if segments[2].startswith("oauth"):
        raise forbidden("The OAuth endpoints are closed to raw requests. Use “Connect account” in the admin.")
    if "stream" in segments:
        raise forbidden("A stream has no end, so its cost has no cap. Use x_search_tweets with `since_id`.")
    if method in ("POST", "PUT") and _CREATES_A_POST.fullmatch(path.lower()):
        raise forbidden("A raw request may not create a post. Use x_post_tweet or create_draft.")


def _check_values(value: object, depth: int = 0) -> None:
    if depth > _MAX_DEPTH:
        raise invalid(f"`body` is nested more than {_MAX_DEPTH} deep. Flatten it.")
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            _check_values(item, depth + 1)
    elif isinstance(value, str) and not is_storable(value):
        raise invalid("A text in `query` or `body` has a NUL or half of a surrogate pair. Remove it.")
    elif isinstance(value, int | float) and not abs(value) <= _LARGEST_EXACT_NUMBER:
        raise invalid("A number in `query` or `body` is too large to be exact. Send ids as strings.")


def _query_value(name: str, value: object) -> str:
    if not _QUERY_NAME.fullmatch(name):
        raise invalid(f"{quoted(name)} cannot be a query parameter. Use X's names, such as `user.fields`.")
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        raise invalid(f"Give `{name}` as a string, a number, a boolean or a list of those.")
    return as_query_value(value)


def _with_page_size(call: Call) -> Call:
    """Left to itself, X fills many pages with 100 items."""
    row = row_for(call)
    if row and any(parameter.name == "max_results" for parameter in row.parameters):
        call = replace(call, query={"max_results": str(DEFAULT_PAGE)} | call.query)
    if (
        not re.fullmatch(r"[1-9][0-9]{0,5}", call.query.get("max_results", "1"))
        or most_items(call) > MAX_PAGE
    ):
        raise invalid(f"Ask for 1 to {MAX_PAGE} items at a time, and page on with `pagination_token`.")
    return call
