import re

from social.contract.errors import invalid
from social.contract.ids import quoted
from social.contract.networks.description import Can, Limits, Network

_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_HANDLE = re.compile(rf"(?=.{{1,253}}\Z)(?:{_LABEL}\.)+(?=[a-z]){_LABEL}")
_AUTHOR = r"(?P<author>did:[a-z]+:[A-Za-z0-9._:%-]{1,240}|[A-Za-z0-9.-]{3,253})"
_KEY = r"(?P<key>[A-Za-z0-9._:~-]{1,64})"
_URI = re.compile(rf"at://{_AUTHOR}/app\.bsky\.feed\.post/{_KEY}")
_LINK = re.compile(rf"(?i:(?:https?://)?(?:www\.)?bsky\.app)/profile/{_AUTHOR}/post/{_KEY}(?:[/?#]\S*)?")


class _Bluesky(Network):
    def _post_id(self, value: str) -> str:
        """An at:// address. From a link it may name the author by handle, until that is resolved."""
        match = _URI.fullmatch(value) or _LINK.fullmatch(value)
        if not match:
            raise invalid(
                f"{quoted(value)} is not a post on Bluesky. Give the post's link "
                "(https://bsky.app/profile/name.bsky.social/post/3k…) or its at:// address."
            )
        author = match["author"] if match["author"].startswith("did:") else match["author"].lower()
        return f"at://{author}/app.bsky.feed.post/{match['key']}"

    def parse_handle(self, value: str) -> str:
        handle = value.strip().removeprefix("@").lower()
        if not _HANDLE.fullmatch(handle):
            raise invalid(f"{quoted(value)} is not a Bluesky handle. Give all of it, as in name.bsky.social.")
        return handle

    def post_url(self, handle: str, post_id: str) -> str:
        """By DID, so that the link outlives a change of handle."""
        match = _URI.fullmatch(post_id)
        return f"https://bsky.app/profile/{match['author']}/post/{match['key']}" if match else ""


BLUESKY = _Bluesky(
    name="bluesky",
    label="Bluesky",
    features=frozenset({Can.QUOTE, Can.LANGUAGE, Can.LINK_CARD, Can.RESOLVED_MENTIONS}),
    limits=Limits(
        length=300,
        text_bytes=3000,
        images=4,
        alt_text=2000,
        image_bytes=2_000_000,
        gif_bytes=2_000_000,
        video_bytes=300_000_000,
        video_seconds=0,
    ),
    sandbox_handle="sandbox.bsky.example",
)
