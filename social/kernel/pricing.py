"""What a post will cost."""

from collections.abc import Iterable
from decimal import Decimal

from social.contract.content import Media, PartContent
from social.contract.prices import Item, Prices
from social.kernel.links import find_links


def post_price(part: PartContent, prices: Prices) -> Decimal:
    return prices[Item.POST_WITH_LINK if find_links(part.text) else Item.POST]


def upload_price(media: Media, prices: Prices) -> Decimal:
    return prices[Item.MEDIA_UPLOAD] + (prices[Item.ALT_TEXT] if media.alt_text else 0)


def estimate(parts: Iterable[PartContent], prices: Prices) -> Decimal:
    """The most it costs: uploads are counted, since an earlier one may expire before the post goes out."""
    total = Decimal(0)
    for part in parts:
        total += post_price(part, prices) + sum(upload_price(media, prices) for media in part.media)
    return total
