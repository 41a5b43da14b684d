"""How 0.1.0 read a row, which was less of it. The keys of the drafts that it imported depend on this."""

import re
from collections.abc import Sequence

from social.contract.plans import Column
from social.kernel.characters import compose

_NAMES = {
    Column.TEXT: "text tweet post content tweettext posttext",
    Column.SCHEDULED_FOR: "scheduledfor scheduledat scheduled publishat datetime dateandtime",
    Column.DATE: "date scheduleddate publishdate postdate postingdate",
    Column.TIME: "time scheduledtime publishtime posttime postingtime",
    Column.TIME_ZONE: "timezone zone tz",
    Column.MEDIA_URL: "mediaurl mediaurls imageurl",
    Column.ALT_TEXT: "alttext alt",
}


def positions(header: Sequence[str]) -> dict[Column, int]:
    """Empty for a file in which it found no text."""
    plain = [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", compose(name[:101], "NFKC")).casefold() for name in header]
    found = {}
    for column, names in _NAMES.items():
        if present := [name for name in names.split() if name in plain]:
            found[column] = plain.index(present[0])
    return found if Column.TEXT in found else {}


def media(urls: str, alt_text: str) -> tuple[tuple[str, str], ...]:
    found = [url.rstrip(",;") for url in urls.split()]
    alts = alt_text.split("\n") if len(found) > 1 and alt_text else [alt_text] * len(found)
    return tuple(zip(found, alts, strict=False))
