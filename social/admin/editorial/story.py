"""What happened to a draft or a request, from the audit log and its attempts."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from social.contract.networks import NETWORKS
from social.models import ActionRequest, Attempt, AuditLog, Draft
from social.templatetags.desk import words

MOST_EVENTS = 300

# A verb of the audit log: its headline, and the state whose colour it takes.
_VERBS = {
    "create": ("Written", "draft"),
    "import": ("Imported", "draft"),
    "edit": ("Edited", "draft"),
    "reopen": ("Made a draft again", "draft"),
    "submit": ("Submitted", "pending"),
    "request": ("Asked for", "pending"),
    "recheck": ("Sent back to review", "pending"),
    "ungroup": ("Taken out of its group", "cancelled"),
    "approve": ("Approved", "scheduled"),
    "approve_request": ("Approved", "scheduled"),
    "schedule": ("Given a time", "scheduled"),
    "follow": ("Kept up with its parent", "scheduled"),
    "count_likes": ("Likes counted", "scheduled"),
    "resume": ("Resumed", "scheduled"),
    "release": ("Released", "scheduled"),
    "send_again": ("Told to go out again", "scheduled"),
    "comment": ("Commented", "draft"),
    "request_changes": ("Changes requested", "draft"),
    "reject": ("Rejected", "rejected"),
    "reject_request": ("Rejected", "rejected"),
    "cancel": ("Cancelled", "cancelled"),
    "part_deleted": ("Deleted", "cancelled"),
    "publish": ("Posted", "published"),
    "adopt": ("Found on the timeline", "published"),
    "resolve": ("Marked published", "published"),
    "look_again": ("Looked for again", "unconfirmed"),
}
# These tell of an error by their nature. On any other row, an error means that the verb was refused.
_ERROR_VERBS = {
    "wait": ("Put off", "held"),
    "hold": ("Held", "held"),
    "fail": ("Failed", "failed"),
    "unconfirm": ("No clear answer", "unconfirmed"),
    "ask_staff": ("Handed to staff", "unconfirmed"),
    "extra_post": ("An extra post appeared", "failed"),
}
_ATTEMPTS: dict[str, str] = {
    Attempt.Outcome.OPEN: "no answer yet",
    Attempt.Outcome.UNKNOWN: "it may have been posted",
    Attempt.Outcome.POSTED: "accepted",
    Attempt.Outcome.NOT_POSTED: "not posted",
    Attempt.Outcome.GIVEN_UP: "never confirmed",
}


@dataclass(frozen=True)
class Event:
    at: datetime
    headline: str
    state: str
    actor: str = ""
    note: str = ""
    cost: Decimal = Decimal(0)


def story_of(work: Draft | ActionRequest) -> list[Event]:
    """The latest events, oldest first."""
    entries = AuditLog.objects.filter(object_type=work._meta.model_name or "", object_id=str(work.pk))
    events = [_audit_event(entry) for entry in reversed(entries.order_by("-pk")[:MOST_EVENTS])]
    if isinstance(work, Draft):
        events += map(_attempt_event, work.attempts.select_related("part").order_by("-pk")[:MOST_EVENTS])
    return sorted(events, key=lambda event: event.at)[-MOST_EVENTS:]


def _audit_event(entry: AuditLog) -> Event:
    teller = entry.note.partition(" says")[0]
    if entry.verb == "part_deleted" and teller in (each.label for each in NETWORKS.values()):
        # Rows from 0.1.0 name whoever fetched the results, who deleted nothing.
        return Event(entry.at, f"Found deleted on {teller}", "cancelled", note=entry.note)
    if entry.verb in _ERROR_VERBS:
        headline, state = _ERROR_VERBS[entry.verb]
    elif entry.error_code:
        headline, state = f"“{words(entry.verb)}” did not go through", "failed"
    else:
        headline, state = _VERBS.get(entry.verb, (words(entry.verb), "done"))
    note = entry.note or (entry.tweet_id and f"Post {entry.tweet_id}")
    if entry.verb in ("comment", "request_changes") and not entry.error_code:
        note = ""  # the page has it among the comments
    return Event(entry.at, headline, state, entry.actor, note, entry.cost)


def _attempt_event(attempt: Attempt) -> Event:
    part = f"part {attempt.part.index + 1}" if attempt.part else "a part since replaced"
    reference = attempt.transaction_id and f"The network's reference: {attempt.transaction_id}"
    note = " ".join(filter(None, (attempt.detail, reference)))
    return Event(attempt.started_at, f"Sent {part}: {_ATTEMPTS[attempt.outcome]}", "sending", note=note)
