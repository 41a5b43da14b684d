"""From the composer's form to its autosaved copy, and back."""

from dataclasses import replace

from django.http import QueryDict

from social.admin.composer.context import Composer
from social.admin.composer.form import Fields
from social.contract.actors import Actor
from social.contract.content import Content, PartContent
from social.models import Autosave, Draft
from social.workflow.drafts import autosaves, writing


def keep(composer: Composer) -> bool:
    """Whether there is a copy now. A page with nothing new on it has none."""
    fields, draft = composer.fields, composer.draft
    news = any(member.work().has_news_for(member.draft) for member in composer.members())
    if not (news or composer.unticked() or fields.long_text.strip()):
        drop(composer)
        return False
    typed = fields.typed() | {"account": [str(composer.account.pk)]}
    parts = [part.content() for each in fields.part_lists().values() for part in each]
    words = Content((*parts, PartContent(fields.long_text)))
    return autosaves.keep(composer.actor, fields.version, typed, words, draft, replaces=fields.restored)


def drop(composer: Composer, saved_as: Draft | None = None) -> None:
    for version in (composer.fields.version, composer.fields.restored):
        autosaves.drop(composer.actor, version, saved_as)


def restore(copy: Autosave) -> tuple[Fields, str]:
    """The fields of a new page that carries on from the copy, and the id of its account."""
    data = QueryDict(mutable=True)
    for name, values in autosaves.typed_in(copy).items():
        data.setlist(name, values)
    origin = autosaves.Version(copy.token, copy.revision)
    return replace(Fields.of_post(data), token=Fields().token, restored=origin), data.get("account", "")


def latest_of(actor: Actor, draft: Draft) -> Autosave | None:
    """Unless the draft has moved on since. Then the copy is only offered."""
    copy = autosaves.copies_of(actor).filter(draft=draft).first() if writing.is_editable(draft) else None
    return copy if copy and autosaves.typed_in(copy)["based_on"] == [draft.content_hash] else None


def others(composer: Composer) -> list[Autosave]:
    """What the page offers to restore. “New post” offers them all."""
    fields, found = composer.fields, autosaves.copies_of(composer.actor)
    found = found.filter(draft__in=composer.stored.values()) if composer.draft else found
    return [copy for copy in found if copy.token not in (fields.token, fields.restored.token)]
