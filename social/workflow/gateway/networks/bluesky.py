from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from django.conf import settings

from social.contract.auth import Grant
from social.contract.errors import PostdeskError, invalid
from social.models import Account
from social.provider.protocols import Provider
from social.workflow.gateway.networks import Connector, Observer, server_at

if TYPE_CHECKING:
    from social.provider.bluesky.sessions import Session


def sign_in(handle: str, password: str, address: str = "") -> tuple[str, "Session"]:
    """The account's server and a session there. Without `address`, the server is found from the handle."""
    from social.provider.bluesky import identities, sessions
    from social.provider.servers import origin

    address, did = origin(address) if address.strip() else "", ""
    # Bluesky's entrance is not where its accounts are kept.
    if address in ("", origin(settings.POSTDESK_BLUESKY_URL)):
        entrance, directory = (
            server_at(settings.POSTDESK_BLUESKY_URL),
            server_at(settings.POSTDESK_BLUESKY_PLC_URL),
        )
        home = identities.find_home(entrance, directory, handle)
        address, did = home.server, home.did
    session = sessions.sign_in(server_at(address), did or handle, password)
    if session.user.username not in (handle, identities.NO_HANDLE) or did not in ("", session.user.id):
        raise invalid(
            f"{server_at(address).host} answered for another user than @{handle}, so nothing was changed. "
            "Check the handle and the server."
        )
    return address, session


class _Bluesky(Connector):
    def provider(self, account: Account, token: str, observe: Observer) -> Provider:
        from social.provider.bluesky.provider import BlueskyProvider

        video = server_at(settings.POSTDESK_BLUESKY_VIDEO_URL)
        return BlueskyProvider(
            server_at(account.server), account.x_user_id, token, video_service=video, observe=observe
        )

    def renewal(self, account: Account, refresh_token: str, secret: str) -> Callable[[], Grant] | None:
        from social.provider.bluesky import sessions

        return partial(sessions.renew, server_at(account.server), account.x_user_id, refresh_token, secret)

    def revoke(self, account: Account, refresh_token: str, access_token: str = "", secret: str = "") -> str:
        from social.provider.bluesky import sessions

        try:
            sessions.sign_out(server_at(account.server), refresh_token)
        except PostdeskError as error:
            return error.message
        return ""


CONNECTOR = _Bluesky()
