"""What a server says of itself: its users' domain, and its limits."""

import re
from dataclasses import dataclass, replace
from typing import Any

from social.contract.faults import Fault, ProviderError
from social.contract.networks import Can
from social.contract.networks.mastodon import serves
from social.provider.mastodon.client import Client
from social.provider.servers import Server, origin
from social.provider.values import Json, as_count, as_list, as_object, as_text

_FIRST_VERSION_WITH_QUOTES = 7
_GB = 1024**3
# Our name for each limit: where the server states it, and the most that we believe.
_LIMITS = {
    "length": ("statuses", "max_characters", 100_000),
    "link_length": ("statuses", "characters_reserved_per_url", 1000),
    "images": ("statuses", "max_media_attachments", 100),
    "alt_text": ("media_attachments", "description_limit", 10_000),
    "image_bytes": ("media_attachments", "image_size_limit", _GB),
    "image_pixels": ("media_attachments", "image_matrix_limit", 10**9),
    "video_bytes": ("media_attachments", "video_size_limit", 4 * _GB),
    "poll_options": ("polls", "max_options", 100),
    "poll_option_length": ("polls", "max_characters_per_option", 10_000),
    "poll_min_minutes": ("polls", "min_expiration", 10**8),
    "poll_max_minutes": ("polls", "max_expiration", 10**8),
}
_MIME = re.compile(r"(?:image|video)/[\w.+-]{1,40}", re.ASCII)
_MOST_TYPES = 100
_TEMPLATE = re.compile(rb'template="(https?://[^"/]{1,255})/')


@dataclass(frozen=True)
class Instance:
    domain: str
    limits: dict[str, Any]  # as `Network.at` takes them


def describe(client: Client) -> Instance | None:
    """None if what answers there does not speak Mastodon's API."""
    for path in ("/api/v2/instance", "/api/v1/instance"):
        answer = client.send("GET", path)
        if answer.status == 429 or answer.status >= 500 or answer.fault() is Fault.UNAUTHORIZED:
            raise answer.error(answer.fault())
        body = answer.body if answer.is_success else {}
        if claimed := as_text(body.get("domain")) or as_text(body.get("uri")):
            # A server could claim any domain, and its account would pass for one of another server.
            domain, host = claimed.rpartition("://")[2].strip("/").lower(), client.server.host
            return Instance(domain if serves(host, domain) else host, _limits(body))
    return None


def find(server: Server) -> Server:
    """The server itself, or the one that runs the accounts of that domain."""
    if _speaks_the_api(server):
        return server
    reply = server.send("GET", "/.well-known/host-meta")
    named = _TEMPLATE.search(reply.content)
    pointer = reply.headers.get("location") or (named[1].decode(errors="replace") if named else "")
    if "://" in pointer:
        home = replace(server, url=origin("/".join(pointer.split("/")[:3])))
        if home != server and _speaks_the_api(home):
            return home
    raise ProviderError(
        Fault.INVALID,
        f"{server.host} does not answer as a Mastodon server. Give the name that your browser shows when you "
        "are signed in to Mastodon.",
    )


def _speaks_the_api(server: Server) -> bool:
    try:
        return describe(Client(server)) is not None
    except ProviderError as error:
        if error.fault is Fault.UNAUTHORIZED:  # a closed server describes itself only to its users
            return True
        raise


def _limits(body: Json) -> dict[str, Any]:
    stated = as_object(body.get("configuration"))
    found: dict[str, Any] = {}
    if length := as_count(body.get("max_toot_chars")):  # Pleroma's name for it
        found["length"] = min(length, _LIMITS["length"][2])
    for name, (section, key, most) in _LIMITS.items():
        if value := as_count(as_object(stated.get(section)).get(key)):
            found[name] = min(value, most)
    for name in found.keys() & {"image_bytes", "video_bytes"}:
        found[name] -= 1  # a file must be smaller than the limit
    if "image_bytes" in found:
        found["gif_bytes"] = found["image_bytes"]
    if "poll_min_minutes" in found:
        found["poll_min_minutes"] = -(-found["poll_min_minutes"] // 60)
    if "poll_max_minutes" in found:
        found["poll_max_minutes"] //= 60
    types = map(as_text, as_list(as_object(stated.get("media_attachments")).get("supported_mime_types")))
    if known := [each for each in types if _MIME.fullmatch(each)]:
        found["mime_types"] = known[:_MOST_TYPES]
    # An older server ignores the quoted id, and would post the text alone.
    if (as_count(as_object(body.get("api_versions")).get("mastodon")) or 0) < _FIRST_VERSION_WITH_QUOTES:
        found["lacks"] = [Can.QUOTE.value]
    if "snac/" in as_text(body.get("version")):  # it states limits for polls, and posts the text alone
        found["lacks"] = [*found.get("lacks", ()), Can.POLL.value]
    return found
