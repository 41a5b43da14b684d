"""A connected OAuth 2.0 account, without the consent page."""

from django.conf import settings

from social.contract.actors import system
from social.contract.auth import AuthMode, Grant
from social.models import Account
from social.workflow.accounts import creation
from social.workflow.gateway import tokens
from tests.support.fake_x import DEFAULT_SCOPES


def connect(x, scopes=DEFAULT_SCOPES, user=None):
    """Connects or reconnects the user, with no call to X. It needs the `x` fixture and a database."""
    user = user or x.user
    settings.TWITTER_CLIENT_ID, settings.TWITTER_CLIENT_SECRET = x.client_id, x.client_secret
    account = Account.objects.filter(x_user_id=user.id).first() or creation.create_account(
        system("tests"), AuthMode.OAUTH2, x_user_id=user.id, handle=user.username, name=user.name
    )
    account.auth_mode = AuthMode.OAUTH2
    account.save(update_fields=["auth_mode"])
    grant = x.grant(user, scopes)
    tokens.store(account, Grant(grant.access_token, grant.refresh_token or "", 7200, grant.scopes))
    return account
