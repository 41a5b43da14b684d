"""The card of a link, for a network that leaves it to the sender. No failure here fails a post."""

import logging

from django.conf import settings

from social.contract.actors import Actor
from social.contract.content import Card
from social.contract.errors import PostdeskError
from social.contract.media import MB
from social.kernel.visible import visible
from social.models import Account
from social.workflow.core import audit, turns
from social.workflow.media import fitting, intake

log = logging.getLogger(__name__)

_SECONDS = 5  # for the page, and again for its picture
_MAX_TITLE, _MAX_DESCRIPTION = 300, 1000
_MAX_PICTURE_BYTES = 10 * MB


def fetch(actor: Actor, account: Account, url: str) -> Card | None:
    from social.provider import cards

    turns.step_aside()
    try:
        preview = cards.fetch(url, allow_private=settings.POSTDESK_ALLOW_PRIVATE_URLS, seconds=_SECONDS)
    except PostdeskError as error:
        log.info("A link gets no card. %s", error.message)
        return None
    if preview is None:
        return None
    image = preview.image_url and _picture(actor, account, preview.image_url)
    return Card(url, _line(preview.title, _MAX_TITLE), _line(preview.description, _MAX_DESCRIPTION), image)


def _picture(actor: Actor, account: Account, url: str) -> str:
    from social.provider import download

    try:
        with intake.scratch_folder() as folder:
            path = download.from_url(
                url,
                folder,
                max_bytes=_MAX_PICTURE_BYTES,
                allow_private=settings.POSTDESK_ALLOW_PRIVATE_URLS,
                deadline_seconds=_SECONDS,
            )
            return fitting.card_picture(actor, account, path, folder).sha256
    except PostdeskError as error:
        log.info("A link's card gets no picture. %s", error.message)
        return ""


def _line(text: str, limit: int) -> str:
    text = audit.storable(visible(text[: 2 * limit])).strip()
    return text if len(text) <= limit else text[: limit - 1] + "…"
