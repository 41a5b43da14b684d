"""Private copies of what people are typing in the composer. Nothing here changes a draft or is on record.

Each open page writes a copy of its own, so two tabs never overwrite each other.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.errors import invalid
from social.models import Autosave, AutosavedFile, Draft, MediaFile
from social.workflow.core import audit

KEEP = timedelta(days=30)
MAX_COPIES = 50  # for each user
MAX_SIZE = 1_000_000  # characters, well above the largest draft with all its alt texts
_MAX_DROPPED = 500
_TOKEN = re.compile(r"[A-Za-z0-9_-]{1,64}")

Typed = dict[str, list[str]]


class Version(NamedTuple):
    """One page, after so many changes."""

    token: str = ""
    revision: int = 0


def copies_of(actor: Actor) -> QuerySet[Autosave]:
    """Newest first."""
    return _rows(actor).exclude(fields="").defer("fields").order_by("-updated_at")


def find(actor: Actor, token: str) -> Autosave | None:
    """It may have been dropped."""
    return _rows(actor).filter(token=token).first() if _TOKEN.fullmatch(token) else None


def typed_in(copy: Autosave) -> Typed:
    typed: Typed = json.loads(copy.fields)
    return typed


def keep(
    actor: Actor, version: Version, typed: Typed, content: Content, draft: Draft | None, *, replaces: Version
) -> bool:
    """Whether the page now has a copy. `replaces` is the one that the page was restored from."""
    fields = json.dumps(typed, ensure_ascii=False)
    if len(fields) > MAX_SIZE:
        raise invalid(f"Autosave holds up to {MAX_SIZE:,} characters. Shorten the text.")
    if not _TOKEN.fullmatch(version.token):
        raise invalid("This page cannot be autosaved. Save the draft, and open it again.")
    with _locked(actor):
        copy = find(actor, version.token)
        if copy and copy.revision >= version.revision:
            return bool(copy.fields)
        drop(actor, replaces)
        if copies_of(actor).exclude(token=version.token).count() >= MAX_COPIES:
            raise invalid(f"You have {MAX_COPIES} autosaved copies. Discard some under “New post”.")
        words = next((part.text for part in content.parts if part.text.strip()), "")
        copy = _write(actor, version, draft, fields, audit.storable(words.strip()[:200]))
        named = MediaFile.objects.filter(
            pk__in={item.sha256 for part in content.parts for item in part.media}
        )
        # Locked, so that none is cleared away before the copy holds it.
        files = named.select_for_update(no_key=True).order_by("pk")
        AutosavedFile.objects.bulk_create(AutosavedFile(autosave=copy, file=file) for file in files)
        return True


def drop(actor: Actor, version: Version, saved_as: Draft | None = None) -> None:
    """Whatever was typed on that page after this version stays, or is kept when it arrives."""
    if not _TOKEN.fullmatch(version.token):
        return
    with _locked(actor):
        copy = find(actor, version.token)
        if copy is None or copy.revision <= version.revision:
            _write(actor, version, saved_as)
            dropped = _rows(actor).filter(fields="").order_by("-updated_at").values_list("pk", flat=True)
            _rows(actor).filter(pk__in=list(dropped[_MAX_DROPPED:])).delete()


def discard(actor: Actor, token: str) -> None:
    if copy := find(actor, token):
        drop(actor, Version(token, copy.revision))


def remove_old() -> None:
    Autosave.objects.filter(updated_at__lt=timezone.now() - KEEP).defer("fields").delete()


def _rows(actor: Actor) -> QuerySet[Autosave]:
    return Autosave.objects.filter(user=actor.id) if actor.is_staff else Autosave.objects.none()


@contextmanager
def _locked(actor: Actor) -> Iterator[None]:
    actor.require(Right.WRITE)
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=actor.id or 0)
        yield


def _write(
    actor: Actor, version: Version, draft: Draft | None, fields: str = "", excerpt: str = ""
) -> Autosave:
    values = {"revision": version.revision, "draft": draft, "fields": fields, "excerpt": excerpt}
    copy, _ = Autosave.objects.update_or_create(
        user_id=actor.id or 0, token=version.token, defaults=values | {"updated_at": timezone.now()}
    )
    copy.files.all().delete()
    return copy
