"""Staff's verbs on webhooks. The address and the secret are stored encrypted, and never shown again."""

import base64
import secrets
from collections.abc import Collection
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.events import EventType
from social.models import Account, Webhook, WebhookDelivery
from social.workflow.core import audit, chat_channels
from social.workflow.events import numbering, sending
from social.workflow.gateway import vault

MAX_WEBHOOKS = 10


@dataclass(frozen=True)
class Choices:
    """With no types or no accounts, it gets all of them."""

    name: str = ""
    types: Collection[str] = ()
    account_ids: Collection[int] = ()
    enabled: bool = True


def add(actor: Actor, url: str, choices: Choices) -> tuple[Webhook, str]:
    """Also returns the signing secret, this once."""
    actor.require(Right.MANAGE)
    webhook, secret = Webhook(), _new_secret()
    _choose(webhook, choices)
    _point(webhook, url)
    webhook.sealed_secret = vault.seal(secret)
    numbering.catch_up()  # or it would be sent what happened before it
    with transaction.atomic():
        others = list(Webhook.objects.all())
        if len(others) >= MAX_WEBHOOKS:
            raise invalid(f"There are {MAX_WEBHOOKS} webhooks already. Remove one first.")
        if twin := next((other for other in others if _has_address(other, url.strip())), None):
            raise invalid(f"The webhook {twin} has this address already. Open it to change it.")
        webhook.save()
        audit.record(actor, "add_webhook", webhook, note=_summary(webhook))
    return webhook, secret


def change(actor: Actor, webhook_id: int, url: str, choices: Choices) -> Webhook:
    """An empty `url` keeps the address."""
    webhook = find(actor, webhook_id)
    _choose(webhook, choices)
    fields = ["name", "types", "account_ids", "enabled"]
    if url.strip():
        _point(webhook, url)
        fields += ["host", "sealed_url"]
    numbering.catch_up()  # earlier events go by the earlier choices
    with transaction.atomic():
        Webhook.objects.filter(pk=webhook_id).update(**{name: getattr(webhook, name) for name in fields})
        if not webhook.enabled:
            sending.give_up(webhook)
        audit.record(actor, "change_webhook", webhook, note=_summary(webhook))
    return webhook


@transaction.atomic
def renew_secret(actor: Actor, webhook_id: int) -> str:
    webhook, secret = find(actor, webhook_id), _new_secret()
    Webhook.objects.filter(pk=webhook_id).update(sealed_secret=vault.seal(secret))
    audit.record(actor, "renew_webhook_secret", webhook, note=str(webhook))
    return secret


@transaction.atomic
def remove(actor: Actor, webhook_id: int) -> None:
    actor.require(Right.MANAGE)
    if webhook := Webhook.objects.select_for_update().filter(pk=webhook_id).first():
        audit.record(actor, "remove_webhook", webhook, note=str(webhook))
        webhook.delete()


def send_test(actor: Actor, webhook_id: int) -> WebhookDelivery:
    """Tried once, in the caller's process, so it needs no worker."""
    with transaction.atomic():
        webhook = find(actor, webhook_id)
        delivery = WebhookDelivery.objects.create(webhook=webhook, wake_at=None)
        audit.record(actor, "test_webhook", webhook, note=str(webhook))
    sending.attempt(delivery)
    return delivery


@transaction.atomic
def send_again(actor: Actor, webhook_id: int) -> int:
    """Queues the events that were given up on, and returns how many."""
    webhook = find(actor, webhook_id)
    if not webhook.enabled:
        raise invalid("This webhook is off. Turn it on first.")
    count = sending.undelivered(webhook).filter(wake_at=None).update(wake_at=timezone.now(), tries=0)
    audit.record(actor, "resend_webhook", webhook, note=f"{webhook}: {count:,} to send again")
    return count


def find(actor: Actor, webhook_id: int) -> Webhook:
    actor.require(Right.MANAGE)
    if webhook := Webhook.objects.filter(pk=webhook_id).first():
        return webhook
    raise PostdeskError(Code.NOT_FOUND, f"There is no webhook {webhook_id}. It may have been removed.")


def _choose(webhook: Webhook, choices: Choices) -> None:
    name = chat_channels.checked_name(choices.name)
    if set(choices.types) - set(EventType):
        raise invalid(f"Choose the types of event from {', '.join(EventType)}.")
    if set(choices.account_ids) - set(Account.objects.values_list("pk", flat=True)):
        raise invalid("One of those accounts does not exist. Choose again.")
    webhook.name, webhook.enabled = name, choices.enabled
    webhook.types = [str(each) for each in EventType if each in choices.types]
    webhook.account_ids = sorted(set(choices.account_ids))


def _point(webhook: Webhook, url: str) -> None:
    from social.provider import webhook as provider

    webhook.host = provider.checked_host(url.strip(), allow_private=settings.POSTDESK_ALLOW_PRIVATE_URLS)
    webhook.sealed_url = vault.seal(url.strip())


def _has_address(webhook: Webhook, url: str) -> bool:
    try:
        return vault.unseal(webhook.sealed_url) == url
    except PostdeskError:
        return False


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def _summary(webhook: Webhook) -> str:
    types = ", ".join(webhook.types) or "every type"
    accounts = ", ".join(f"account {pk}" for pk in webhook.account_ids) or "every account"
    return f"{webhook}, {'on' if webhook.enabled else 'off'}: {types}; {accounts}"
