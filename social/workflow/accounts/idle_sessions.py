"""Keeps the session of a quiet account alive. Bluesky ends one that is not renewed for 90 days."""

import logging
from datetime import timedelta

from django.utils import timezone

from social.contract.auth import AuthMode
from social.contract.errors import PostdeskError
from social.models import Account
from social.workflow.gateway import tokens

log = logging.getLogger(__name__)

_IDLE = timedelta(days=14)


def renew() -> None:
    """A paused account is left alone: it may be a restored copy, whose renewal would end the original's."""
    active = Account.objects.filter(auth_mode=AuthMode.TOKEN, archived=False, paused_at=None)
    for account in active.filter(credential__expires_at__lt=timezone.now() - _IDLE):
        try:
            tokens.access_token(account)
        except PostdeskError as error:
            log.warning("The session of %s was not renewed: %s", account, error.message)
