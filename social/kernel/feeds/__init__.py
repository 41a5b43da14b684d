"""Reading RSS and Atom, knowing an item again, and wording its post."""

from social.contract.feeds import Document, WebPage


def parse(body: bytes, url: str) -> Document | WebPage:
    """A process can hand this function to a child without loading feedparser itself."""
    from social.kernel.feeds import parsing

    return parsing.parse(body, url)
