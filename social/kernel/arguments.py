"""Checks the arguments of a catalogue row, and makes of them the exact call."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from social.contract.catalogue.rows import MAX_PAGE, Kind, Operation, Parameter, Write
from social.contract.errors import invalid
from social.contract.ids import parse_handle, parse_user_id, quoted
from social.contract.networks import DEFAULT, Network
from social.contract.records import Call
from social.kernel.characters import is_blank
from social.kernel.visible import visible

Values = Mapping[str, Any]

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def checked(operation: Operation, arguments: Values, net: Network = DEFAULT) -> dict[str, Any]:
    """The values under X's names for them, with defaults filled in and without those that are not set."""
    values = {}
    for parameter in operation.parameters:
        given: Any = arguments.get(parameter.name)
        if given is None or (given == "" and parameter.least and not parameter.required):
            given = parameter.default
        if given is not None:
            values[parameter.wire_name] = (
                _several(parameter, given, net) if parameter.many else _one(parameter, given, net)
            )
        elif parameter.required:
            raise invalid(f"Pass `{parameter.name}`.")
    if isinstance(operation, Write):
        _check_change(operation, values)
    return values


def needs_own_id(operation: Operation, values: Values) -> bool:
    return any(name not in values for name in _PLACEHOLDER.findall(operation.endpoint.path))


def build_call(operation: Operation, values: Values, own_id: str) -> Call:
    endpoint = operation.endpoint
    path = _PLACEHOLDER.sub(lambda match: str(values.get(match[1], own_id)), endpoint.path)
    rest = _outside_path(operation, values)
    if isinstance(operation, Write):
        return Call(endpoint.method, path, body={**rest, **operation.fixed_body} or None)
    return Call(endpoint.method, path, {name: as_query_value(value) for name, value in rest.items()})


def as_query_value(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(as_query_value, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_storable(text: str) -> bool:
    return not _UNSTORABLE.search(text)


def words_in(call: Call) -> tuple[str, ...]:
    """The texts of a change that could show on X: every string in it that is not an id."""
    return tuple(_words([call.body, call.query]))


def _words(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _words(item)
    elif isinstance(value, dict):
        yield from _words([item for key, item in value.items() if key.split("_")[-1] not in ("id", "ids")])


def _outside_path(operation: Operation, values: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if f"{{{name}}}" not in operation.endpoint.path}


def _check_change(write: Write, values: Values) -> None:
    for name, value in values.items():
        if isinstance(value, str) and visible(value) != value:
            raise invalid(f"`{name}` has characters that a reviewer could not see. Remove them.")
    if write.endpoint.method == "PUT" and not write.fixed_body and not _outside_path(write, values):
        names = ", ".join(parameter.name for parameter in write.parameters if not parameter.required)
        raise invalid(f"That would change nothing. Pass at least one of: {names}.")


def _several(parameter: Parameter, given: list[str], net: Network) -> list[object]:
    if not 1 <= len(given) <= MAX_PAGE:
        raise invalid(f"`{parameter.name}` has {len(given)} items. Give 1 to {MAX_PAGE}.")
    return list(dict.fromkeys(_one(parameter, item, net) for item in given))


def _one(parameter: Parameter, given: Any, net: Network) -> object:
    name, least, most = parameter.name, parameter.least, parameter.most
    if parameter.kind is Kind.POST_ID:
        return net.parse_post_id(given)
    if parse := _PARSERS.get(parameter.kind):
        return parse(given)
    if parameter.kind is Kind.NUMBER and not least <= given <= most:
        raise invalid(f"Set `{name}` between {least} and {most}.")
    if parameter.choices and given not in parameter.choices:
        raise invalid(f"Set `{name}` to one of: {', '.join(parameter.choices)}.")
    if parameter.kind is Kind.TEXT:
        if len(given) > most or (least and is_blank(given)):
            raise invalid(f"Give `{name}` {least} to {most:,} characters, not only spaces.")
        if not is_storable(given):
            raise invalid(f"`{name}` has a NUL or half of a surrogate pair. Remove it.")
    return given


def _id_or_link(kind: Kind, folder: str, pattern: str) -> Callable[[str], str]:
    link = rf"(?:https?://)?(?:\w+\.)?(?:x|twitter)\.com/i/{folder}/({pattern})(?:[/?#]\S*)?"

    def parse(value: str) -> str:
        if match := re.fullmatch(f"({pattern})|{link}", value.strip()):
            return match[1] or match[2]
        raise invalid(
            f"{quoted(value)} is not a {kind}. Give its URL (https://x.com/i/{folder}/…) or its id."
        )

    return parse


_PARSERS: dict[Kind, Callable[[str], str]] = {
    Kind.USER_ID: parse_user_id,
    Kind.HANDLE: parse_handle,
    Kind.LIST_ID: _id_or_link(Kind.LIST_ID, "lists", "[0-9]{1,19}"),
    Kind.SPACE_ID: _id_or_link(Kind.SPACE_ID, "spaces", "[A-Za-z0-9]{1,13}"),
}
