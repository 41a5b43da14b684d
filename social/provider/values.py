"""Typed values out of JSON that may hold anything. A value of the wrong type reads as absent."""

import re
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

LARGEST_COUNT = 2**31 - 1  # that a database column holds
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def storable(text: str) -> str:
    """Databases refuse NUL and lone surrogates, though JSON can carry both."""
    return _SURROGATE.sub("\ufffd", text.replace("\x00", ""))


def as_text(value: object) -> str:
    return storable(value) if isinstance(value, str) else ""


def as_count(value: object) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value):
        return int(value)
    return value if type(value) is int and value >= 0 else None


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_objects(value: object) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def as_time(value: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(as_text(value))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
