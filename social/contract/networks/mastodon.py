import re

from social.contract.errors import invalid
from social.contract.ids import quoted
from social.contract.media import MB
from social.contract.networks.description import Can, Limits, Network

# Stands for a quoted post that the server does not name, because its author has not accepted the quote.
UNNAMED_POST = "unnamed"

_HOST = r"[a-z0-9](?:[a-z0-9.-]{0,200}[a-z0-9])?(?::[0-9]{1,5})?"
_HANDLE = re.compile(rf"(?P<name>[A-Za-z0-9_][A-Za-z0-9_.-]{{0,63}})@(?P<host>(?ai:{_HOST}))")
# Mastodon numbers its posts. Other servers that speak its API use long ids with letters.
_LONG_ID = r"(?=[A-Za-z]*[0-9])[A-Za-z0-9]{10,64}|[A-Z][A-Za-z]{17}"
_ID = re.compile(rf"{_LONG_ID}|[0-9]{{1,64}}")
_NAME = r"[\w.@:-]{1,100}"
_LINK = re.compile(
    rf"(?i:https?://)?(?P<host>(?i:{_HOST}))(?P<path>/(?:deck/|web/)?"
    rf"(?:(?:@{_NAME}/(?:statuses/|posts/)?|(?:(?:ap/)?users/{_NAME}/)?statuses/)(?P<id>{_ID.pattern})"
    rf"|(?:notice|notes)/(?P<long_id>{_LONG_ID})"
    rf"|objects/[0-9a-f-]{{36}}|{_NAME}/p/[0-9]{{10}}\.[0-9]{{6}}))(?:[/?#]\S*)?",
    re.ASCII,
)


def serves(host: str, domain: str) -> bool:
    """Whether a server at that host may call its users name@domain, as social.example.com may example.com."""
    return host == domain or ("." in domain and host.endswith(f".{domain}") and not host[-1].isdigit())


class _Mastodon(Network):
    def _post_id(self, value: str) -> str:
        """Each server has its own ids, so a link to another server stays a link until it is resolved."""
        if _ID.fullmatch(value):
            return value
        if not (match := _LINK.fullmatch(value)):
            raise invalid(
                f"{quoted(value)} is not a post on Mastodon. Give the post's link, such as "
                "https://example.social/@name/123, or its id on the account's own server."
            )
        host = match["host"].lower()
        if host != self.host:
            return f"https://{host}{match['path']}"
        return match["id"] or match["long_id"] or self.server + match["path"]

    def is_resolved(self, post_id: str) -> bool:
        return "/" not in post_id

    def parse_handle(self, value: str) -> str:
        match = _HANDLE.fullmatch(value.strip().removeprefix("@"))
        if not match:
            raise invalid(f"{quoted(value)} is not a Mastodon handle. Give it as name@server.")
        return f"{match['name']}@{match['host'].lower()}"

    def post_url(self, handle: str, post_id: str) -> str:
        if not self.is_resolved(post_id):
            return post_id
        name, _, domain = handle.removeprefix("@").partition("@")
        if domain and not serves(self.host, domain):
            name += f"@{domain}"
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
