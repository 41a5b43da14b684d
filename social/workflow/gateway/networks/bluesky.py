from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from django.conf import settings

from social.contract.auth import Grant
from social.contract.errors import PostdeskError, invalid
from social.models import Account
from social.provider.protocols import Provider
from social.workflow.gateway.networks import Connector, Observer

if TYPE_CHECKING:
    from social.provider.bluesky.sessions import Session
    from social.provider.bluesky.xrpc import Server


def sign_in(handle: str, password: str, address: str = "") -> tuple[str, "Session"]:
    """The account's server and a session there. Without `address`, the server is found from the handle."""
    from social.provider.bluesky import identities, sessions
    from social.provider.servers import origin

    address, did = origin(address) if address.strip() else "", ""
    # Bluesky's entrance is not where its accounts are kept.
    if address in ("", origin(settings.POSTDESK_BLUESKY_URL)):
        entrance, directory = (
            _server(settings.POSTDESK_BLUESKY_URL),
            _server(settings.POSTDESK_BLUESKY_PLC_URL),
        )
        home = identities.find_home(entrance, directory, handle)
        address, did = home.server, home.did
    session = sessions.sign_in(_server(address), did or handle, password)
    if session.user.username not in (handle, identities.NO_HANDLE) or did not in ("", session.user.id):
        raise invalid(
            f"{_server(address).host} answered for another user than @{handle}, so nothing was changed. "
            "Check the handle and the server."
        )
    return address, session


def _server(url: str) -> "Server":
    from social.provider.bluesky.xrpc import Server

    return Server(url, settings.POSTDESK_X_TIMEOUT, settings.POSTDESK_ALLOW_PRIVATE_URLS)


class _Bluesky(Connector):
    def provider(self, account: Account, token: str, observe: Observer) -> Provider:
        from social.provider.bluesky.provider import BlueskyProvider

        video = _server(settings.POSTDESK_BLUESKY_VIDEO_URL)
        return BlueskyProvider(
            _server(account.server), account.x_user_id, token, video_service=video, observe=observe
        )

    def renewal(self, account: Account, refresh_token: str, secret: str) -> Callable[[], Grant] | None:
        from social.provider.bluesky import sessions

        return partial(sessions.renew, _server(account.server), account.x_user_id, refresh_token, secret)

    def revoke(self, account: Account, refresh_token: str, access_token: str = "", secret: str = "") -> str:
        from social.provider.bluesky import sessions

        try:
            sessions.sign_out(_server(account.server), refresh_token)
        except PostdeskError as error:
            return error.message
        return ""


CONNECTOR = _Bluesky()
