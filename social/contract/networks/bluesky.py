import base64
import hashlib
import re
from dataclasses import dataclass

from social.contract.errors import invalid
from social.contract.faults import Fault, ProviderError
from social.contract.ids import quoted
from social.contract.networks.description import Can, Limits, Network

POSTS = "app.bsky.feed.post"

_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_HANDLE = re.compile(rf"(?=.{{1,253}}\Z)(?:{_LABEL}\.)+(?=[a-z]){_LABEL}")
_DID = r"did:(?:plc|web):[A-Za-z0-9._:%-]{1,240}"
_AUTHOR = rf"(?P<author>{_DID}|[A-Za-z0-9.-]{{3,253}})"
_KEY = r"(?P<key>[A-Za-z0-9._:~-]{1,64})"
_URI = re.compile(rf"at://{_AUTHOR}/app\.bsky\.feed\.post/{_KEY}")
_LINK = re.compile(rf"(?i:(?:https?://)?(?:www\.)?bsky\.app)/profile/{_AUTHOR}/post/{_KEY}(?:[/?#]\S*)?")
_BLOB = re.compile(r"(?P<cid>b[a-z2-7]{20,100})\.(?P<alt>[0-9a-f]{8})(?:\.(?P<size>[0-9]{1,12}))?")
_RAW_BY_SHA256 = bytes.fromhex("01551220")  # how a CID begins that names plain bytes


def is_did(value: str) -> bool:
    return re.fullmatch(_DID, value) is not None


def split_uri(post_id: str) -> tuple[str, str] | None:
    """The author and the record key."""
    match = _URI.fullmatch(post_id)
    return (match["author"], match["key"]) if match else None


@dataclass(frozen=True)
class Blob:
    """A media id. Bluesky names a file by its bytes, but an id stands for an alt text too."""

    cid: str
    alt_mark: str
    size: int = 0  # only a video's, which Bluesky encodes again

    @staticmethod
    def mark(alt_text: str) -> str:
        return hashlib.sha256(alt_text.encode()).hexdigest()[:8]

    @classmethod
    def of(cls, sha256: str, alt_text: str) -> "Blob":
        digits = base64.b32encode(_RAW_BY_SHA256 + bytes.fromhex(sha256)).decode()
        return cls("b" + digits.lower().rstrip("="), cls.mark(alt_text))

    @classmethod
    def parse(cls, media_id: str) -> "Blob":
        if not (match := _BLOB.fullmatch(media_id)):
            raise ProviderError(Fault.MEDIA_REFUSED, f"{quoted(media_id)} is no file on Bluesky. Upload it.")
        return cls(match["cid"], match["alt"], int(match["size"] or 0))

    @property
    def is_sound(self) -> bool:
        return _BLOB.fullmatch(str(self)) is not None

    def __str__(self) -> str:
        return f"{self.cid}.{self.alt_mark}" + (f".{self.size}" if self.size else "")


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
        return f"at://{author}/{POSTS}/{match['key']}"

    def is_resolved(self, post_id: str) -> bool:
        parts = split_uri(post_id)
        return parts is None or is_did(parts[0])

    def media_id_of(self, sha256: str, alt_text: str) -> str:
        return "" if self.sandbox else str(Blob.of(sha256, alt_text))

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
    features=frozenset(
        {Can.QUOTE, Can.LANGUAGE, Can.LINK_CARD, Can.RESOLVED_MENTIONS, Can.REUSABLE_UPLOADS, Can.KEYED_POSTS}
    ),
    limits=Limits(
        length=300,
        text_bytes=3000,
        images=4,
        alt_text=2000,
        image_bytes=2_000_000,
        gif_bytes=2_000_000,
        card_image_bytes=1_000_000,
        video_bytes=300_000_000,
        video_seconds=0,
    ),
    sandbox_handle="sandbox.bsky.example",
)
