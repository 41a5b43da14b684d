"""Counting, marking and splitting a text, for pages and tools. No database query."""

from social.kernel import highlighting, length, splitting
from social.kernel.validation import unify_line_ends
from social.models import Account


def runs(text: str, limit: int | None) -> list[highlighting.Run]:
    return highlighting.runs(text, limit)


def count(text: str) -> int:
    return length.weighted_length(unify_line_ends(text))


def split(account: Account, text: str, *, numbered: bool = False) -> list[str]:
    return splitting.split_thread(text, account.max_length, numbered)
