from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import Q

from social.contract.content import Card, Content, Mention, PartContent
from social.contract.vetoes import VetoCause
from social.models.accounts import Account
from social.models.drafts import Submission
from social.models.fields import choices


class Series(Submission):
    """Texts that take turns by a rule. Each occurrence is a draft. `wake_at` is when the next is made."""

    class State(models.TextChoices):
        DRAFT = "draft"
        PENDING = "pending"
        ACTIVE = "active"
        REJECTED = "rejected"
        ENDED = "ended"

    account = models.ForeignKey(Account, models.PROTECT, related_name="series")
    state = models.CharField(max_length=12, choices=State.choices, default=State.DRAFT, db_index=True)

    # Each is a `PartContent`: a text, with what was looked up for it, so that the approval covers that too.
    posts = models.JSONField(default=list)
    rule = models.CharField(max_length=400)
    start_day = models.DateField()
    time_of_day = models.TimeField()
    time_zone = models.CharField(max_length=64)  # the account's, when the start was given
    until = models.DateTimeField(null=True)
    content_hash = models.CharField(max_length=64)  # of all the above

    veto = models.CharField(max_length=16, blank=True, default="", choices=choices(VetoCause))
    # The keys of the writers who had lost their access when staff approved it all the same.
    excused = models.JSONField(default=list)

    made_until = models.DateTimeField(null=True)  # while it is active, no date up to this gets a draft
    turn = models.PositiveSmallIntegerField(default=0)  # the index of the next text

    class Meta:
        verbose_name_plural = "series"
        default_permissions = ()  # those of drafts apply
        indexes = [
            models.Index(fields=["wake_at"], condition=Q(wake_at__isnull=False), name="series_to_wake")
        ]

    def __str__(self) -> str:
        return f"Series {self.pk}"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def texts(self) -> list[str]:
        return [post["text"] for post in self.posts]

    def contents(self) -> list[Content]:
        parts = (
            PartContent(
                post["text"],
                card=post["card"] and Card(**post["card"]),
                mentions=tuple(Mention(**each) for each in post["mentions"]),
            )
            for post in self.posts
        )
        return [Content((part,)) for part in parts]
