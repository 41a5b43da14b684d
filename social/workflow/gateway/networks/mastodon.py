from social.contract.auth import OAuthApp
from social.contract.errors import PostdeskError
from social.models import Account
from social.provider.protocols import Provider
from social.workflow.gateway.networks import Connector, Observer, server_at


def as_secret(app: OAuthApp) -> str:
    """Revoking a token takes the keys of the app that it was given to."""
    return f"{app.client_id} {app.client_secret}"


def app_in(secret: str) -> OAuthApp:
    return OAuthApp(*secret.split())


class _Mastodon(Connector):
    def provider(self, account: Account, token: str, observe: Observer) -> Provider:
        from social.provider.mastodon import MastodonProvider
        from social.provider.mastodon.client import Client

        domain = account.handle.partition("@")[2] or account.net.host
        return MastodonProvider(Client(server_at(account.server), token, observe=observe), domain)

    def revoke(self, account: Account, refresh_token: str, access_token: str = "", secret: str = "") -> str:
        from social.provider.mastodon import oauth

        if not secret:
            return "A token that was made by hand can be revoked only there, under Preferences › Development."
        try:
            oauth.revoke(server_at(account.server), app_in(secret), access_token)
        except PostdeskError as error:
            return error.message
        return ""


CONNECTOR = _Mastodon()
