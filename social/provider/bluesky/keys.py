"""Record keys. Each holds its time, so the keys of an account sort by age."""

import re
import secrets
from datetime import UTC, datetime, timedelta

_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"
_KEY = re.compile(r"[2-7a-j][2-7a-z]{12}")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_RANDOM_BITS = 10


def new_key(now: datetime) -> str:
    number = (now - _EPOCH) // _MICROSECOND << _RANDOM_BITS | secrets.randbits(_RANDOM_BITS)
    return "".join(_DIGITS[number >> shift & 31] for shift in range(60, -1, -5))


def time_of(key: str) -> datetime | None:
    if not _KEY.fullmatch(key):
        return None
    number = sum(_DIGITS.index(digit) << 5 * place for place, digit in enumerate(reversed(key)))
    return _EPOCH + (number >> _RANDOM_BITS) * _MICROSECOND
