"""Groups rows by their thread's name. People also fill that column in ways that name no thread."""

import re

from social.contract.ids import quoted
from social.contract.plans import RowError
from social.kernel.plans.tables import Row

_ALONE = {"", "0", "n", "single", "standalone"}
_TICKS = {"yes", "y", "true", "x", "thread", "✓", "✔", "✅"}
_TICKS |= {"ja", "wahr", "oui", "vrai", "si", "sí", "verdadero"}
_PLACE = re.compile(r"(?:part |tweet |post )?\d{1,2} ?(?:/|of) ?\d{0,2}|part \d{1,2}")
_FIX = "Give the rows of each thread one name of their own, such as launch."


def grouped(rows: list[Row], errors: list[RowError], notes: list[str]) -> list[list[Row]]:
    """Adds to `errors` and `notes`."""
    posts: dict[str | int, list[Row]] = {}
    scattered: dict[str, None] = {}
    for before, row in zip([None, *rows], rows, strict=False):
        name = "" if row.thread in _ALONE else row.thread
        apart = name in posts and before is not None and before.thread != name
        if _PLACE.fullmatch(name):
            errors.append(RowError(row.number, f"Its thread, {quoted(name)}, is a place in one. {_FIX}"))
        elif apart and name in _TICKS:
            errors.append(RowError(row.number, f"Its thread, {quoted(name)}, does not say which. {_FIX}"))
        else:
            posts.setdefault(name or row.number, []).append(row)
            if apart:
                scattered[name] = None
    if scattered:
        names = ", ".join(map(quoted, list(scattered)[:10]))
        notes.append(f"Rows that are not next to each other were joined by their thread's name: {names}.")
    return list(posts.values())
