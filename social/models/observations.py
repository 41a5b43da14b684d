"""What reads from a network have shown us."""

from django.db import models

from social.contract.ids import MAX_HANDLE, MAX_ID
from social.models.accounts import Realm
from social.models.drafts import Part


class SeenPost(models.Model):
    """A post whose author its network confirmed. It tells policy what is ours, and shows a target."""

    sandbox = models.BooleanField()
    site = models.CharField(max_length=320, blank=True)  # with `sandbox`, an account's `realm`
    post_id = models.CharField(max_length=MAX_ID)
    author_id = models.CharField(max_length=MAX_ID)
    author_handle = models.CharField(max_length=MAX_HANDLE, blank=True)
    text = models.TextField(blank=True)
    quote_of = models.CharField(max_length=MAX_ID, blank=True)
    # Its root, or its parent if no root was named. Empty if that is not known.
    conversation_id = models.CharField(max_length=MAX_ID, blank=True)
    visibility = models.CharField(max_length=16, blank=True, default="")  # empty is public
    seen_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post_id", "sandbox", "site"], name="one_row_a_post")]

    @property
    def realm(self) -> Realm:
        return Realm(self.sandbox, self.site)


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
    edited_id = models.CharField(max_length=MAX_ID, blank=True)  # of the newest version, if edited on X
    fetched_at = models.DateTimeField(null=True)  # empty while X has never shown us the post
    next_fetch_at = models.DateTimeField(null=True, db_index=True)
