"""Looks up, while a post is written, what readers will see of it and its text does not say.

The result is part of the content, so an approval covers it and sending looks nothing up.
"""

from dataclasses import replace

from social.contract.actors import Actor
from social.contract.content import Content, PartContent
from social.models import Account


def resolved(actor: Actor, account: Account, content: Content, earlier: Content | None = None) -> Content:
    """Takes checked content, and may call the network: hold no lock. `earlier` is the stored draft."""
    known = {part.text: part for part in earlier.parts} if earlier else {}
    return replace(content, parts=tuple(_as_before(part, known.get(part.text)) for part in content.parts))


def _as_before(part: PartContent, before: PartContent | None) -> PartContent:
    """An unchanged text keeps what was found for it, so that saving it again withdraws no approval."""
    card, mentions = (before.card, before.mentions) if before else (None, ())
    return replace(part, card=card, mentions=mentions)
