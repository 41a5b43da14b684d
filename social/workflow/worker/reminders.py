"""Tells reviewers, once, of a draft that still waits for them as its time comes near."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from social.contract.states import State
from social.contract.times import iso_local
from social.models import Alert, Draft
from social.workflow.core import alerts
from social.workflow.drafts import siblings
from social.workflow.worker.upkeep import ALERT_DAYS

AHEAD = timedelta(hours=1)
_BATCH = 100


def remind() -> None:
    now = timezone.now()
    # Further back, its alert may have been cleared away, and it would get another.
    near = (now - timedelta(days=ALERT_DAYS - 1), now + AHEAD)
    pending = siblings.one_each(Draft.objects.filter(state=State.PENDING, scheduled_for__range=near))
    timed = pending.filter(scheduled_for__gt=F("created_at"))  # one for “now” has had its only alert
    causes = {f"due:{pk}:{at:%FT%T}": pk for pk, at in timed.values_list("pk", "scheduled_for")}
    if not causes:
        return
    prefix = f"{alerts.Kind.REVIEW}:"
    told = set(Alert.objects.filter(cause__startswith=f"{prefix}due:").values_list("cause", flat=True))
    untold = {pk: cause for cause, pk in causes.items() if prefix + cause not in told}
    for draft in timed.filter(pk__in=list(untold)[:_BATCH]).select_related("account"):
        due = draft.scheduled_for or now
        what = "is due soon" if due > now else "is past its time"
        body = f"Its time is {iso_local(due, draft.account.time_zone)}. It goes out only once approved."
        alerts.about(
            alerts.Kind.REVIEW, draft, f"{what} and still waits for review", body=body, cause=untold[draft.pk]
        )
