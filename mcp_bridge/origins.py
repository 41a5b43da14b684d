"""The sites whose pages may call a tool: loopback, and Postdesk's own."""

from django.conf import settings

_LOOPBACK = ("http://127.0.0.1", "http://localhost", "http://[::1]")


def allowed() -> list[str]:
    """As the MCP SDK takes them, with `:*` for any port."""
    local = [site + port for site in _LOOPBACK for port in ("", ":*")]
    return [*local, *filter(None, [settings.POSTDESK_PUBLIC_URL])]


def is_allowed(origin: str | None) -> bool:
    """A caller that is no browser sends none."""
    return not origin or not {origin, f"{origin.rpartition(':')[0]}:*"}.isdisjoint(allowed())
