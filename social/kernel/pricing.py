"""What a post will cost."""

from collections.abc import Iterable
from decimal import Decimal

from social.contract.content import Media, PartContent
from social.contract.prices import Item, Prices
from social.kernel.links import find_links


def post_price(part: PartContent, prices: Prices) -> Decimal:
    return total_price([part.text], [], prices)


def upload_price(media: Media, prices: Prices) -> Decimal:
    return total_price([], [media.alt_text], prices)


def estimate(parts: Iterable[PartContent], prices: Prices) -> Decimal:
    """The most it costs: uploads are counted, since an earlier one may expire before the post goes out."""
    total = Decimal(0)
    for part in parts:
        total += total_price([part.text], (media.alt_text for media in part.media), prices)
    return total


def total_price(texts: Iterable[str], alt_texts: Iterable[str], prices: Prices) -> Decimal:
    """Of a post for each text, and an upload for each alt text, which may be empty."""
    posts = (prices[Item.POST_WITH_LINK if find_links(text) else Item.POST] for text in texts)
    uploads = (prices[Item.MEDIA_UPLOAD] + (prices[Item.ALT_TEXT] if alt else 0) for alt in alt_texts)
    return sum(posts, Decimal(0)) + sum(uploads)
