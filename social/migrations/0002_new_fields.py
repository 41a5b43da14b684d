from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import social.models.search


class Migration(migrations.Migration):
    dependencies = [
        ("social", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AlertChannel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("service", models.CharField(max_length=20)),
                ("sealed_address", models.TextField(editable=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Authenticator",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(help_text="The human-readable name of this device.", max_length=64),
                ),
                ("confirmed", models.BooleanField(default=True, help_text="Is this device ready for use?")),
                (
                    "throttling_failure_timestamp",
                    models.DateTimeField(
                        blank=True,
                        default=None,
                        help_text="A timestamp of the last failed verification attempt. Null if last attempt succeeded.",
                        null=True,
                    ),
                ),
                (
                    "throttling_failure_count",
                    models.PositiveIntegerField(default=0, help_text="Number of successive failed attempts."),
                ),
                ("sealed_key", models.TextField()),
                ("last_step", models.BigIntegerField()),
                ("recovery_hashes", models.JSONField(default=list)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Autosave",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token", models.CharField(max_length=64)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("fields", models.TextField(blank=True)),
                ("excerpt", models.CharField(blank=True, max_length=200)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="AutosavedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="BilledItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("key", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="ColumnMapping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("signature", models.CharField(max_length=64, unique=True)),
                ("columns", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="FoundPost",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("post_id", models.CharField(max_length=20)),
                ("reply_to", models.CharField(blank=True, max_length=20)),
                ("likeness", models.CharField(max_length=71)),
                ("found_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="MediaSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("sha256", models.CharField(max_length=64, verbose_name="SHA-256")),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SavedForm",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("request_hash", models.CharField(max_length=64)),
                ("based_on", models.CharField(max_length=64)),
                ("when_was", models.CharField(blank=True, max_length=32)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SideBreaker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("failures", models.JSONField(default=list)),
                ("open_until", models.DateTimeField(null=True)),
                ("trial_until", models.DateTimeField(null=True)),
                ("kind", models.CharField(max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="TwoStepRequirement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveConstraint(
            model_name="mediaupload",
            name="one_upload_at_a_time",
        ),
        migrations.AddField(
            model_name="account",
            name="clock_offset",
            field=models.IntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="account",
            name="clock_offset_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="account",
            name="credits",
            field=models.DecimalField(
                decimal_places=4,
                default=Decimal("0"),
                max_digits=12,
                validators=[django.core.validators.MinValueValidator(0)],
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="credits_read_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="account",
            name="newer_names",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="account",
            name="probe_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="account",
            name="send_once_more",
            field=models.BooleanField(
                default=False,
                help_text="Your standing “Send again”: an unconfirmed post is sent once more if every look at the timeline was complete and found nothing. This leans on X's refusal of duplicates, which X does not promise, so a post could appear twice.",
                verbose_name="send a lost post once more",
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="staff_only",
            field=models.BooleanField(
                default=False,
                help_text="Otherwise an agent with the admin profile may approve what others wrote.",
                verbose_name="only staff may approve",
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="unanswered_posts",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="account",
            name="upgrading_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="gather_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="sent_to",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="attempt",
            name="inconclusive",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="media_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="attempt",
            name="words_hash",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="auditlog",
            name="folded_note",
            field=social.models.search.FoldedField("note"),
        ),
        migrations.AddField(
            model_name="draft",
            name="catch_up_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="draft",
            name="import_zone",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="draft",
            name="past_time",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="draft",
            name="resend_allowed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="draft",
            name="staged_key",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="draft",
            name="stopped_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="draft",
            name="tag_lines",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="draft",
            name="texts_hash",
            field=models.CharField(db_index=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="draft",
            name="words_hash",
            field=models.CharField(db_index=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="mediafile",
            name="picked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="mediafile",
            name="times_added",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="mediaupload",
            name="segments_sent",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="mediaupload",
            name="sensitive",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="mediaupload",
            name="sent_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="part",
            name="folded_text",
            field=social.models.search.FoldedField("text"),
        ),
        migrations.AddField(
            model_name="part",
            name="words_hash",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.AddField(
            model_name="restorecheck",
            name="certain",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="result",
            name="edited_id",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="result",
            name="link_clicks",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="result",
            name="profile_clicks",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="seenpost",
            name="conversation_id",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AlterField(
            model_name="account",
            name="max_video_megabytes",
            field=models.PositiveIntegerField(default=4000),
        ),
        migrations.AlterField(
            model_name="account",
            name="max_video_seconds",
            field=models.PositiveIntegerField(
                blank=True, help_text="Left empty, it is 20 minutes, or 125 with X Premium.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="draft",
            name="hold_cause",
            field=models.CharField(
                blank=True,
                choices=[
                    ("late", "Late"),
                    ("paused", "Paused"),
                    ("budget", "Budget"),
                    ("unreachable", "Unreachable"),
                    ("deleted", "Deleted"),
                    ("flagged", "Flagged"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="draft",
            name="quote_of",
            field=models.CharField(blank=True, max_length=500),
        ),
        migrations.AlterField(
            model_name="draft",
            name="reply_to",
            field=models.CharField(blank=True, max_length=500),
        ),
        migrations.AlterField(
            model_name="mediaupload",
            name="file",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="uploads",
                to="social.mediafile",
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["account", "outcome"], name="attempt_by_outcome"),
        ),
        migrations.AddIndex(
            model_name="draft",
            index=models.Index(fields=["reply_to"], name="draft_by_reply_target"),
        ),
        migrations.AddConstraint(
            model_name="mediaupload",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["pending", "uploading"])),
                fields=("account", "file", "alt_hash", "sensitive"),
                name="one_upload_at_a_time",
            ),
        ),
        migrations.AddField(
            model_name="authenticator",
            name="user",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="authenticator",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="autosave",
            name="draft",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="social.draft"
            ),
        ),
        migrations.AddField(
            model_name="autosave",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="autosavedfile",
            name="autosave",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="files", to="social.autosave"
            ),
        ),
        migrations.AddField(
            model_name="autosavedfile",
            name="file",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="social.mediafile"
            ),
        ),
        migrations.AddField(
            model_name="billeditem",
            name="account",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="social.account",
            ),
        ),
        migrations.AddField(
            model_name="foundpost",
            name="account",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="social.account",
            ),
        ),
        migrations.AddField(
            model_name="mediasource",
            name="file",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sources", to="social.mediafile"
            ),
        ),
        migrations.AddField(
            model_name="savedform",
            name="draft",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="social.draft"
            ),
        ),
        migrations.AddField(
            model_name="sidebreaker",
            name="account",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="social.account",
            ),
        ),
        migrations.AddConstraint(
            model_name="autosave",
            constraint=models.UniqueConstraint(fields=("user", "token"), name="one_autosave_a_page"),
        ),
        migrations.AddConstraint(
            model_name="billeditem",
            constraint=models.UniqueConstraint(fields=("account", "day", "key"), name="one_charge_a_day"),
        ),
        migrations.AddConstraint(
            model_name="foundpost",
            constraint=models.UniqueConstraint(fields=("account", "post_id"), name="one_row_a_found_post"),
        ),
        migrations.AddConstraint(
            model_name="mediasource",
            constraint=models.UniqueConstraint(fields=("sha256", "file", "name"), name="one_row_a_source"),
        ),
        migrations.AddConstraint(
            model_name="sidebreaker",
            constraint=models.UniqueConstraint(fields=("account", "kind"), name="one_breaker_a_kind"),
        ),
    ]
