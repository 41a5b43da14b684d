"""What differs between networks, as plain data. Ask `account.net`, and never test for a name."""

from contextlib import suppress

from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.networks.bluesky import BLUESKY
from social.contract.networks.description import Can, Limits, Network
from social.contract.networks.mastodon import MASTODON
from social.contract.networks.x import X

__all__ = ["DEFAULT", "NETWORKS", "Can", "Limits", "Network", "X", "named"]

NETWORKS = {network.name: network for network in (X, BLUESKY, MASTODON)}
# What a call means when it names no network, as all did in 0.1.0.
DEFAULT = X


def named(name: str) -> Network:
    if name not in NETWORKS:
        raise invalid(f"There is no network {quoted(name)}. Choose from: {', '.join(NETWORKS)}.")
    return NETWORKS[name]


def parse_any_handle(value: str) -> str:
    """No two networks write a handle alike."""
    for network in NETWORKS.values():
        with suppress(PostdeskError):
            return network.parse_handle(value)
    raise invalid(
        f"{quoted(value)} is not a handle. Give 1 to 15 letters (A to Z), digits or underscores for X, "
        "name.bsky.social for Bluesky, or name@server for Mastodon."
    )
