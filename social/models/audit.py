from typing import Any, NoReturn

from django.db import models
from django.utils import timezone

from social.contract.ids import MAX_ID
from social.contract.states import Approval
from social.models.accounts import Account
from social.models.fields import choices, money
from social.models.search import FoldedField


def _refuse() -> NoReturn:
    raise TypeError("The audit log is append-only.")


class AppendOnly(models.QuerySet["AuditLog"]):
    def update(self, **kwargs: Any) -> NoReturn:
        _refuse()

    def delete(self) -> NoReturn:
        _refuse()


class AuditLog(models.Model):
    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=160)
    action = models.CharField(max_length=64)  # the MCP tool, or else the verb
    verb = models.CharField(max_length=64)
    account = models.ForeignKey(Account, models.PROTECT, null=True, db_index=False, related_name="+")
    # Plain values, so that a row outlives what it tells of.
    object_type = models.CharField(max_length=20, blank=True)
    object_id = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=20)
    error_code = models.CharField(max_length=32, blank=True)
    approval_status = models.CharField(max_length=16, choices=choices(Approval))
    tweet_id = models.CharField(max_length=MAX_ID, blank=True)
    note = models.TextField(blank=True)
    folded_note = FoldedField("note")
    parameters = models.JSONField(default=dict)
    duration_ms = models.PositiveIntegerField(default=0)
    cost = money("cost (USD)")

    objects = AppendOnly.as_manager()

    class Meta:
        verbose_name = "audit entry"
        verbose_name_plural = "audit log"
        default_permissions = ["view"]
        indexes = [
            models.Index(fields=["object_type", "object_id"], name="audit_by_object"),
            models.Index(fields=["actor", "at"], name="audit_by_actor"),
            models.Index(fields=["action", "id"], name="audit_by_action"),
            models.Index(fields=["verb", "id"], name="audit_by_verb"),
            models.Index(fields=["account", "id"], name="audit_by_account"),
            models.Index(fields=["status", "id"], name="audit_by_status"),
        ]

    def __str__(self) -> str:
        return f"{self.action} by {self.actor}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse()
