"""What is keeping posts from going out right now. It takes a few small queries, so every page may ask."""

from dataclasses import dataclass
from enum import StrEnum

from django.conf import settings
from django.utils.timesince import timesince

from social.contract.auth import AuthMode
from social.models import Account, KeyBinding
from social.workflow.accounts import lookup
from social.workflow.core import database, heartbeat
from social.workflow.core.addresses import admin_path
from social.workflow.gateway import clock, credits, environment, providers, vault

_NOTICE_DAYS = 30


class Severity(StrEnum):
    WARNING = "warning"
    ERROR = "error"


class Topic(StrEnum):
    WORKER = "worker"
    KEYS = "keys"
    ENCRYPTION = "encryption"
    PAUSE = "pause"
    CONNECTION = "connection"
    RETIREMENT = "retirement"
    CREDITS = "credits"
    CLOCK = "clock"


@dataclass(frozen=True)
class Problem:
    topic: Topic
    text: str  # what is wrong, then its fix
    path: str = ""  # the admin page that mends it
    severity: Severity = Severity.ERROR
    account_id: int | None = None


def problems() -> list[Problem]:
    worker = heartbeat.worker_health()
    accounts = lookup.unarchived()
    found = [*_worker_problems(worker), *key_problems(accounts)]
    found += filter(None, map(_account_problem, accounts))
    if text := clock.complaint(accounts):
        found.append(Problem(Topic.CLOCK, text, severity=Severity.WARNING))
    if any(account.auth_mode == AuthMode.OAUTH1 for account in accounts):
        found += map(_without_keys, heartbeat.accounts_without_keys(worker))
    found += filter(None, map(_retirement, accounts))
    if (balance := credits.balance(accounts)) and balance.warning:
        path = admin_path("account", balance.account.pk)
        found.append(Problem(Topic.CREDITS, balance.warning, path, Severity.WARNING))
    return found


def _worker_problems(worker: heartbeat.WorkerHealth) -> list[Problem]:
    if heartbeat.is_locked_out(worker):
        return [Problem(Topic.WORKER, database.WRITE_LOCKED)]
    if worker.alive:
        return []
    status = "No worker has run yet"
    if worker.last_seen:
        status = f"No worker is running (the last was seen {timesince(worker.last_seen, depth=1)} ago)"
    fix = "Start one with the `serve` or `qcluster` command."
    return [Problem(Topic.WORKER, f"{status}, so scheduled posts do not go out. {fix}")]


def key_problems(accounts: list[Account]) -> list[Problem]:
    """What is wrong with the keys that this process was started with."""
    texts = [environment.partial_keys_problem()]
    if environment.keys():
        unchecked = KeyBinding.objects.filter(fingerprint=environment.fingerprint(), account=None)
        texts += unchecked.values_list("error", flat=True)
    connected = any(account.auth_mode == AuthMode.OAUTH2 for account in accounts)
    if connected and not settings.TWITTER_CLIENT_ID:
        texts.append(f"This process cannot renew the tokens of connected accounts. {providers.NO_OAUTH_APP}")
    found = [Problem(Topic.KEYS, text) for text in texts if text]
    stored = connected or any(account.auth_mode == AuthMode.TOKEN for account in accounts)
    if stored and (unreadable := [each for each in vault.unreadable_accounts() if each in accounts]):
        names = ", ".join(map(str, unreadable))
        found.append(Problem(Topic.ENCRYPTION, f"Nothing goes out for {names}. {vault.WRONG_KEY}"))
    return found


def _account_problem(account: Account) -> Problem | None:
    if account.auth_mode == AuthMode.NONE:
        explained = account.pause_cause == Account.PauseCause.CREDENTIALS
        sequel = account.pause_reason if explained else "Reconnect it, or archive it."
        text = f"{account.title} is disconnected, so its posts are held. {sequel}"
        return _about(account, Topic.CONNECTION, text, Severity.WARNING)
    if not account.paused_at:
        return None
    text = f"{account} is paused. {account.pause_reason} Nothing goes out until it is resumed."
    on_purpose = account.pause_cause == Account.PauseCause.STAFF
    return _about(account, Topic.PAUSE, text, Severity.WARNING if on_purpose else Severity.ERROR)


def _retirement(account: Account) -> Problem | None:
    days = environment.days_left()
    if account.auth_mode != AuthMode.OAUTH1 or days > _NOTICE_DAYS:
        return None
    severity = Severity.WARNING if days > 0 else Severity.ERROR
    return _about(account, Topic.RETIREMENT, environment.retirement_notice(account), severity)


def _without_keys(account: Account) -> Problem:
    text = (
        f"No running worker has the keys of {account}, so its scheduled posts do not go out. "
        "Upgrade the account to OAuth 2.0, or give a worker the four TWITTER_* keys and restart it."
    )
    return _about(account, Topic.KEYS, text, Severity.ERROR)


def _about(account: Account, topic: Topic, text: str, severity: Severity) -> Problem:
    return Problem(topic, text, admin_path("account", account.pk), severity, account.pk)
