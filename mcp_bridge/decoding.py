"""Checks a call's arguments against their declarations, forgiving only what cannot change the meaning."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from mcp_bridge import hints, wire
from mcp_bridge.tool import Argument, Kind
from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted

MAX_SAFE_INTEGER = 2**53 - 1
MAX_ITEMS = 1000
ITEM_KINDS = {
    Kind.STRINGS: Kind.STRING,
    Kind.IDS: Kind.ID,
    Kind.ID_LISTS: Kind.IDS,
    Kind.OBJECTS: Kind.OBJECT,
}

_SHAPES = {
    Kind.STRING: (str, "a string"),
    Kind.ID: (str, "a string"),
    Kind.INTEGER: (int, "a whole number"),
    Kind.BOOLEAN: (bool, "true or false"),
    Kind.STRINGS: (list, "a list of strings"),
    Kind.IDS: (list, "a list of strings"),
    Kind.ID_LISTS: (list, "a list of lists of strings"),
    Kind.OBJECT: (dict, "an object"),
    Kind.OBJECTS: (list, "a list of objects"),
}
_CONTAINERS: dict[type, str] = {list: "a list", dict: "an object"}
_UNITS: dict[type, str] = {str: " characters", list: " items"}
_ONE_LIST_A_POST = 'one list of ids for each post, such as [["123"], [], ["456"]]'


def decode(
    declared: Sequence[Argument], given: Mapping[str, Any], outer: Collection[str] = ()
) -> dict[str, Any]:
    """The arguments that were given. Null counts as not given. `outer` names those around an item."""
    known = {argument.name: argument for argument in declared}
    for name in given:
        if name not in known:
            raise _unknown(name, known, outer)
    decoded = {}
    for name, argument in known.items():
        if given.get(name) is not None:
            value = _unpacked(argument.kind, given[name])
            _check_nesting(argument, value, known)
            decoded[name] = _value(name, argument.kind, value)
            _check_bounds(argument, decoded[name])
            if argument.kind is Kind.OBJECTS:
                decoded[name] = _items(argument, decoded[name], known)
        elif argument.required:
            raise invalid(f"`{name}` is missing. Pass it as {_SHAPES[argument.kind][1]}.")
    return decoded


def _items(argument: Argument, items: list[dict[str, Any]], outer: Collection[str]) -> list[dict[str, Any]]:
    decoded = []
    for index, item in enumerate(items):
        try:
            decoded.append(decode(argument.fields, item, outer))
        except PostdeskError as error:
            raise invalid(f"{argument.name}[{index}]: {error.message}") from None
    return decoded


def _unknown(name: str, known: Mapping[str, Argument], outer: Collection[str]) -> PostdeskError:
    refusal = f"There is no argument {quoted(name)}, so nothing was done."
    if not known:
        return invalid(f"{refusal} This takes no arguments.")
    holder = next((each for each in known.values() if name in (field.name for field in each.fields)), None)
    if name in outer:
        refusal += " It holds for every item, so pass it beside the list."
    elif holder:
        refusal += f" Pass it in each item of `{holder.name}`."
    elif advice := hints.other_tool(name, known):
        refusal += f" {advice}"
    elif nearest := hints.nearest_argument(name, known):
        kind = known[nearest].kind
        form = _ONE_LIST_A_POST if kind is Kind.ID_LISTS else _SHAPES[kind][1]
        refusal += f" The nearest is `{nearest}`, which takes {form}."
    return invalid(f"{refusal} The arguments are: {', '.join(known)}.")


def _check_nesting(argument: Argument, value: Any, known: Mapping[str, Argument]) -> None:
    """`media_ids` is a list in some tools and a list of lists in others."""
    if not (isinstance(value, list) and value):
        return
    nested = isinstance(_unpacked(Kind.IDS, value[0]) if argument.kind is Kind.ID_LISTS else value[0], list)
    if argument.kind is Kind.ID_LISTS and not nested:
        raise invalid(f"`{argument.name}[0]` must be a list: `{argument.name}` takes {_ONE_LIST_A_POST}.")
    if argument.kind is Kind.IDS and nested:
        thread = " Give a thread's media as `thread_media_ids`." if "thread_media_ids" in known else ""
        raise invalid(f'`{argument.name}` takes one flat list here, such as ["123", "456"].{thread}')


def _value(name: str, kind: Kind, value: Any) -> Any:
    shape, wording = _SHAPES[kind]
    if kind in (Kind.ID, Kind.INTEGER) and type(value) in (int, float):
        value = _whole(name, kind, value)
    if type(value) is not shape:
        raise invalid(f"`{name}` must be {wording}, not {_shown(value)}.")
    if isinstance(value, list):
        if len(value) > MAX_ITEMS:
            raise invalid(f"`{name}` has {len(value):,} items. No list may have more than {MAX_ITEMS:,}.")
        inner = ITEM_KINDS[kind]
        return [_value(f"{name}[{index}]", inner, _unpacked(inner, item)) for index, item in enumerate(value)]
    if isinstance(value, str) and not _is_storable(value):
        raise invalid(f"`{name}` holds a NUL or half of a surrogate pair. Remove that character.")
    return value


def _unpacked(kind: Kind, value: Any) -> Any:
    """Some clients send every argument as a string of JSON."""
    if not isinstance(value, str) or _SHAPES[kind][0] is str:
        return value
    try:
        wire.check(value.encode(errors="replace"))
        return json.loads(value.lower() if value in ("True", "False") else value)
    except (ValueError, PostdeskError):
        return value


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
