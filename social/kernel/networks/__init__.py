"""How each network counts, finds things in a text, and shows a post again. One module a network."""

from functools import lru_cache
from importlib import import_module

from social.contract.networks import Network
from social.kernel.networks.base import Rules

__all__ = ["Rules", "rules"]


@lru_cache(maxsize=256)
def rules(net: Network) -> Rules:
    """A module is loaded on first use, so nobody waits for the libraries of a network that is not theirs."""
    found: type[Rules] = import_module(f"{__name__}.{net.name}").RULES
    return found(net)
