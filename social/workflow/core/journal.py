"""A file a UTC day that mirrors the audit log. It never holds a post's text."""

import json
import logging
import os
from datetime import UTC
from typing import Any

from django.conf import settings

from social.models import AuditLog

log = logging.getLogger(__name__)


def write(entry: AuditLog, tweet_url: str | None = None) -> None:
    """A journal that cannot be written is logged, and stops nothing."""
    at = entry.at.astimezone(UTC)
    line: dict[str, Any] = {
        "timestamp": at.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "action": entry.action,
        "verb": entry.verb,
        "actor": entry.actor,
        "object": f"{entry.object_type}:{entry.object_id}" if entry.object_type else None,
        "parameters": entry.parameters,
        "result": {
            "status": entry.status,
            "tweet_id": entry.tweet_id or None,
            "tweet_url": tweet_url,
            "error_code": entry.error_code or None,
        },
        "approval_status": entry.approval_status,
        "duration_ms": entry.duration_ms,
        "cost_usd": float(entry.cost),
    }
    folder = settings.POSTDESK_JOURNAL_DIR
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # One append of one line, so that processes never interleave.
        file = os.open(folder / f"{at:%Y-%m-%d}.json", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(file, f"{json.dumps(line)}\n".encode())
        finally:
            os.close(file)
    except OSError as error:
        log.error("The journal in %s cannot be written (%s). Check POSTDESK_JOURNAL_DIR.", folder, error)
