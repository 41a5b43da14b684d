"""How the database holds a secret: encrypted, or only as its hash."""

import hashlib
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet


def cipher() -> "MultiFernet":
    """Encrypts with the first of POSTDESK_ENCRYPTION_KEYS, and decrypts with any."""
    from cryptography.fernet import Fernet, MultiFernet

    return MultiFernet([Fernet(key) for key in settings.POSTDESK_ENCRYPTION_KEYS])


def token_digest(token: str) -> str:
    """A fast hash is enough for a long random token. django-oauth-toolkit stores its own the same way."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
