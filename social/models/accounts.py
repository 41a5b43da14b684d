import json
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import Q

from social.contract import networks
from social.contract.auth import AuthMode
from social.contract.content import PREMIUM_LENGTH, STANDARD_LENGTH
from social.contract.ids import MAX_HANDLE, MAX_ID
from social.models.fields import choices, money

TIERS = ("unknown", "Free", "Basic", "Pro", "Pay-per-use", "Enterprise")


class Realm(NamedTuple):
    """Where an id means one post or one user. All sandboxes share one."""

    sandbox: bool
    site: str  # empty for X and the sandbox


@lru_cache(maxsize=1000)
def _network_at(network: networks.Network, server: str, own: str, sandbox: bool) -> networks.Network:
    """One call may ask for it hundreds of times. `own` is JSON, as a dict cannot be a key."""
    return network.at(server, json.loads(own), sandbox=sandbox)


class Account(models.Model):
    """A user of a network, a sandbox that stands for one, or X's app-only token (which only reads)."""

    class ReviewMode(models.TextChoices):
        STANDARD = "standard", "Standard: original posts go out unreviewed"
        ALL = "all", "All: everything waits for a reviewer"

    class PauseCause(models.TextChoices):
        STAFF = "staff"
        BILLING = "billing"
        LOCKED = "locked"
        CREDENTIALS = "credentials"
        RESTORED = "restored"

    network = models.CharField(
        max_length=16,
        default=networks.DEFAULT.name,
        choices=[(each.name, each.label) for each in networks.NETWORKS.values()],
    )
    server = models.CharField(max_length=300, blank=True)  # such as https://mastodon.social
    # Where the server differs from its network: see `Network.at`. Its length limit is `max_length`.
    limits = models.JSONField(default=dict, editable=False)
    handle = models.CharField(max_length=MAX_HANDLE, blank=True)  # empty until X has told us
    name = models.CharField(max_length=100, blank=True)
    x_user_id = models.CharField("user id", max_length=MAX_ID, blank=True)  # on any network
    auth_mode = models.CharField(max_length=24, choices=choices(AuthMode))
    access_level = models.CharField(max_length=40, blank=True)  # of OAuth 1.0a keys
    subscription_type = models.CharField(max_length=20, blank=True)
    archived = models.BooleanField(default=False, help_text="Hidden from agents. Its history is kept.")

    brief = models.TextField(
        blank=True,
        default="",
        max_length=10_000,
        help_text="The voice, the topics and the things to avoid. Agents read it before they write.",
    )
    time_zone = models.CharField(max_length=64, default="UTC")
    review_mode = models.CharField(max_length=10, choices=ReviewMode.choices, default=ReviewMode.STANDARD)
    staff_only = models.BooleanField(
        "only staff may approve",
        default=False,
        help_text="Otherwise an agent with the admin profile may approve what others wrote.",
    )
    second_person = models.BooleanField(
        "ask for a second person",
        default=False,
        help_text="Only staff who did not write or edit a draft may approve it.",
    )
    max_length = models.PositiveIntegerField(
        "length limit",
        default=STANDARD_LENGTH,
        choices=[(STANDARD_LENGTH, "280"), (PREMIUM_LENGTH, "25,000 (X Premium)")],
    )
    daily_limit = models.PositiveIntegerField(
        default=50, help_text="Posts in any 24 hours, thread parts counted. 0 is no limit."
    )
    monthly_budget = money("monthly budget (USD)", help_text="For each UTC calendar month. 0 is no limit.")
    owns_app = models.BooleanField(
        "owns the developer app", default=False, help_text="X then charges less for reading its own posts."
    )
    max_video_megabytes = models.PositiveIntegerField(default=4000)
    max_video_seconds = models.PositiveIntegerField(
        null=True, blank=True, help_text="Left empty, it is 20 minutes, or 125 with X Premium."
    )
    fetch_results = models.BooleanField(
        "fetch results automatically", default=False, help_text="X charges for each post read."
    )
    send_once_more = models.BooleanField(
        "send a lost post once more",
        default=False,
        help_text="Your standing “Send again”: an unconfirmed post is sent once more if every look at the "
        "timeline was complete and found nothing. This leans on X's refusal of duplicates, which X does not "
        "promise, so a post could appear twice.",
    )

    tier = models.CharField(
        max_length=16,
        blank=True,
        choices=[(tier, tier) for tier in TIERS[1:]],
        help_text="Your plan with X. Left empty, it is inferred from X's answers.",
    )
    detected_tier = models.CharField(max_length=16, blank=True)
    tier_detected_at = models.DateTimeField(null=True, blank=True)
    credits = money()  # the app's balance at X, when last read through this account
    credits_read_at = models.DateTimeField(null=True, blank=True)
    upgrading_until = models.DateTimeField(null=True, blank=True)  # the lease on exchanging its keys
    clock_offset = models.IntegerField(default=0, editable=False)  # X's time minus ours, in seconds
    clock_offset_at = models.DateTimeField(null=True, editable=False)
    # The kinds of object whose fields X wants asked for by their newer names.
    newer_names = models.JSONField(default=list, editable=False)

    paused_at = models.DateTimeField(null=True, blank=True)
    pause_cause = models.CharField(max_length=16, blank=True, choices=PauseCause.choices)
    pause_reason = models.TextField(blank=True)
    # How many posts in a row X has not answered, and when to ask whether it answers again.
    unanswered_posts = models.PositiveIntegerField(default=0, editable=False)
    probe_at = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["network", "server", "x_user_id"],
                condition=~Q(x_user_id=""),
                name="one_account_a_user",
            )
        ]

    def __str__(self) -> str:
        if self.is_sandbox:
            return f"{self.title} (sandbox)"
        return f"{self.title} (disconnected)" if self.is_disconnected else self.title

    @classmethod
    def for_posting(cls) -> "models.QuerySet[Account]":
        """Those in use, without the app-only token. Some may be paused or disconnected."""
        return cls.objects.filter(archived=False).exclude(auth_mode=AuthMode.APP_ONLY)

    @property
    def title(self) -> str:
        """Its name alone, for a sentence that itself says what state it is in."""
        if self.auth_mode == AuthMode.APP_ONLY:
            return "App-only token"
        return f"@{self.handle}" if self.handle else self.name or f"Your {self.net.label} account"

    @property
    def is_disconnected(self) -> bool:
        return self.auth_mode == AuthMode.NONE and self.pk is not None

    @property
    def is_sandbox(self) -> bool:
        return self.auth_mode == AuthMode.SANDBOX

    @property
    def backend(self) -> str:
        return "sandbox" if self.is_sandbox else self.network

    @property
    def net(self) -> networks.Network:
        """Its network as this account meets it: with its server and its own limits."""
        own = json.dumps(self.limits | {"length": self.max_length})
        return _network_at(networks.NETWORKS[self.network], self.server, own, self.is_sandbox)

    @property
    def uses_x_api(self) -> bool:
        """Whether X's plans, credits and rules for developers bear on it. None do on a sandbox."""
        return not self.is_sandbox and self.net.can(networks.Can.X_API)

    @property
    def realm(self) -> Realm:
        if self.is_sandbox or self.network == networks.DEFAULT.name:
            return Realm(self.is_sandbox, "")
        return Realm(False, f"{self.network} {self.server}" if self.net.ids_by_server else self.network)

    def neighbours(self, path: str = "") -> Q:
        """Selects the accounts of its realm. `path` leads to an account, as in "draft__account__"."""
        sandbox = Q(**{f"{path}auth_mode": AuthMode.SANDBOX})
        if self.is_sandbox:
            return sandbox
        same = {"network": self.network} | ({"server": self.server} if self.net.ids_by_server else {})
        return ~sandbox & Q(**{path + name: value for name, value in same.items()})

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class KeyBinding(models.Model):
    """Which account a set of environment keys belongs to. The keys themselves are never stored."""

    fingerprint = models.CharField(max_length=64, unique=True)
    account = models.ForeignKey(Account, models.CASCADE, null=True, related_name="key_bindings")
    # The user id that X's access tokens begin with. Only a hint, until X confirms it.
    user_hint = models.CharField(max_length=20, blank=True)
    # Why X could not be asked yet, and when to ask again.
    error_code = models.CharField(max_length=32, blank=True)
    error = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)


class Credential(models.Model):
    """An OAuth 2.0 grant, or a session. The tokens and the secret are stored encrypted."""

    account = models.OneToOneField(Account, models.CASCADE, related_name="credential")
    access_token = models.TextField()
    refresh_token = models.TextField(blank=True)
    secret = models.TextField(blank=True)  # what else renewing or revoking takes, such as an app password
    expires_at = models.DateTimeField()
    # Goes up with each new pair, so that a process can tell that another has refreshed.
    generation = models.PositiveIntegerField(default=0)
    refreshing_until = models.DateTimeField(null=True)


class TokenScope(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="scopes")
    scope = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "scope"], name="one_row_a_scope")]


class Slot(models.Model):
    """A weekly posting time in the account's zone."""

    WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

    account = models.ForeignKey(Account, models.CASCADE, related_name="slots")
    weekday = models.PositiveSmallIntegerField(choices=list(enumerate(WEEKDAYS)))
    time = models.TimeField()

    class Meta:
        ordering = ["weekday", "time"]
        constraints = [models.UniqueConstraint(fields=["account", "weekday", "time"], name="one_row_a_slot")]

    def __str__(self) -> str:
        return f"{self.WEEKDAYS[self.weekday]} {self.time:%H:%M}"
