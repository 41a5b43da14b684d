from social.models.accounts import Account, Credential, KeyBinding, Slot, TokenScope
from social.models.alert_channels import AlertChannel
from social.models.audit import AuditLog
from social.models.billing import BilledItem
from social.models.calendars import CalendarAddress
from social.models.comments import Comment
from social.models.composer import Autosave, AutosavedFile, SavedForm
from social.models.connections import Connection, RecentRefresh, RecentRegistration
from social.models.drafts import Attachment, Attempt, Draft, Part, Submission, Veto
from social.models.events import Event, Webhook, WebhookDelivery
from social.models.feeds import Feed, FeedItem
from social.models.governance import Agent, PolicyRule, SensitiveTerm
from social.models.imports import ColumnMapping
from social.models.inbox import Inbox, InboxMention
from social.models.library import AltText, UploadLink
from social.models.media import MediaFile, MediaSource, MediaUpload
from social.models.money import Charge, Price
from social.models.observations import Result, SeenPost
from social.models.operations import (
    Alert,
    Breaker,
    FoundPost,
    Heartbeat,
    RateWindow,
    RestoreCheck,
    SideBreaker,
    Stamp,
)
from social.models.requests import ActionRequest
from social.models.series import Series
from social.models.sign_in import Authenticator, TwoStepRequirement

__all__ = [
    "Account",
    "ActionRequest",
    "Agent",
    "Alert",
    "AlertChannel",
    "AltText",
    "Attachment",
    "Attempt",
    "AuditLog",
    "Authenticator",
    "Autosave",
    "AutosavedFile",
    "BilledItem",
    "Breaker",
    "CalendarAddress",
    "Charge",
    "ColumnMapping",
    "Comment",
    "Connection",
    "Credential",
    "Draft",
    "Event",
    "Feed",
    "FeedItem",
    "FoundPost",
    "Heartbeat",
    "Inbox",
    "InboxMention",
    "KeyBinding",
    "MediaFile",
    "MediaSource",
    "MediaUpload",
    "Part",
    "PolicyRule",
    "Price",
    "RateWindow",
    "RecentRefresh",
    "RecentRegistration",
    "RestoreCheck",
    "Result",
    "SavedForm",
    "SeenPost",
    "SensitiveTerm",
    "Series",
    "SideBreaker",
    "Slot",
    "Stamp",
    "Submission",
    "TokenScope",
    "TwoStepRequirement",
    "UploadLink",
    "Veto",
    "Webhook",
    "WebhookDelivery",
]
