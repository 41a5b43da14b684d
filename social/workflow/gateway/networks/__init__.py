"""How each network's provider is built and its token renewed. One module a network, with a `CONNECTOR`."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from django.conf import settings

from social.contract.auth import Grant
from social.contract.records import AnswerHeaders
from social.models import Account
from social.provider.protocols import Provider

if TYPE_CHECKING:
    from social.provider.servers import Server

Observer = Callable[[AnswerHeaders], None]


class Connector:
    """Every method fails with a `PostdeskError`. Import the provider inside them: it is slow to load."""

    def provider(self, account: Account, token: str, observe: Observer) -> Provider:
        """Makes no request. The provider tells `observe` of each answer's rate limits and date."""
        raise NotImplementedError

    def renewal(self, account: Account, refresh_token: str, secret: str) -> Callable[[], Grant] | None:
        """The call that gets a new pair, which one process at a time makes. None if there is no such call."""
        return None

    def revoke(self, account: Account, refresh_token: str, access_token: str = "", secret: str = "") -> str:
        """Asks the network to end a grant. Returns why it could not, or nothing."""
        return ""


def connector(account: Account) -> Connector:
    found: Connector = import_module(f"{__name__}.{account.network}").CONNECTOR
    return found


def server_at(address: str) -> "Server":
    from social.provider.servers import Server

    return Server(address, settings.POSTDESK_X_TIMEOUT, settings.POSTDESK_ALLOW_PRIVATE_URLS)
