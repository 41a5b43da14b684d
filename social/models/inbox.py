"""Other people's posts that mention an account, and how far they have been fetched."""

from django.db import models

from social.contract.ids import MAX_HANDLE, MAX_ID
from social.models.accounts import Account


class Inbox(models.Model):
    """A network lists mentions newest first. One pass down that list may take several fetches."""

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True, related_name="inbox")
    every_minutes = models.PositiveIntegerField(default=0)  # 0: only on request
    next_fetch_at = models.DateTimeField(null=True)
    begun_at = models.DateTimeField(null=True)  # of the first fetch that was answered
    fetched_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)  # of the last fetch

    # The newest post ids of finished passes. A pass ends at any of them, as some may have been deleted.
    marks = models.JSONField(default=list)
    # Of a pass that is not finished: its newest ids, and its next page.
    next_marks = models.JSONField(default=list)
    page_token = models.TextField(blank=True)

    claim_token = models.CharField(max_length=32, blank=True)
    claimed_until = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()


class InboxMention(models.Model):
    """Whether it is answered is not stored: that follows from the drafts."""

    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="+")
    post_id = models.CharField(max_length=MAX_ID)
    author_handle = models.CharField(max_length=MAX_HANDLE, blank=True)
    text = models.TextField(null=True)  # none from X, whose posts are kept only as a `SeenPost`
    content_warning = models.TextField(blank=True)
    visibility = models.CharField(max_length=16, blank=True)
    media_count = models.PositiveSmallIntegerField(default=0)
    posted_at = models.DateTimeField(db_index=True)
    fetched_at = models.DateTimeField()
    dismissed_at = models.DateTimeField(null=True)
    dismissed_by = models.CharField(max_length=160, blank=True)  # an actor's label

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["account", "post_id"], name="one_row_a_mention")]

    def __str__(self) -> str:
        return f"Mention {self.pk}"
