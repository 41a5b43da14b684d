"""Sends a message to a chat service through apprise, which is loaded only to check an address or to send.

An address is a secret, so no message here quotes any part of one.
"""

import logging
import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from social.contract.errors import invalid

if TYPE_CHECKING:
    from apprise import NotifyBase

MAX_ADDRESS = 2000
DEADLINE_SECONDS = 10
_MAX_MESSAGE = 900  # Teams takes 1,000 characters, and Discord 2,000 once they are escaped

# How an address starts: with apprise's scheme, or as the service itself gives it out.
_SERVICES = {
    "Slack": r"slack://|https://hooks\.slack\.com/",
    "Discord": r"discord://|https://discord(app)?\.com/",
    "Teams": r"workflows?://|https://[\w.-]+\.(logic\.azure|powerplatform)\.com[:/]",
    "Telegram": r"(tgram|telegram)://",
    "ntfy": r"ntfys?://|https://ntfy\.sh/",
    "JSON": r"jsons?://",
}
_ANY_HOST = ("Teams", "ntfy", "JSON")  # for the others, apprise knows the host
# Among apprise's other options are some that read local files, follow redirects or hide a failure.
_OPTIONS = {"auth", "format", "image", "mode", "priority", "tags", "thread", "to", "token", "topic", "verify"}
_TEAMS_OPTIONS = {"api-version", "pa", "sig", "sp", "sv", "tenantid"}
_BREAK = "\N{ZERO WIDTH SPACE}"


def service_of(address: str) -> str:
    """Empty if the address is not on the allow-list."""
    return next((name for name, start in _SERVICES.items() if re.match(start, address, re.IGNORECASE)), "")


def check(address: str) -> None:
    """Makes no connection."""
    _plugin(address)


def require_public(address: str) -> None:
    from requests_hardened.ip_filter import InvalidIPAddress, get_ip_address  # type: ignore[import-untyped]

    plugin = _plugin(address)
    if service_of(address) not in _ANY_HOST or not plugin.host:
        return
    try:
        get_ip_address(plugin.host.strip("[]"), plugin.port or 443, allow_loopback=False)
    except InvalidIPAddress:
        raise invalid(
            "Its host is a private or local address. Use a public one, put it in POSTDESK_ALERT_URLS, "
            "or set POSTDESK_ALLOW_PRIVATE_URLS=true."
        ) from None
    except (OSError, ValueError):
        raise invalid("Its host was not found. Check the spelling.") from None


def send(address: str, text: str, link: str) -> None:
    """`text` arrives inert, and `link` as it is."""
    import apprise

    room = _MAX_MESSAGE - len(link)
    text = _inert(text if len(text) <= room else f"{text[:room]}…", service_of(address))
    # All of it is the body, because apprise does not escape a title for Teams.
    result = apprise.Apprise(_plugin(address)).notify(
        f"{text}\n{link}", body_format="text", timeout=DEADLINE_SECONDS
    )
    if result.status == apprise.AppriseResultStatus.TIMEOUT:
        raise invalid(f"It did not answer within {DEADLINE_SECONDS} seconds. Check that the service is up.")
    if not result:
        raise invalid("It could not be reached, or it refused the message. Check its address.")


def _inert(text: str, service: str) -> str:
    """No mention and no link. Apprise escapes the markup of every service but Discord."""
    if service == "Discord":
        text = re.sub(r"[\\*_~`|\[\]<>#-]", r"\\\g<0>", text)
    return re.sub(r"@|:(?=//)|\](?=\()", rf"\g<0>{_BREAK}", text)


def _plugin(address: str) -> "NotifyBase":
    import apprise

    # Both would log the address.
    logging.getLogger("apprise").disabled = True
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    service = service_of(address)
    if not service:
        raise invalid(
            "It is not the address of a Slack, Discord, Teams, Telegram or ntfy channel. Paste the webhook's "
            "address, or start with slack://, discord://, workflows://, tgram://, ntfys:// or jsons://."
        )
    if len(address) > MAX_ADDRESS or re.search(r"[\s\0]", address):
        raise invalid(f"Give one address, with no spaces and at most {MAX_ADDRESS:,} characters.")
    allowed = _OPTIONS | _TEAMS_OPTIONS if service == "Teams" else _OPTIONS
    # Apprise also takes a semicolon between options, and reads on past a # sign.
    options = parse_qsl(address.partition("?")[2].replace(";", "&"), keep_blank_values=True)
    if any(name.lower() not in allowed for name, _ in options):
        raise invalid(
            f"It has an option that is not allowed. After the ?, use only {', '.join(sorted(allowed))}."
        )
    asset = apprise.AppriseAsset(app_id="Postdesk", app_desc="Postdesk", image_url_mask="", image_url_logo="")
    try:
        plugin = apprise.Apprise.instantiate(address, asset=asset)
    except ValueError:  # its text may quote the address
        plugin = None
    if plugin is None:
        raise invalid(f"It is not a complete {service} address. Copy all of it again.")
    plugin.redirects = False
    return plugin
