"""Mends JSON that the SDK's parser would refuse whole, so that the tool can name the argument at fault."""

import re

_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
# An escaped backslash and a whole pair are matched only to be passed over.
_ESCAPE = re.compile(
    rb"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(?P<half>\\u[dD][89a-fA-F][0-9a-fA-F]{2})"
)


def parsable(message: bytes) -> bytes:
    """A client that cuts an emoji in two sends half a surrogate pair. It becomes a NUL, refused alike."""
    if not _SURROGATE_ESCAPE.search(message):
        return message
    return _ESCAPE.sub(lambda found: rb"\u0000" if found["half"] else found[0], message)
