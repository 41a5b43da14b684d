from django.db import models
from django.utils import timezone

from social.models.drafts import Draft


class Comment(models.Model):
    """What staff and agents say to each other about a draft. It is no part of the content."""

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="comments")
    author = models.CharField(max_length=160)  # an actor's label
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Comment by {self.author} on draft {self.draft_id}"
