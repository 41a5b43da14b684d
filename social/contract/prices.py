"""What X charges for, with its list prices in US dollars. Staff edit a copy in the database."""

from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum


class Item(StrEnum):
    POST = "post"
    POST_WITH_LINK = "post_with_link"
    MEDIA_UPLOAD = "media_upload"
    ALT_TEXT = "alt_text"
    POST_DELETE = "post_delete"
    POST_READ = "post_read"
    OWNED_READ = "owned_read"
    USER_READ = "user_read"
    LIST_READ = "list_read"
    SPACE_READ = "space_read"
    COUNTS = "counts"
    INTERACTION = "interaction"
    INTERACTION_DELETE = "interaction_delete"
    BOOKMARK = "bookmark"
    CONTENT_MANAGE = "content_manage"
    LIST_CREATE = "list_create"
    LIST_MANAGE = "list_manage"
    MUTE_DELETE = "mute_delete"
    OTHER = "other"


Prices = Mapping[str, Decimal]

LIST_PRICES: dict[Item, tuple[str, Decimal]] = {
    Item.POST: ("A post", Decimal("0.015")),
    Item.POST_WITH_LINK: ("A post with a link in its text", Decimal("0.200")),
    Item.MEDIA_UPLOAD: ("Uploading a file", Decimal("0.015")),
    Item.ALT_TEXT: ("Setting alt text or a warning", Decimal("0.005")),
    Item.POST_DELETE: ("Deleting a post", Decimal("0.010")),
    Item.POST_READ: ("Each post read", Decimal("0.005")),
    Item.OWNED_READ: ("Each item of one's own read, if the account owns the app", Decimal("0.001")),
    Item.USER_READ: ("Each user read", Decimal("0.010")),
    Item.LIST_READ: ("Each list read", Decimal("0.005")),
    Item.SPACE_READ: ("Each Space read", Decimal("0.005")),
    Item.COUNTS: ("Counting recent posts", Decimal("0.005")),
    Item.INTERACTION: ("A repost, like, follow or mute", Decimal("0.015")),
    Item.INTERACTION_DELETE: ("Undoing a repost, like or follow", Decimal("0.010")),
    Item.BOOKMARK: ("Adding or removing a bookmark", Decimal("0.005")),
    Item.CONTENT_MANAGE: ("Hiding or showing a reply", Decimal("0.005")),
    Item.LIST_CREATE: ("Creating a list", Decimal("0.010")),
    Item.LIST_MANAGE: ("Changing a list", Decimal("0.005")),
    Item.MUTE_DELETE: ("Unmuting", Decimal("0.005")),
    Item.OTHER: ("A raw call that the table does not know, for each item", Decimal("0.015")),
}

FREE: Prices = dict.fromkeys(Item, Decimal(0))


def dollars(amount: Decimal) -> str:
    """$0.20, or $0.015 where cents would hide the amount."""
    return f"${amount:,.2f}" if amount == round(amount, 2) else f"${amount:,.4f}".rstrip("0")
