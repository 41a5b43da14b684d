from collections.abc import Iterable

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from social.contract.actors import ActorKind, ids_among
from social.contract.content import MAX_TARGET, Card, Content, Media, MediaKind, Mention, PartContent, Poll
from social.contract.feeds import WRITER
from social.contract.follow_ups import terms_of
from social.contract.ids import MAX_ID
from social.contract.states import State
from social.contract.vetoes import VetoCause
from social.models.accounts import Account
from social.models.fields import choices, money
from social.models.governance import Agent
from social.models.media import MediaFile
from social.models.search import FoldedField


class Submission(models.Model):
    """What a draft and any other change share: an author, a review and a claim."""

    author = models.CharField(max_length=160)
    author_user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    author_agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    # The keys of all actors who wrote or changed it. The last one to change its content comes last.
    editors = models.JSONField(default=list)
    # Why it is in its state, and what to do next.
    reason = models.TextField(blank=True)
    error_code = models.CharField(max_length=32, blank=True)

    approved_hash = models.CharField(max_length=64, blank=True)
    approved_by = models.CharField(max_length=160, blank=True)
    reviewed = models.BooleanField(default=False)  # approved by a reviewer, not by policy

    # The caller is waiting for the outcome, so it is never kept for later.
    immediate = models.BooleanField(default=False)
    tries = models.PositiveSmallIntegerField(default=0)
    # When the sweep next looks at it: its due time, the end of a lease, or the next look at the timeline.
    wake_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def payer_id(self) -> int | None:
        """The agent whose budget it counts against."""
        return next(reversed(ids_among(self.editors, ActorKind.AGENT)), self.author_agent_id)


class ShownDrafts(models.Manager["Draft"]):
    def get_queryset(self) -> models.QuerySet["Draft"]:
        return super().get_queryset().exclude(state=Draft.STAGED)


class Draft(Submission):
    """A post or a thread."""

    # In place of a state, until its import is complete. Its `claim_token` names that import.
    STAGED = "staged"

    class HoldCause(models.TextChoices):
        LATE = "late"
        PAUSED = "paused"
        BUDGET = "budget"
        UNREACHABLE = "unreachable"
        DELETED = "deleted"  # the post that it follows
        FLAGGED = "flagged"
        REFUSED = "refused"  # by the preflight, when its series made it

    account = models.ForeignKey(Account, models.PROTECT, related_name="drafts")
    state = models.CharField(max_length=12, choices=choices(State), default=State.DRAFT.value)
    # Shared by the drafts that were written once for several accounts.
    group = models.CharField(max_length=32, blank=True, default="")
    # It is pending only because its own sending was delayed, so the rest of its group goes on.
    waits_alone = models.BooleanField(default=False)

    reply_to = models.CharField(max_length=MAX_TARGET, blank=True)
    quote_of = models.CharField(max_length=MAX_TARGET, blank=True)
    sensitive = models.BooleanField(default=False)
    reply_settings = models.CharField(max_length=16, blank=True)
    made_with_ai = models.BooleanField(default=False)
    paid_partnership = models.BooleanField(default=False)
    content_warning = models.TextField(blank=True)
    visibility = models.CharField(max_length=16, blank=True)
    language = models.CharField(max_length=16, blank=True)
    after_draft = models.ForeignKey("self", models.PROTECT, null=True, related_name="follow_ups")
    delay_minutes = models.PositiveIntegerField(default=0)
    min_likes = models.PositiveIntegerField(default=0)
    repost_after_minutes = models.PositiveIntegerField(default=0)
    content_hash = models.CharField(max_length=64)
    repeat_hash = models.CharField(max_length=64, db_index=True)
    words_hash = models.CharField(max_length=64, db_index=True, default="")
    texts_hash = models.CharField(max_length=64, db_index=True, default="")
    repeat_allowed = models.BooleanField(default=False)
    resend_allowed = models.BooleanField(default=False)  # although a part may be live
    stopped_at = models.DateTimeField(null=True)  # when it was held or failed, until it is scheduled again

    # The content as last approved, so that a reviewer can see what has changed since.
    approved_content = models.JSONField(null=True)
    review_note = models.TextField(blank=True)
    turned_down = models.BooleanField(default=False)  # a reviewer once rejected or cancelled it
    # Why else it waits whatever it says: review or changes were asked for.
    veto = models.CharField(max_length=16, blank=True, default="", choices=choices(VetoCause))
    changes_requested = models.BooleanField(default=False)  # and it has not been submitted since
    returned_content = models.JSONField(null=True)  # as it was when they were, until it is approved
    submitted_content = models.JSONField(null=True)  # as its agent left it, once a reviewer has edited it

    scheduled_for = models.DateTimeField(null=True)
    past_time = models.DateTimeField(null=True)  # equals `scheduled_for` if that was past when it was typed
    in_slot = models.BooleanField(default=False)
    not_before = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True)  # the later of the two
    catch_up_at = models.DateTimeField(null=True)  # equals `due_at` while it takes its turn as overdue
    prepare_at = models.DateTimeField(null=True)  # when to upload its media
    published_at = models.DateTimeField(null=True)
    begun = models.BooleanField(default=False)  # a part has an id on X

    awaits_parent = models.BooleanField(default=False)  # `after_draft` is not published, so it is never due
    parent_hash = models.CharField(max_length=64, blank=True, default="")  # as any approval of it had it
    likes_seen = models.PositiveIntegerField(null=True)  # on its parent, when it was due
    has_follow_ups = models.BooleanField(default=False)  # or once had: it spares other drafts a query

    claim_token = models.CharField(max_length=32, blank=True)
    # Of the budget and the daily limit, for the parts yet to be sent, until it ends or waits for a person.
    reserved = money()
    reserved_posts = models.PositiveSmallIntegerField(default=0)
    hold_cause = models.CharField(max_length=12, blank=True, choices=HoldCause.choices)
    looks = models.PositiveSmallIntegerField(default=0)  # at the timeline, while unconfirmed

    idempotency_key = models.CharField(max_length=200, blank=True)
    idempotency_hash = models.CharField(max_length=64, blank=True)
    import_key = models.CharField(max_length=64, blank=True)
    staged_key = models.CharField(max_length=64, blank=True)  # becomes the import key when it is shown
    import_zone = models.CharField(max_length=64, blank=True)  # the account's zone at the import
    # Each tag between two line breaks, which both databases can search. They are no part of the content.
    tag_lines = models.TextField(blank=True)

    series = models.ForeignKey("Series", models.PROTECT, null=True, db_index=False, related_name="drafts")
    series_day = models.DateField(null=True)  # the date that it stands for, unless it has given that up
    series_token = models.CharField(max_length=100, blank=True, default="")  # its `review_token` as made

    objects = ShownDrafts()
    with_staged = models.Manager["Draft"]()

    class Meta:
        permissions = [("approve_draft", "Can approve, reject and change anyone's drafts and requests")]
        indexes = [
            models.Index(fields=["wake_at"], condition=Q(wake_at__isnull=False), name="draft_to_wake"),
            models.Index(
                fields=["prepare_at"], condition=Q(prepare_at__isnull=False), name="draft_to_prepare"
            ),
            models.Index(fields=["account", "state", "due_at"], name="draft_lane"),
            models.Index(fields=["state", "due_at"], name="draft_by_state"),
            models.Index(fields=["account"], condition=Q(reserved_posts__gt=0), name="draft_reserving"),
            models.Index(fields=["scheduled_for"], name="draft_by_time"),
            models.Index(fields=["published_at"], name="draft_by_publication"),
            # Without the account, SQLite looks for a mention's answer among all of an account's drafts.
            models.Index(fields=["reply_to", "account"], name="draft_by_reply_and_account"),
            models.Index(fields=["state"], condition=Q(begun=True), name="draft_begun"),
            # Not of the tags themselves, which can be too long for an index on PostgreSQL.
            models.Index(fields=["id"], condition=Q(tag_lines__gt=""), name="draft_with_tags"),
            models.Index(fields=["series"], condition=Q(series__isnull=False), name="draft_by_series"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["account"], condition=Q(state="sending"), name="one_send_in_flight"
            ),
            models.UniqueConstraint(
                fields=["account", "author_agent", "idempotency_key"],
                condition=Q(idempotency_key__gt=""),
                name="one_draft_a_key",
            ),
            models.UniqueConstraint(
                fields=["account", "import_key"], condition=Q(import_key__gt=""), name="one_draft_a_row"
            ),
            models.UniqueConstraint(
                fields=["series", "series_day"],
                condition=Q(series_day__isnull=False),
                name="one_draft_a_date",
            ),
            models.UniqueConstraint(
                fields=["group", "account"], condition=Q(group__gt=""), name="one_member_an_account"
            ),
        ]

    def __str__(self) -> str:
        return f"Draft {self.pk}"

    @property
    def is_from_feed(self) -> bool:
        return self.author.startswith(f"{ActorKind.SYSTEM}:{WRITER} ")

    @property
    def has_series_words(self) -> bool:
        """Whether it is an occurrence that still says what its series made it say."""
        return self.series_day is not None and self.series_token.startswith(self.content_hash)

    @property
    def tags(self) -> list[str]:
        return self.tag_lines.split("\n")[1:-1]

    @staticmethod
    def lines_of(tags: Iterable[str]) -> str:
        lines = "\n".join(tags)
        return lines and f"\n{lines}\n"

    def content(self, parts: Iterable[PartContent] | None = None) -> Content:
        """Without `parts`, prefetch `parts__attachments` first, or this costs a query a part."""
        return Content(
            tuple(parts or (part.content(part.attachments.all()) for part in self.parts.all())),
            reply_to=self.reply_to,
            quote_of=self.quote_of,
            sensitive=self.sensitive,
            reply_settings=self.reply_settings,
            made_with_ai=self.made_with_ai,
            paid_partnership=self.paid_partnership,
            content_warning=self.content_warning,
            visibility=self.visibility,
            language=self.language,
            **terms_of(self),
        )

    def reply_target(self) -> str:
        """The post that its first part replies to. A follow-up has none until its parent is published."""
        if not self.after_draft_id:
            return self.reply_to
        return Part.objects.filter(draft=self.after_draft_id).values_list("tweet_id", flat=True).last() or ""


class Veto(models.Model):
    """Content that waits for a reviewer in any draft. It outlives any edit of its own."""

    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="+")
    repeat_hash = models.CharField(max_length=64)  # a draft's `words_hash`, or from 0.1.0 its `repeat_hash`
    # For the other causes, the hash is a draft's `texts_hash`, or that of one post's words.
    cause = models.CharField(max_length=16, choices=choices(VetoCause), default=VetoCause.TURNED_DOWN.value)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "repeat_hash"], name="one_row_a_veto")]


class Part(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, db_index=False, related_name="parts")
    index = models.PositiveSmallIntegerField()
    text = models.TextField(blank=True)
    folded_text = FoldedField("text")
    poll_options = models.JSONField(default=list)
    poll_minutes = models.PositiveIntegerField(null=True)
    card = models.JSONField(null=True)  # its url, title and description
    card_image = models.ForeignKey(MediaFile, models.PROTECT, null=True, related_name="cards")
    mentions = models.JSONField(default=list)  # pairs of handle and user id
    words_hash = models.CharField(max_length=64, default="")
    tweet_id = models.CharField(max_length=MAX_ID, blank=True, db_index=True)
    published_at = models.DateTimeField(null=True, db_index=True)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["index"]
        constraints = [models.UniqueConstraint(fields=["draft", "index"], name="one_part_an_index")]

    def __str__(self) -> str:
        return f"Part {self.index + 1} of draft {self.draft_id}"

    def content(self, attachments: Iterable["Attachment"]) -> PartContent:
        poll = Poll(tuple(self.poll_options), self.poll_minutes) if self.poll_minutes else None
        media = tuple(
            Media(each.file_id, MediaKind(each.kind), each.alt_text, each.media_id) for each in attachments
        )
        card = Card(**self.card, image=self.card_image_id or "") if self.card else None
        return PartContent(self.text, media, poll, card, tuple(Mention(*pair) for pair in self.mentions))


class Attachment(models.Model):
    part = models.ForeignKey(Part, models.CASCADE, related_name="attachments")
    position = models.PositiveSmallIntegerField()
    file = models.ForeignKey(MediaFile, models.PROTECT, related_name="attachments")
    kind = models.CharField(max_length=8, choices=choices(MediaKind))
    alt_text = models.TextField(blank=True)
    media_id = models.CharField(max_length=MAX_ID, blank=True)

    class Meta:
        ordering = ["position"]


class Attempt(models.Model):
    """One request to create a post. It is committed before the request, so a crash leaves evidence."""

    class Outcome(models.TextChoices):
        OPEN = "open"
        UNKNOWN = "unknown"
        POSTED = "posted"
        NOT_POSTED = "not_posted"
        GIVEN_UP = "given_up"  # unknown, and staff chose to go on without it

    UNSETTLED = (Outcome.OPEN, Outcome.UNKNOWN)

    account = models.ForeignKey(Account, models.PROTECT, db_index=False, related_name="attempts")
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="attempts")
    # Empty once an edit has replaced the part.
    part = models.ForeignKey(Part, models.SET_NULL, null=True, related_name="attempts")
    words_hash = models.CharField(max_length=64, blank=True, default="")  # the replaced part's
    outcome = models.CharField(max_length=12, choices=Outcome.choices, default=Outcome.OPEN)
    tweet_id = models.CharField(max_length=MAX_ID, blank=True)
    detail = models.TextField(blank=True)
    transaction_id = models.CharField(max_length=100, blank=True)
    media_ids = models.JSONField(default=list)  # as sent
    key = models.CharField(max_length=64, blank=True)  # our own, where the network takes one
    payload = models.JSONField(null=True)  # as sent under that key, where it may be sent again
    base = models.CharField(max_length=128, blank=True)  # the state of the account that it may be stored on
    inconclusive = models.BooleanField(default=False)  # a look was partial, or saw something like it
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["account", "started_at"], name="attempt_by_time"),
            models.Index(fields=["account", "outcome"], name="attempt_by_outcome"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["part"], condition=Q(outcome__in=["open", "unknown"]), name="one_open_attempt"
            )
        ]
