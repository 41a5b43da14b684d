"""Encrypts OAuth tokens. A key that does not fit is an error, never a garbled token."""

from django.db import transaction

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError
from social.models import Account, Authenticator, Credential
from social.workflow.core import audit, chat_channels
from social.workflow.core.encryption import cipher

WRONG_KEY = (
    "The stored tokens cannot be decrypted with this process's keys. Put the key that encrypted them back "
    "in POSTDESK_ENCRYPTION_KEYS (or in the data folder's encryption_keys file) and restart. "
    "If that key is lost, reconnect the account."
)


def seal(secret: str) -> str:
    return cipher().encrypt(secret.encode()).decode() if secret else ""


def unseal(ciphertext: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return cipher().decrypt(ciphertext.encode()).decode() if ciphertext else ""
    except InvalidToken:
        raise PostdeskError(Code.NOT_CONFIGURED, WRONG_KEY) from None


def unreadable_accounts() -> list[Account]:
    """Those whose tokens this process's keys do not open."""
    found = []
    for credential in Credential.objects.select_related("account").order_by("pk"):
        try:
            unseal(credential.access_token)
            unseal(credential.refresh_token)
        except PostdeskError:
            found.append(credential.account)
    return found


@transaction.atomic
def rotate(actor: Actor) -> int:
    """Encrypts every token with the newest key, all or nothing. Returns how many accounts that was."""
    actor.require(Right.MANAGE)
    credentials = list(Credential.objects.select_for_update().order_by("pk"))
    for credential in credentials:
        try:
            credential.access_token = seal(unseal(credential.access_token))
            credential.refresh_token = seal(unseal(credential.refresh_token))
            credential.secret = seal(unseal(credential.secret))
        except PostdeskError as error:
            message = f"Nothing was changed. {credential.account}: {error.message}"
            raise PostdeskError(error.code, message) from None
        credential.save(update_fields=["access_token", "refresh_token", "secret"])
    chat_channels.reseal()
    for device in Authenticator.objects.select_for_update().order_by("pk"):
        try:
            device.sealed_key = seal(unseal(device.sealed_key))
        except PostdeskError:
            message = f"Nothing was changed. No key opens the two-step sign-in of {device.user}. Reset it."
            raise PostdeskError(Code.NOT_CONFIGURED, message) from None
        device.save(update_fields=["sealed_key"])
    audit.record(actor, "rotate_keys", parameters={"accounts": len(credentials)})
    return len(credentials)
