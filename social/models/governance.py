from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models

from social.contract.actors import Profile
from social.contract.policy import Action, Effect
from social.models.accounts import Account
from social.models.fields import choices, money

AGENT_NAME = r"\A[A-Za-z0-9][A-Za-z0-9._-]{0,63}\Z"


class Agent(models.Model):
    name = models.CharField(
        max_length=64,
        unique=True,
        validators=[RegexValidator(AGENT_NAME, "Use letters, digits, dots, dashes and underscores.")],
    )
    profile = models.CharField(
        max_length=16,
        blank=True,
        choices=[(profile.value, profile.value) for profile in Profile],
        help_text="The most it may do. Left empty, its --profile flag decides.",
    )
    toolsets = models.JSONField(default=list, blank=True, help_text="With none, its --toolsets flag decides.")
    # A flag of its own, so that losing its last account never opens all of them.
    all_accounts = models.BooleanField("may use every account", default=True)
    accounts = models.ManyToManyField(Account, blank=True, verbose_name="allowed accounts")
    monthly_budget = money("monthly budget (USD)", help_text="Over all accounts. 0 is no limit of its own.")
    hourly_limit = models.PositiveIntegerField(
        default=0, help_text="Posts, threads and other changes submitted in any hour. 0 is no limit."
    )
    always_review = models.BooleanField(default=False, help_text="All that it submits waits for a reviewer.")
    disabled = models.BooleanField(default=False)
    token_hash = models.CharField(max_length=64, blank=True, db_index=True)
    last_seen = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class PolicyRule(models.Model):
    """Matches when every condition that is filled in does."""

    name = models.CharField(max_length=100, unique=True)
    priority = models.IntegerField(default=100, help_text="Lower numbers are tried first.")
    enabled = models.BooleanField(default=True)
    effect = models.CharField(max_length=8, choices=choices(Effect), default=Effect.REVIEW.value)
    action = models.CharField(max_length=16, blank=True, choices=choices(Action))
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True)
    account = models.ForeignKey(Account, models.CASCADE, null=True, blank=True)
    words = models.TextField(blank=True, help_text="Words or phrases, one a line. Any of them matches.")
    link_domains = models.TextField(blank=True, help_text="One a line, subdomains included. * is any link.")
    mentions = models.TextField(blank=True, help_text="Handles, one a line. * is any mention.")
    from_hour = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MaxValueValidator(23)],
        help_text="When it would go out, in the account's zone. 22 until 6 is the night.",
    )
    until_hour = models.PositiveSmallIntegerField(null=True, blank=True, validators=[MaxValueValidator(24)])

    class Meta:
        ordering = ["priority", "id"]

    def __str__(self) -> str:
        return self.name


class SensitiveTerm(models.Model):
    term = models.CharField(max_length=100, unique=True, help_text="A post with it waits for a reviewer.")

    class Meta:
        ordering = ["term"]

    def __str__(self) -> str:
        return self.term
