"""Lets an agent send a file's bytes in a request of their own, so that they stay out of its conversation."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from social.contract.actors import Actor, Profile, Right
from social.contract.errors import Code, PostdeskError
from social.contract.media import UPLOAD_PATH
from social.models import Account, Agent, UploadLink
from social.provider import sources
from social.workflow.core import audit
from social.workflow.core.actors import agent_actor
from social.workflow.core.addresses import public_url
from social.workflow.core.encryption import token_digest
from social.workflow.media import adding, direct, intake
from social.workflow.media.progress import Progress

LIFE = timedelta(minutes=15)
MAX_OPEN = 200  # for one agent: four pictures for each draft of the largest batch


@dataclass(frozen=True)
class Issued:
    url: str
    expires_at: datetime
    max_bytes: int


def issue(actor: Actor, account: Account | None, name: str, alt_text: str) -> Issued:
    with audit.recording_refusals(actor, "request_upload", account), transaction.atomic():
        actor.require(Right.WRITE, account.pk if account else None)
        alt_text, now = direct.checked_alt_text(alt_text), timezone.now()
        max_bytes = intake.most_bytes(adding.limits_for(actor, account))
        agent = Agent.objects.select_for_update(no_key=True).get(pk=actor.agent_id or 0)
        links = UploadLink.objects.filter(agent=agent)
        links.filter(expires_at__lte=now).delete()
        _refuse_too_many(sorted(links.values_list("expires_at", flat=True)), now)
        token = secrets.token_urlsafe(32)
        link = UploadLink.objects.create(
            token_hash=token_digest(token),
            agent=agent,
            account=account,
            name=name,
            alt_text=alt_text,
            expires_at=now + LIFE,
        )
        audit.record(actor, "request_upload", account, note=name)
    # In the query, which the proxy's access log leaves out.
    return Issued(public_url(f"{UPLOAD_PATH}?token={token}"), link.expires_at, max_bytes)


def find(token: str) -> UploadLink:
    live = UploadLink.objects.filter(token_hash=token_digest(token), expires_at__gt=timezone.now())
    link = live.select_related("agent", "account").first()
    if link is None:
        raise _gone()
    return link


def receive(token: str, chunks: Iterable[bytes], size: int | None) -> adding.Added:
    """The agent needs the right to add a file now, whatever it had before. Reading a byte spends the link."""
    link = find(token)
    actor = agent_actor(link.agent, Profile.WRITE)
    with audit.recording_refusals(actor, "add_media", link.account):
        actor.require(Right.WRITE, link.account_id)
        sources.check_size(size or 0, intake.most_bytes(adding.limits_for(actor, link.account)))
        if not UploadLink.objects.filter(pk=link.pk, expires_at__gt=timezone.now()).delete()[0]:
            raise _gone()
    source = intake.from_chunks(link.name, chunks, size)
    return adding.add(actor, link.account, source, link.alt_text, Progress())


def _refuse_too_many(expiries: list[datetime], now: datetime) -> None:
    if len(expiries) >= MAX_OPEN:
        raise PostdeskError(
            Code.RATE_LIMITED,
            f"You have {MAX_OPEN} upload URLs that are not used yet. Use one, or wait until it expires.",
            retryable=True,
            retry_after_ms=round((expiries[0] - now).total_seconds() * 1000),
        )


def _gone() -> PostdeskError:
    return PostdeskError(
        Code.NOT_FOUND,
        "This upload URL is used, expired or mistyped. If the file did arrive, list_media shows it. "
        "Otherwise get a new URL from request_upload.",
    )
