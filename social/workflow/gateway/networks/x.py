from collections.abc import Callable
from functools import partial

from social.contract.auth import BearerToken, Grant
from social.models import Account
from social.provider.protocols import Provider
from social.workflow.gateway import providers
from social.workflow.gateway.networks import Connector, Observer


class _X(Connector):
    def provider(self, account: Account, token: str, observe: Observer) -> Provider:
        return providers.x_provider(BearerToken(token), observe)

    def renewal(self, account: Account, refresh_token: str, secret: str) -> Callable[[], Grant] | None:
        return partial(providers.oauth_client().refresh, refresh_token) if refresh_token else None

    def revoke(self, account: Account, refresh_token: str, access_token: str = "", secret: str = "") -> str:
        return providers.revoke(refresh_token, access_token)


CONNECTOR = _X()
