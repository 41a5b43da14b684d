"""Post ids, user ids and handles as people give them."""

import re

from social.contract.errors import invalid

MAX_ID = 400  # characters in the id of a post, a user or an upload, on any network
MAX_HANDLE = 280

_ID = re.compile(r"[0-9]{1,19}")
_HANDLE = re.compile(r"[A-Za-z0-9_]{1,15}")
X_DOMAINS = r"(?:x|twitter|fxtwitter|vxtwitter|fixupx|fixvx|twittpr)\.com"  # X and its mirrors
_POST_URL = re.compile(
    rf"(?:https?://)?(?:[a-z0-9-]+\.){{0,3}}{X_DOMAINS}(?::[0-9]+)?/+"
    r"(?:#!/)?(?:i/web/+|\w+/+)?status(?:es)?/+(?P<id>[0-9]{1,19})(?![0-9])(?P<rest>\S*)",
    re.ASCII | re.IGNORECASE,
)


def is_number(value: str) -> bool:
    return _ID.fullmatch(value) is not None


def is_row_id(value: str) -> bool:
    """Whether it could be the id of one of our own rows. A longer number may not fit the column."""
    return value.isascii() and value.isdigit() and len(value) < 19


def post_id_in_url(url: str) -> str | None:
    """The id of the post that a link to X, or to one of its mirrors, leads to."""
    match = _POST_URL.fullmatch(url)
    return match["id"] if match else None


def parse_post_id(value: str) -> str:
    value = value.strip()
    if _ID.fullmatch(value):
        return value
    match = _POST_URL.fullmatch(value)
    # A mistyped id ("12o45") must not be read as a shorter one.
    if match and match["rest"][:1] in ("", "/", "?", "#"):
        return match["id"]
    raise invalid(
        f"{quoted(value)} is not a post id. Give the post's URL (https://x.com/name/status/123) "
        "or the 1 to 19 digits at its end."
    )


def parse_user_id(value: str) -> str:
    value = value.strip()
    if not _ID.fullmatch(value):
        raise invalid(f"{quoted(value)} is not a user id. Give the 1 to 19 digits of the id, not the handle.")
    return value


def parse_handle(value: str) -> str:
    handle = value.strip().removeprefix("@")
    if not _HANDLE.fullmatch(handle):
        raise invalid(
            f"{quoted(value)} is not a handle. Give 1 to 15 letters (A to Z), digits or underscores, "
            "with or without the @."
        )
    return handle


def post_url(handle: str, post_id: str) -> str:
    return f"https://x.com/{handle.removeprefix('@') or 'i'}/status/{post_id}"


def quoted(value: str) -> str:
    """A refused value as a message can show it: short, with unprintable characters escaped."""
    return repr(value if len(value) <= 80 else value[:80] + "…")
