"""Apart from the new fields, as PostgreSQL cannot alter a table and change its rows in one transaction."""

from typing import Any

from django.db import migrations, models

from social.contract.content import Content, Media, PartContent, Poll
from social.kernel.fingerprint import part_hash, texts_hash, words_hash
from social.models.search import fold

BATCH = 500


def hash_the_words(apps: Any, schema_editor: object) -> None:
    """Gives every draft and part the hash of its words, and widens each veto whose text is still known."""
    Draft, Part, Veto = (apps.get_model("social", name) for name in ("Draft", "Part", "Veto"))
    vetoes = set(Veto.objects.values_list("account_id", "repeat_hash"))
    rows = Draft.objects.order_by("pk").prefetch_related("parts__attachments")
    last = 0
    while drafts := list(rows.filter(pk__gt=last)[:BATCH]):
        last = drafts[-1].pk
        for draft in drafts:
            contents = []
            for part in draft.parts.all():
                media = tuple(Media(each.file_id, each.kind) for each in part.attachments.all())
                poll = Poll(tuple(part.poll_options)) if part.poll_minutes else None
                contents.append(PartContent(part.text, media, poll))
                part.words_hash = part_hash(contents[-1])
            content = Content(tuple(contents), draft.reply_to, draft.quote_of)
            draft.words_hash, draft.texts_hash = words_hash(content), texts_hash(content)
            if (draft.account_id, draft.repeat_hash) in vetoes:
                Veto.objects.get_or_create(account_id=draft.account_id, repeat_hash=draft.words_hash)
        Draft.objects.bulk_update(drafts, ["words_hash", "texts_hash"])
        Part.objects.bulk_update([part for draft in drafts for part in draft.parts.all()], ["words_hash"])
    Draft.objects.filter(state__in=["held", "failed"]).update(stopped_at=models.F("created_at"))
    on_its_way = Draft.objects.filter(state__in=["scheduled", "queued", "sending"])
    on_its_way.filter(attempts__outcome="given_up").update(resend_allowed=True)


def widen_video_limits(apps: Any, schema_editor: Any) -> None:
    """X has raised its limits. A number that staff set stays."""
    accounts = apps.get_model("social", "Account").objects.using(schema_editor.connection.alias)
    accounts.filter(max_video_megabytes=512).update(max_video_megabytes=4000)
    accounts.filter(max_video_seconds=140).update(max_video_seconds=None)


def fold_stored_text(apps: Any, schema_editor: Any) -> None:
    """Makes the parts and audit notes that are already stored searchable."""
    for name, source in (("Part", "text"), ("AuditLog", "note")):
        model, last = apps.get_model("social", name), 0
        rows = model.objects.exclude(**{source: ""}).order_by("pk").values_list("pk", source)
        update = f"UPDATE {model._meta.db_table} SET folded_{source} = %s WHERE id = %s"
        while batch := list(rows.filter(pk__gt=last)[:BATCH]):
            with schema_editor.connection.cursor() as cursor:
                cursor.executemany(update, [(fold(text), pk) for pk, text in batch])
            last = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [("social", "0002_new_fields")]

    operations = [
        migrations.RunPython(hash_the_words),
        migrations.RunPython(widen_video_limits),
        migrations.RunPython(fold_stored_text),
    ]
