"""Checks a call's arguments against their declarations, forgiving only what cannot change the meaning."""

import json
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from mcp_bridge.tool import Argument, Kind
from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted

MAX_SAFE_INTEGER = 2**53 - 1
MAX_ITEMS = 1000
ITEM_KINDS = {Kind.STRINGS: Kind.STRING, Kind.IDS: Kind.ID, Kind.ID_LISTS: Kind.IDS}

_SHAPES = {
    Kind.STRING: (str, "a string"),
    Kind.ID: (str, "a string"),
    Kind.INTEGER: (int, "a whole number"),
    Kind.BOOLEAN: (bool, "true or false"),
    Kind.STRINGS: (list, "a list of strings"),
    Kind.IDS: (list, "a list of strings"),
    Kind.ID_LISTS: (list, "a list of lists of strings"),
    Kind.OBJECT: (dict, "an object"),
}
_CONTAINERS: dict[type, str] = {list: "a list", dict: "an object"}
_UNITS: dict[type, str] = {str: " characters", list: " items"}
# What other servers call our arguments, where the spelling gives no hint.
_SYNONYMS = (
    {"media_ids", "images", "image", "media", "attachments", "photos", "video"},
    {"text", "content", "message", "status", "tweet"},
    {"reply_to", "in_reply_to_id", "in_reply_to_tweet_id", "reply_to_tweet_id"},
    {"tweets", "thread", "parts", "posts", "texts"},
    {"scheduled_for", "when", "time", "publish_at"},
    {"account", "handle", "username"},
    {"draft_id", "tweet_id", "request_id", "id"},
    {"limit", "max_results", "count"},
)


def decode(declared: Sequence[Argument], given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that were given. Null counts as not given."""
    known = {argument.name: argument for argument in declared}
    for name in given:
        if name not in known:
            raise _unknown(name, list(known))
    decoded = {}
    for name, argument in known.items():
        if given.get(name) is not None:
            decoded[name] = _value(name, argument.kind, given[name])
            _check_bounds(argument, decoded[name])
        elif argument.required:
            raise invalid(f"`{name}` is missing. Pass it as {_SHAPES[argument.kind][1]}.")
    return decoded


def _unknown(name: str, known: list[str]) -> PostdeskError:
    refusal = f"There is no argument {quoted(name)}, so nothing was done."
    if not known:
        return invalid(f"{refusal} This takes no arguments.")
    spelled = name[:80].lower()
    synonyms = [each for group in _SYNONYMS if spelled in group for each in known if each in group]
    nearest = (synonyms or get_close_matches(spelled, known, n=1, cutoff=0))[0]
    return invalid(f"{refusal} The nearest is `{nearest}`. All of them: {', '.join(known)}.")


def _value(name: str, kind: Kind, value: Any) -> Any:
    shape, wording = _SHAPES[kind]
    if isinstance(value, str) and shape is not str:
        value = _from_json(value)
    if kind in (Kind.ID, Kind.INTEGER) and type(value) in (int, float):
        value = _whole(name, kind, value)
    if type(value) is not shape:
        raise invalid(f"`{name}` must be {wording}, not {_shown(value)}.")
    if isinstance(value, list):
        if len(value) > MAX_ITEMS:
            raise invalid(f"`{name}` has {len(value):,} items. No list may have more than {MAX_ITEMS:,}.")
        return [_value(f"{name}[{index}]", ITEM_KINDS[kind], item) for index, item in enumerate(value)]
    if isinstance(value, str) and not _is_storable(value):
        raise invalid(f"`{name}` holds a NUL or half of a surrogate pair. Remove that character.")
    return value


def _from_json(text: str) -> Any:
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except (ValueError, RecursionError):
        return text


def _whole(name: str, kind: Kind, number: float) -> Any:
    if abs(number) > MAX_SAFE_INTEGER:
        fix = "Send the id as a string, or the post's URL." if kind is Kind.ID else "Check the value."
        raise invalid(f"`{name}` is a number too large to be exact, and may have been rounded. {fix}")
    if number % 1:
        return number
    return str(int(number)) if kind is Kind.ID else int(number)


def _is_storable(text: str) -> bool:
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return quoted(value)
    return _CONTAINERS.get(type(value)) or json.dumps(value)[:40]


def _check_bounds(argument: Argument, value: Any) -> None:
    name, lowest, highest = argument.name, argument.minimum, argument.maximum
    for item in value if isinstance(value, list) else [value]:
        if argument.choices and item not in argument.choices:
            raise invalid(f"`{name}` cannot be {_shown(item)}. Choose from: {', '.join(argument.choices)}.")
    size = value if isinstance(value, int) else len(value)
    if (lowest is not None and size < lowest) or (highest is not None and size > highest):
        limits = [f"at least {lowest:,}"] if lowest is not None else []
        limits += [f"at most {highest:,}"] if highest is not None else []
        unit = _UNITS.get(type(value), "")
        verb = "have" if unit else "be"
        raise invalid(f"`{name}` must {verb} {' and '.join(limits)}{unit}, not {size:,}.")
