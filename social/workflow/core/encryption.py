"""The cipher for every secret that the database holds."""

from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet


def cipher() -> "MultiFernet":
    """Encrypts with the first of POSTDESK_ENCRYPTION_KEYS, and decrypts with any."""
    from cryptography.fernet import Fernet, MultiFernet

    return MultiFernet([Fernet(key) for key in settings.POSTDESK_ENCRYPTION_KEYS])
