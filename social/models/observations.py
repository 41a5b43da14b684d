"""What reads from X have shown us."""

from django.db import models

from social.models.drafts import Part


class SeenPost(models.Model):
    """A post whose author X has confirmed. It tells policy what is ours and shows a reviewer the target."""

    sandbox = models.BooleanField()
    post_id = models.CharField(max_length=20)
    author_id = models.CharField(max_length=20)
    author_handle = models.CharField(max_length=50, blank=True)
    text = models.TextField(blank=True)
    quote_of = models.CharField(max_length=20, blank=True)
    # Its root, or its parent if X named no root. Empty if that is not known.
    conversation_id = models.CharField(max_length=20, blank=True)
    seen_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post_id", "sandbox"], name="one_row_a_post")]


class Result(models.Model):
    """A published part's figures as last fetched."""

    part = models.OneToOneField(Part, models.CASCADE, primary_key=True, related_name="result")
    impressions = models.BigIntegerField(default=0)
    likes = models.BigIntegerField(default=0)
    reposts = models.BigIntegerField(default=0)
    replies = models.BigIntegerField(default=0)
    quotes = models.BigIntegerField(default=0)
    link_clicks = models.BigIntegerField(null=True)  # both are empty while X has never given them
    profile_clicks = models.BigIntegerField(null=True)
    edited_id = models.CharField(max_length=20, blank=True)  # of the newest version, if edited on X
    fetched_at = models.DateTimeField(null=True)  # empty while X has never shown us the post
    next_fetch_at = models.DateTimeField(null=True, db_index=True)
