"""What `doctor` checks. It only reads, and it never calls a network."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from social.contract.auth import AuthMode
from social.contract.endpoints import CREATE_POST, UPLOAD_IMAGE
from social.contract.errors import PostdeskError
from social.contract.prices import dollars
from social.contract.states import WAITING_TO_GO, State
from social.models import Account, Alert, Draft
from social.workflow.capabilities import problems
from social.workflow.core import alert_delivery, alerts, chat_channels, database, heartbeat, pauses
from social.workflow.core.addresses import public_url
from social.workflow.gateway import access, credits, environment, vault
from social.workflow.manage import consent
from social.workflow.restore import quarantine

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    topic: str
    level: Level
    text: str  # unless it is ok, this ends with the fix


def examine() -> list[Finding]:
    found = list(_database())
    usable = _all_ok(found)
    found += [Finding("settings", Level.WARNING, text) for text in settings.POSTDESK_MISSPELLINGS]
    found += [*_folders(), _public_url()]
    if not usable:
        partial = environment.partial_keys_problem()
        return found + ([Finding("keys", Level.FAULT, partial)] if partial else [])
    current = problems.problems()
    accounts = list(Account.objects.filter(archived=False))
    found += [*_keys(current, accounts), *_encryption(), *_scopes(accounts), *_accounts(current)]
    found += [Finding("clock", Level.WARNING, p.text) for p in current if p.topic is problems.Topic.CLOCK]
    return [*found, *_credits(accounts), _worker(current), _alerts()]


def database_is_ready() -> bool:
    return _all_ok(_database())


def _all_ok(findings: Iterable[Finding]) -> bool:
    return all(finding.level is Level.OK for finding in findings)


def _database() -> Iterator[Finding]:
    name = connection.settings_dict["NAME"]
    prepare = database.HOW_TO_MIGRATE
    # Connecting would create the file.
    if connection.vendor == "sqlite" and not os.path.exists(name):  # noqa: PTH110 - Path.exists can raise
        yield Finding("database", Level.FAULT, f"There is no database at {name} yet. {prepare}")
        return
    try:
        database.refuse_if_newer(database.applied_migrations())
        missing = database.pending_migrations()
    except (DatabaseError, PostdeskError) as error:
        refusal = error if isinstance(error, PostdeskError) else database.unusable(error)
        yield Finding("database", Level.FAULT, refusal.message)
        return
    if connection.vendor == "sqlite" and not os.access(name, os.W_OK):
        yield Finding("database", Level.FAULT, f"{name} is read-only. Let this user write to it.")
    elif database.is_write_locked():
        yield Finding("database", Level.FAULT, database.WRITE_LOCKED)
    else:
        yield Finding("database", Level.OK, f"{connection.display_name}, {name}")
    if missing:
        yield Finding("migrations", Level.FAULT, f"{len(missing)} not applied. {prepare}")
    else:
        yield Finding("migrations", Level.OK, "All applied.")


def _folders() -> Iterator[Finding]:
    folders = {
        Path(settings.POSTDESK_DATA_DIR): "POSTDESK_DATA_DIR",
        Path(settings.MEDIA_ROOT): "POSTDESK_DATA_DIR",
        Path(settings.POSTDESK_JOURNAL_DIR): "POSTDESK_JOURNAL_DIR",
    }
    unusable = {folder: setting for folder, setting in folders.items() if not _can_write(folder)}
    for folder, setting in unusable.items():
        fix = f"Make it a folder that this user can write to, or change {setting}."
        yield Finding("folders", Level.FAULT, f"{folder} cannot be written to. {fix}")
    if not unusable:
        yield Finding("folders", Level.OK, f"{settings.POSTDESK_DATA_DIR} and the journal are writable.")
    for root in settings.POSTDESK_MEDIA_ROOTS:
        if not os.access(root, os.R_OK | os.X_OK):
            fix = "Create it, or take it out of POSTDESK_MEDIA_ROOTS."
            yield Finding("folders", Level.WARNING, f"The media folder {root} cannot be read. {fix}")


def _can_write(folder: Path) -> bool:
    """A folder that is not there yet is made on first use."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    return os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()


def _public_url() -> Finding:
    url = urlsplit(public_url())
    if url.scheme != "https" and url.hostname not in _LOOPBACK:
        text = (
            f"{public_url()} is plain HTTP, so passwords and tokens cross the network unencrypted. "
            "Put Postdesk behind HTTPS, and set POSTDESK_PUBLIC_URL to that address."
        )
        return Finding("public URL", Level.WARNING, text)
    if url.hostname == "localhost" and settings.TWITTER_CLIENT_ID:
        text = "X takes no callback on localhost. Use 127.0.0.1 in POSTDESK_PUBLIC_URL."
        return Finding("public URL", Level.WARNING, text)
    return Finding("public URL", Level.OK, f"{public_url()} (OAuth callback: {consent.callback_url()})")


def _keys(current: list[problems.Problem], accounts: list[Account]) -> Iterator[Finding]:
    faults = [
        Finding("keys", Level.FAULT, each.text) for each in current if each.topic is problems.Topic.KEYS
    ]
    yield from faults
    keyed = [account for account in accounts if account.auth_mode == AuthMode.OAUTH1]
    unasked = environment.keys() and not environment.bound_account_id()
    if unasked and not faults:
        text = "X has not been asked whose the TWITTER_* keys are. Run `doctor --online`."
        yield Finding("keys", Level.WARNING, text)
    for account in [] if unasked else keyed:
        if not access.has_keys(account) and (error := access.obstacle_here(account, CREATE_POST)):
            yield Finding("keys", Level.WARNING if environment.keys() else Level.FAULT, error.message)
        else:
            yield Finding("keys", Level.WARNING, environment.retirement_notice(account))
    connected = [str(account) for account in accounts if account.auth_mode == AuthMode.OAUTH2]
    if connected and not faults:
        yield Finding("keys", Level.OK, f"Connected with OAuth 2.0: {', '.join(connected)}.")
    others = [account for account in accounts if account.auth_mode == AuthMode.TOKEN]
    for account in others:
        yield Finding("keys", Level.OK, f"Connected to {account.net.label} at {account.net.host}: {account}.")
        if account.server.startswith("http://") and not settings.POSTDESK_ALLOW_PRIVATE_URLS:
            text = (
                f"{account} is on a server without HTTPS. Set POSTDESK_ALLOW_PRIVATE_URLS=true to reach it."
            )
            yield Finding("keys", Level.FAULT, text)
    if not (connected or keyed or others or faults or environment.keys()):
        text = (
            "No X account is set up, so nothing reaches X. Set TWITTER_CLIENT_ID and use "
            f"“Connect account” in the admin. An older app may set {', '.join(environment.KEY_NAMES)}."
        )
        yield Finding("keys", Level.WARNING, text)


def _encryption() -> Iterator[Finding]:
    unreadable = vault.unreadable_accounts()
    for account in unreadable:
        yield Finding("encryption", Level.FAULT, f"{account}: {vault.WRONG_KEY}")
    if not unreadable:
        yield Finding("encryption", Level.OK, "The keys open every stored token.")


def _scopes(accounts: list[Account]) -> Iterator[Finding]:
    for account in accounts:
        if account.auth_mode not in (AuthMode.OAUTH1, AuthMode.OAUTH2):
            continue
        granted = access.granted_scopes(account)
        if error := access.obstacle(account, CREATE_POST):
            yield Finding("scopes", Level.FAULT, f"{account} cannot post. {error.message}")
        elif granted is not None and "offline.access" not in granted:
            text = f"{account} has not granted offline.access, so its token cannot be renewed. Reconnect it."
            yield Finding("scopes", Level.FAULT, text)
        elif error := access.obstacle(account, UPLOAD_IMAGE):
            yield Finding("scopes", Level.WARNING, f"{account} cannot upload media. {error.message}")
        elif granted is None and not account.access_level:
            text = f"X has not said yet whether {account} may post. Run `doctor --online`."
            yield Finding("scopes", Level.WARNING, text)
        else:
            allowed = account.access_level if granted is None else " ".join(sorted(granted))
            yield Finding("scopes", Level.OK, f"{account}: {allowed}")


def _accounts(current: list[problems.Problem]) -> Iterator[Finding]:
    if quarantine.is_restored():
        yield Finding("accounts", Level.FAULT, f"The next start pauses every account. {pauses.RESTORED}")
    for problem in current:
        if problem.topic in (problems.Topic.PAUSE, problems.Topic.CONNECTION):
            level = Level.FAULT if problem.severity is problems.Severity.ERROR else Level.WARNING
            yield Finding("accounts", level, f"{problem.text} {public_url(problem.path)}")


def _credits(accounts: list[Account]) -> Iterator[Finding]:
    if balance := credits.balance(accounts):
        text = balance.warning or f"About {dollars(balance.left)} is left at X."
        yield Finding("credits", Level.WARNING if balance.warning else Level.OK, text)


def _worker(current: list[problems.Problem]) -> Finding:
    """Posting at once over MCP needs no worker, so its absence is a fault only once a draft needs one."""
    problem = next((each for each in current if each.topic is problems.Topic.WORKER), None)
    if problem is None:
        now = timezone.now()
        silence = now - (heartbeat.worker_health().last_seen or now)
        return Finding("worker", Level.OK, f"Its last heartbeat was {silence.total_seconds():.0f} s ago.")
    waiting = Draft.objects.filter(state__in=(*WAITING_TO_GO, State.UNCONFIRMED)).only("editors")
    needed = not all(map(alerts.is_example, waiting.iterator()))
    return Finding("worker", Level.FAULT if needed else Level.WARNING, problem.text)


def _alerts() -> Finding:
    channels = alert_delivery.channels()
    if not channels:
        text = "Alerts show only in the admin. Add a channel there, or set POSTDESK_ALERT_URLS or EMAIL_URL."
        return Finding("alerts", Level.WARNING, text)
    for channel in chat_channels.configured():
        try:
            channel.check()
        except PostdeskError as error:
            return Finding("alerts", Level.FAULT, f"{channel.name}: {error.message}")
    if alert_delivery.lacks_recipient():
        text = "There is no one to email. Set POSTDESK_ALERT_EMAILS, or give a reviewer an address."
        return Finding("alerts", Level.FAULT, text)
    latest = Alert.objects.filter(tries__gt=0).order_by("pk").last()
    if latest and latest.error:
        text = f"The latest alert did not arrive. {latest.error} Then send a test alert from the admin."
        return Finding("alerts", Level.FAULT, text)
    return Finding("alerts", Level.OK, f"By {' and '.join(channels)}.")
