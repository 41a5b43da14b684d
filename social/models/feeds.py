from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from social.contract.feeds import DEFAULT_TEMPLATE, MAX_ADDRESS, Item
from social.models.accounts import Account
from social.models.drafts import Draft


class Feed(models.Model):
    """An RSS or Atom address whose new items become drafts. Its account's lock covers it and its items."""

    account = models.ForeignKey(Account, models.PROTECT, related_name="feeds")
    url = models.CharField(max_length=MAX_ADDRESS)
    title = models.TextField(blank=True)  # as the feed gives it
    template = models.TextField(default=DEFAULT_TEMPLATE)
    in_slot = models.BooleanField(default=False)  # a draft takes the next free slot
    review = models.BooleanField(default=True)
    paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    poll_at = models.DateTimeField(default=timezone.now)
    polled_at = models.DateTimeField(null=True)
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    error = models.TextField(blank=True)
    broken_since = models.DateTimeField(null=True)
    spaced_until = models.DateTimeField(null=True)  # the earliest time for its next draft
    # The database was restored since it was last read, so an item that seems new may have been posted.
    restored = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["account", "url"], name="one_feed_an_address")]

    def __str__(self) -> str:
        return self.title[:100] or self.host

    @property
    def host(self) -> str:
        """For records and alerts, as the rest of an address may be a secret."""
        return urlsplit(self.url).hostname or ""


class FeedItem(models.Model):
    """Kept for as long as its feed, since an item may drop out and come back. Ids rise from old to new."""

    class State(models.TextChoices):
        OLD = "old"  # was there when the address was first read
        NEW = "new"  # is about to get its draft
        HELD = "held"  # came in a flood
        REFUSED = "refused"
        DRAFTED = "drafted"
        SKIPPED = "skipped"

    OPEN = (State.NEW, State.HELD, State.REFUSED)

    feed = models.ForeignKey(Feed, models.CASCADE, db_index=False, related_name="items")
    name_hash = models.CharField(max_length=32)
    link_hash = models.CharField(max_length=32, blank=True, db_index=True)
    words_hash = models.CharField(max_length=32, blank=True)
    title = models.TextField(blank=True)
    link = models.TextField(blank=True)
    summary = models.TextField(blank=True)
    published_at = models.DateTimeField(null=True)
    found_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=8, choices=State.choices)
    doubt = models.TextField(blank=True)  # why its draft waits for staff, whatever the feed's setting
    refusal = models.TextField(blank=True)
    draft = models.ForeignKey(Draft, models.SET_NULL, null=True, related_name="+")

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["feed", "name_hash", "words_hash"], name="one_row_a_feed_item")
        ]

    def __str__(self) -> str:
        return self.title or self.summary[:200] or self.link

    def item(self) -> Item:
        return Item("", self.title, self.link, self.summary, self.published_at)
