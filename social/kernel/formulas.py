"""Keeps a spreadsheet from running our text as a formula, in a way that can be undone."""

import re

# An apostrophe is guarded too, or "'=1" and a guarded "=1" could not be told apart.
_NEEDS_GUARD = re.compile(r"[\t\r\n']|\s*[=+\-@＝＋－＠]")


def guard(text: str) -> str:
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def unguard(cell: str) -> str:
    """Leaves an apostrophe that `guard` would not have put there, as in "'Tis the season"."""
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell, 1) else cell
