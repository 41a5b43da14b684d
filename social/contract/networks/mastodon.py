import re

from social.contract.errors import invalid
from social.contract.ids import quoted
from social.contract.media import MB
from social.contract.networks.description import Can, Limits, Network

_HOST = r"[a-z0-9](?:[a-z0-9.-]{0,200}[a-z0-9])?(?::[0-9]{1,5})?"
_HANDLE = re.compile(rf"(?P<name>[A-Za-z0-9_][A-Za-z0-9_.-]{{0,63}})@(?P<host>(?ai:{_HOST}))")
_ID = re.compile(r"(?=[^0-9]*[0-9])[A-Za-z0-9]{1,64}")  # other servers than Mastodon's own use letters too
_LINK = re.compile(
    rf"(?:https?://)?(?P<host>{_HOST})/(?:deck/|web/)?(?:@[\w.@:-]+/(?:statuses/)?|(?:users/[\w.-]+/)?statuses/)"
    r"(?P<id>[A-Za-z0-9]{1,64})(?:[/?#]\S*)?",
    re.ASCII | re.IGNORECASE,
)


class _Mastodon(Network):
    def _post_id(self, value: str) -> str:
        """Each server numbers posts by itself, so only a link to the account's own server holds an id."""
        if _ID.fullmatch(value):
            return value
        match = _LINK.fullmatch(value)
        if match and match["host"].lower() == self.host:
            return match["id"]
        home = self.host or "the account's server"
        raise invalid(
            f"{quoted(value)} is not a post on {home}. Open the post there (paste its link into the search "
            "box), and give the address that the browser then shows, or the id at its end."
        )

    def parse_handle(self, value: str) -> str:
        match = _HANDLE.fullmatch(value.strip().removeprefix("@"))
        if not match:
            raise invalid(f"{quoted(value)} is not a Mastodon handle. Give it as name@server.")
        return f"{match['name']}@{match['host'].lower()}"

    def post_url(self, handle: str, post_id: str) -> str:
        name = handle.removeprefix("@").removesuffix(f"@{self.host}")
        return f"{self.server}/@{name}/{post_id}" if name else f"{self.server}/web/statuses/{post_id}"


MASTODON = _Mastodon(
    name="mastodon",
    label="Mastodon",
    features=frozenset({Can.POLL, Can.QUOTE, Can.CONTENT_WARNING, Can.VISIBILITY, Can.LANGUAGE}),
    limits=Limits(
        length=500,
        link_length=23,
        images=4,
        alt_text=1500,
        image_bytes=16 * MB,
        gif_bytes=16 * MB,
        video_bytes=99 * MB,
        video_seconds=0,
        poll_option_length=50,
        poll_max_minutes=43_829,
    ),
    ids_by_server=True,
    sandbox_handle="sandbox@mastodon.example",
)
