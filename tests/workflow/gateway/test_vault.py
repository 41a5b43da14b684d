import pytest
from cryptography.fernet import Fernet
from django.core.management import CommandError, call_command

from social.contract.errors import PostdeskError
from social.models import Credential
from social.workflow.gateway import tokens
from tests.support.oauth import connect

NEW_KEY = Fernet.generate_key().decode()


def test_the_database_holds_no_token_in_the_clear(connected, x):
    stored = str(list(Credential.objects.values()))
    assert x.grants[0].access_token not in stored
    assert x.grants[0].refresh_token not in stored


def test_a_wrong_key_fails_with_the_fix_and_sends_nothing(expired, x, settings):
    settings.POSTDESK_ENCRYPTION_KEYS = [NEW_KEY]
    with pytest.raises(PostdeskError, match="POSTDESK_ENCRYPTION_KEYS"):
        tokens.access_token(expired)
    assert x.requests == []


def test_after_rotating_the_old_key_can_go(expired, x, settings, capsys):
    settings.POSTDESK_ENCRYPTION_KEYS = [NEW_KEY, *settings.POSTDESK_ENCRYPTION_KEYS]
    call_command("rotate_keys")
    assert "1 account now" in capsys.readouterr().out
    settings.POSTDESK_ENCRYPTION_KEYS = [NEW_KEY]
    assert tokens.access_token(expired) == x.grants[0].access_token


def test_rotating_changes_nothing_if_one_account_cannot_be_read(connected, x, settings):
    old_keys = settings.POSTDESK_ENCRYPTION_KEYS
    settings.POSTDESK_ENCRYPTION_KEYS = [Fernet.generate_key().decode()]
    connect(x, user=x.add_user("second"))
    before = list(Credential.objects.order_by("pk").values())
    settings.POSTDESK_ENCRYPTION_KEYS = [NEW_KEY, *old_keys]
    with pytest.raises(CommandError, match=r"Nothing was changed\. @second"):
        call_command("rotate_keys")
    assert list(Credential.objects.order_by("pk").values()) == before
