"""The form that each network's description fills in."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any
from urllib.parse import urlsplit

from social.contract.errors import PostdeskError
from social.contract.ids import is_number


class Can(StrEnum):
    """What a network offers."""

    POLL = "poll"
    QUOTE = "quote"
    CONTENT_WARNING = "content_warning"
    VISIBILITY = "visibility"
    LANGUAGE = "language"
    MADE_WITH_AI = "made_with_ai"
    PAID_PARTNERSHIP = "paid_partnership"
    LINK_CARD = "link_card"  # the sender supplies it
    RESOLVED_MENTIONS = "resolved_mentions"  # the sender says whom each mention means

    X_API = "x_api"  # the catalogue of X's calls, with its scopes and plans
    VIEWS = "views"  # it counts how often a post was seen
    SEGMENTED_UPLOADS = "segmented_uploads"  # without it, the provider is a `FileUploader`
    REUSABLE_UPLOADS = "reusable_uploads"  # without it, a media id serves one post
    REFUSES_DUPLICATES = "refuses_duplicates"
    KEYED_POSTS = "keyed_posts"  # the provider is a `KeyedWriter`, so trying again risks nothing


# What a writer can ask for in a post.
POST_FEATURES = (
    Can.POLL,
    Can.QUOTE,
    Can.CONTENT_WARNING,
    Can.VISIBILITY,
    Can.LANGUAGE,
    Can.MADE_WITH_AI,
    Can.PAID_PARTNERSHIP,
)


@dataclass(frozen=True)
class Limits:
    length: int
    images: int
    alt_text: int
    image_bytes: int
    gif_bytes: int
    video_bytes: int
    video_seconds: int  # 0 is no limit
    image_pixels: int = 0  # 0 is no limit
    card_image_bytes: int = 0
    text_bytes: int = 0  # in UTF-8; 0 is no limit
    link_length: int = 0  # what any link counts; 0 if it counts as it is shown
    mime_types: tuple[str, ...] = ()  # empty: all that Postdesk stores
    poll_options: int = 4
    poll_option_length: int = 25
    poll_min_minutes: int = 5
    poll_max_minutes: int = 10_080


@dataclass(frozen=True)
class Network:
    """A network, or with `at` one account's view of it. A subclass says how ids, links and handles look."""

    name: str
    label: str
    features: frozenset[Can]
    limits: Limits
    reply_settings: tuple[str, ...] = ()
    priced: bool = False
    ids_by_server: bool = False  # two servers may give one id to different posts or users
    sandbox_handle: str = "sandbox"
    server: str = ""  # such as https://mastodon.social
    sandbox: bool = False

    def can(self, feature: Can) -> bool:
        return feature in self.features

    def at(self, server: str, own: Mapping[str, Any], *, sandbox: bool = False) -> "Network":
        """`own` has the fields of `Limits` in which the server differs, and as `lacks` features it lacks."""
        given = {each.name: own[each.name] for each in fields(Limits) if each.name in own}
        if "mime_types" in given:
            given["mime_types"] = tuple(given["mime_types"])
        features = self.features.difference(own.get("lacks", ()))
        limits = replace(self.limits, **given)
        return replace(self, server=server, sandbox=sandbox, features=features, limits=limits)

    def with_length(self, length: int) -> "Network":
        same = length == self.limits.length
        return self if same else replace(self, limits=replace(self.limits, length=length))

    @property
    def host(self) -> str:
        return urlsplit(self.server).netloc.lower()

    def parse_post_id(self, value: str) -> str:
        """The id in a link or an id as people give it. Every sandbox numbers its posts."""
        return value.strip() if self.sandbox and is_number(value.strip()) else self._post_id(value.strip())

    def is_post_id(self, value: str) -> bool:
        """False for what an unfinished draft may hold in place of one."""
        try:
            return self.parse_post_id(value) == value
        except PostdeskError:
            return False

    def link_to(self, post_id: str, handle: str = "") -> str:
        """Empty for a sandbox's post, which has no address."""
        return "" if self.sandbox else self.post_url(handle, post_id)

    def is_resolved(self, post_id: str) -> bool:
        """False for a name of a post that only the network can turn into its id."""
        return True

    def media_id_of(self, sha256: str, alt_text: str) -> str:
        """The id that a picture gets, on a network where that follows from the picture itself."""
        return ""

    def _post_id(self, value: str) -> str:
        raise NotImplementedError

    def parse_handle(self, value: str) -> str:
        """Without the leading @."""
        raise NotImplementedError

    def post_url(self, handle: str, post_id: str) -> str:
        """The handle is empty if the author is not known."""
        raise NotImplementedError
