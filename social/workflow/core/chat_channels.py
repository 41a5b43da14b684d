"""The chat channels that alerts go to: those in POSTDESK_ALERT_URLS, and those added in the admin."""

from dataclasses import dataclass, field

from django.conf import settings
from django.db import transaction
from django.utils.crypto import salted_hmac

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError, invalid
from social.models import AlertChannel
from social.provider import chat
from social.workflow.core import audit
from social.workflow.core.encryption import cipher

MAX_STORED = 10
MAX_NAME = 60


@dataclass(frozen=True)
class ChatChannel:
    key: str  # what an alert remembers it by
    name: str
    row: AlertChannel | None = None
    from_setting: str = field(default="", repr=False)

    def address(self) -> str:
        return _unseal(self.row) if self.row else self.from_setting

    def check(self) -> None:
        """Makes no connection."""
        chat.check(self.address())

    def send(self, text: str, link: str) -> None:
        if self.row:  # its host may have moved since it was added
            _check_typed(self.address())
        chat.send(self.address(), text, link)


def configured() -> list[ChatChannel]:
    from_setting = [
        ChatChannel(
            salted_hmac("alert channel", address, algorithm="sha256").hexdigest()[:16],
            f"{chat.service_of(address) or 'Unknown service'} (address {number} of POSTDESK_ALERT_URLS)",
            from_setting=address,
        )
        for number, address in enumerate(settings.POSTDESK_ALERT_URLS, 1)
    ]
    stored = [ChatChannel(f"row:{row.pk}", str(row), row) for row in AlertChannel.objects.order_by("pk")]
    return from_setting + stored


def checked_name(typed: str) -> str:
    """Of a channel or a webhook, whose address is a secret."""
    name = " ".join(audit.storable(typed).split())
    if len(name) > MAX_NAME or "://" in name:
        raise invalid(f"The name is shown to others. Keep it to {MAX_NAME} characters, with no address.")
    return name


def add(actor: Actor, name: str, address: str) -> AlertChannel:
    actor.require(Right.MANAGE)
    name, address = checked_name(name), address.strip()
    _check_typed(address)
    with transaction.atomic():
        if AlertChannel.objects.count() >= MAX_STORED:
            raise invalid(f"There are {MAX_STORED} channels already. Remove one first.")
        row = AlertChannel.objects.create(
            name=name, service=chat.service_of(address), sealed_address=_seal(address)
        )
        audit.record(actor, "add_alert_channel", row, note=str(row))
    return row


@transaction.atomic
def remove(actor: Actor, channel_id: int) -> None:
    actor.require(Right.MANAGE)
    if row := AlertChannel.objects.filter(pk=channel_id).first():
        audit.record(actor, "remove_alert_channel", row, note=str(row))
        row.delete()


def reseal() -> None:
    """Encrypts every stored address with the newest key, in the caller's transaction."""
    for row in AlertChannel.objects.select_for_update().order_by("pk"):
        try:
            row.sealed_address = _seal(_unseal(row))
        except PostdeskError as error:
            raise PostdeskError(error.code, f"Nothing was changed. {row}: {error.message}") from None
        row.save(update_fields=["sealed_address"])


def _check_typed(address: str) -> None:
    if settings.POSTDESK_ALLOW_PRIVATE_URLS:
        chat.check(address)
    else:
        chat.require_public(address)


def _seal(address: str) -> str:
    return cipher().encrypt(address.encode()).decode()


def _unseal(row: AlertChannel) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return cipher().decrypt(row.sealed_address).decode()
    except InvalidToken:
        raise PostdeskError(
            Code.NOT_CONFIGURED,
            "Its address cannot be decrypted. Put the key that encrypted it back in "
            "POSTDESK_ENCRYPTION_KEYS, or remove the channel and add it again.",
        ) from None
