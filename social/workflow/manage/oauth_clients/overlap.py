"""Parallel calls each refresh when their token expires. For a moment, that must not look like theft.

The toolkit's own grace period needs tokens stored in clear, and ends the old access token at once.
"""

import base64
import hashlib
import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.db.models import QuerySet
from django.utils import timezone

from social.models import Connection, RecentRefresh
from social.workflow.core.encryption import token_digest

WINDOW = timedelta(seconds=30)


def remember(
    connection: Connection, request: Mapping[str, str], answer: Any, replaced: tuple[str, datetime]
) -> None:
    """`replaced` is the hash and the expiry of the access token that the refresh ended."""
    now = timezone.now()
    connection.recent_refreshes.filter(at__lte=now - WINDOW).delete()
    connection.recent_refreshes.create(
        at=now,
        request_hash=token_digest(_text(request)),
        sealed_answer=_cipher(request).encrypt(json.dumps(answer).encode()).decode(),
        replaced_hash=replaced[0],
        replaced_expires_at=replaced[1],
    )


def answer_to(connection: Connection, request: Mapping[str, str]) -> dict[str, Any] | None:
    """If the same request has just been answered: the newest tokens, so that none that is spent is kept."""
    sealed = dict(_recent().filter(connection=connection).values_list("request_hash", "sealed_answer"))
    answer = None
    while found := sealed.get(token_digest(_text(request))):
        answer = json.loads(_cipher(request).decrypt(found))
        request = {**request, "refresh_token": answer["refresh_token"]}
    return answer


def replacing(token_hash: str) -> QuerySet[RecentRefresh]:
    """The refresh that has just replaced an access token which would still be good."""
    return _recent().filter(replaced_hash=token_hash, replaced_expires_at__gt=timezone.now())


def _recent() -> QuerySet[RecentRefresh]:
    return RecentRefresh.objects.filter(at__gt=timezone.now() - WINDOW)


def _text(request: Mapping[str, str]) -> str:
    return json.dumps(sorted(request.items()))


def _cipher(request: Mapping[str, str]) -> Fernet:
    """The key comes from the request, so the database alone gives no token away."""
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"key {_text(request)}".encode()).digest()))
