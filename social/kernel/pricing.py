"""What a post will cost."""

from collections.abc import Iterable
from decimal import Decimal

from social.contract.content import Content, Media, PartContent
from social.contract.prices import Item, Prices
from social.kernel.links import find_links


def post_price(part: PartContent, prices: Prices) -> Decimal:
    return total_price([part.text], [], prices)


def upload_price(media: Media, prices: Prices, *, sensitive: bool = False) -> Decimal:
    return total_price([], [(media.alt_text, sensitive)], prices)


def estimate(parts: Iterable[PartContent], prices: Prices, *, sensitive: bool = False) -> Decimal:
    """The most it costs: uploads are counted, since an earlier one may expire before the post goes out."""
    parts = list(parts)
    uploads = ((media.alt_text, sensitive) for part in parts for media in part.media)
    return total_price((part.text for part in parts), uploads, prices)


def terms_price(content: Content, prices: Prices) -> Decimal:
    """The read of the parent's likes, and the repost."""
    read = prices[Item.POST_READ] if content.min_likes else Decimal(0)
    return read + (prices[Item.INTERACTION] if content.repost_after_minutes else 0)


def total_price(texts: Iterable[str], uploads: Iterable[tuple[str, bool]], prices: Prices) -> Decimal:
    """An upload is its alt text and whether it is sensitive. One call sets both."""
    posts = (prices[Item.POST_WITH_LINK if find_links(text) else Item.POST] for text in texts)
    files = (prices[Item.MEDIA_UPLOAD] + (prices[Item.ALT_TEXT] if any(each) else 0) for each in uploads)
    return sum(posts, Decimal(0)) + sum(files)
