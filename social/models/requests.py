from django.db import models
from django.db.models import Q

from social.contract.ids import MAX_ID
from social.contract.policy import Action
from social.contract.records import Call
from social.contract.states import RequestState
from social.models.accounts import Account
from social.models.drafts import Draft, Submission
from social.models.fields import choices


class ActionRequest(Submission):
    """A change on X other than a post, with the exact call that it makes."""

    account = models.ForeignKey(Account, models.PROTECT, related_name="requests")
    state = models.CharField(max_length=12, choices=choices(RequestState), db_index=True)
    action = models.CharField(max_length=16, choices=choices(Action))
    endpoint = models.CharField(max_length=64)
    summary = models.TextField()
    target_post_id = models.CharField(max_length=MAX_ID, blank=True)
    method = models.CharField(max_length=8)
    path = models.TextField()
    query = models.JSONField(default=dict)
    body = models.JSONField(null=True)
    call_hash = models.CharField(max_length=64, db_index=True)
    review_note = models.TextField(blank=True)
    result = models.JSONField(null=True)
    # Only for the repost that a draft asks for.
    draft = models.ForeignKey(Draft, models.PROTECT, null=True, db_index=False, related_name="reposts")
    due_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "request"
        indexes = [
            models.Index(fields=["wake_at"], condition=Q(wake_at__isnull=False), name="request_to_wake")
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["draft"], condition=Q(draft__isnull=False), name="one_repost_a_draft"
            )
        ]

    def __str__(self) -> str:
        return f"Request {self.pk}"

    def call(self) -> Call:
        return Call(self.method, self.path, self.query, self.body)
