"""Fetches an account's new mentions, on request or on its schedule. A claim lets one process pay for them."""

import logging
import secrets
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.endpoints import MENTIONS
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.faults import Fault, ProviderError
from social.contract.inbox import SCHEDULES
from social.contract.prices import FREE, dollars
from social.contract.records import Page, Post
from social.contract.times import iso_utc
from social.models import Account, Inbox
from social.provider.checks import MIN_PAGE
from social.workflow.accounts import identity
from social.workflow.core import audit
from social.workflow.core.locks import after, locked_account
from social.workflow.gateway import access, calls, spend
from social.workflow.inbox import costs, mentions, passes
from social.workflow.reads import queries, seen_posts

log = logging.getLogger(__name__)

PAGE = 20
MOST_PAGES = 5
_LEASE_TIMEOUTS = 4  # one page may take a refused call, a new token and a second call
_PROGRESS = ("marks", "next_marks", "page_token", "begun_at", "fetched_at")


@dataclass(frozen=True)
class Status:
    """Where an account's inbox stands, and the most that fetching would cost."""

    account: Account
    inbox: Inbox
    usd_each: Decimal
    usd_again: Decimal  # to read one forgotten post

    @property
    def most(self) -> int:
        return PAGE * MOST_PAGES if self.inbox.begun_at else PAGE

    @property
    def usd(self) -> Decimal:
        return self.usd_each * self.most

    @property
    def usd_scheduled(self) -> Decimal:
        return self.usd_each * PAGE * MOST_PAGES

    def as_data(self) -> dict[str, Any]:
        inbox = self.inbox
        return {
            "account": self.account.handle,
            "fetched_at": inbox.fetched_at and iso_utc(inbox.fetched_at),
            "fetched_every_minutes": inbox.every_minutes or None,
            "more_to_fetch": bool(inbox.page_token),
            "error": inbox.error or None,
            "max_usd_a_mention": float(self.usd_each),
            "max_usd_a_fetch": float(self.usd),
        }


@dataclass
class Fetched:
    new: int = 0
    usd: Decimal = Decimal(0)
    more: bool = False  # the next fetch goes on where this one stopped
    busy: bool = False  # another process is fetching, so this one read nothing


def statuses(accounts: list[Account]) -> list[Status]:
    inboxes, listed = Inbox.objects.in_bulk([account.pk for account in accounts]), spend.prices()
    found = []
    for account in accounts:
        prices = listed if account.net.priced else FREE
        each, again = costs.most_a_mention(account, prices), costs.most_to_read_again(account, prices)
        found.append(Status(account, inboxes.get(account.pk) or Inbox(account=account), each, again))
    return found


def fetch_now(actor: Actor, account: Account, agreed_usd: Decimal) -> Fetched:
    """Never spends more than `agreed_usd`."""
    with audit.recording_refusals(actor, "fetch_inbox", account):
        actor.require(Right.READ_PRIVATE, account.pk)
        access.require(account, MENTIONS)
        (status,) = statuses([account])
        if agreed_usd < status.usd_each * MIN_PAGE:
            raise invalid(
                f"Nothing was read. {account.net.label} charges up to {dollars(status.usd_each)} a mention, "
                f"so this fetch costs up to {dollars(status.usd)}. "
                f"Agree to that, or to at least {dollars(status.usd_each * MIN_PAGE)}."
            )
        inbox = _claim(account, scheduled=False)
        fetched = _Fetch(actor, account, inbox, agreed_usd).run() if inbox else Fetched(busy=True)
        _record(actor, account, fetched)
        return fetched


def read_again(actor: Actor, mention_id: str, agreed_usd: Decimal) -> None:
    """Brings back the words of a mention that has lost them."""
    mention = mentions.find(actor, mention_id)
    (status,), (entry,) = statuses([mention.account]), mentions.entries([mention])
    if entry.text is None:
        if status.usd_again > agreed_usd:
            raise invalid(f"Reading it now costs up to {dollars(status.usd_again)}. Ask again to agree.")
        queries.fetch_post(actor, mention.account, mention.post_id)


def set_schedule(actor: Actor, account: Account, minutes: int) -> None:
    with audit.recording_refusals(actor, "schedule_inbox", account), locked_account(account.pk):
        actor.require(Right.MANAGE, account.pk)
        if minutes not in SCHEDULES:
            raise invalid("Choose how often to fetch from the list.")
        inbox, _ = Inbox.objects.get_or_create(account=account)
        if minutes != inbox.every_minutes:
            inbox.every_minutes, inbox.next_fetch_at = minutes, timezone.now() if minutes else None
            inbox.save(update_fields=["every_minutes", "next_fetch_at"])
            audit.record(actor, "schedule_inbox", account, note=SCHEDULES[minutes])


def due() -> QuerySet[Inbox]:
    now = timezone.now()
    free = Q(claimed_until=None) | Q(claimed_until__lte=now)
    return Inbox.objects.filter(
        free, next_fetch_at__lte=now, account__archived=False, account__paused_at=None
    )


def fetch_due() -> None:
    """A fetch that fails waits for its next turn, and the page says why."""
    for waiting in list(due().select_related("account").order_by("next_fetch_at")):
        account, actor = waiting.account, system("inbox")
        if not (access.has_keys(account) and (inbox := _claim(account, scheduled=True))):
            continue
        try:
            if (fetched := _Fetch(actor, account, inbox, None).run()).new:
                _record(actor, account, fetched)
        except PostdeskError as error:
            log.warning("The mentions of %s were not fetched: %s", account, error.message)
            if not inbox.error:  # one row for a run of failures
                audit.record_refusal(actor, "fetch_inbox", error, account)


def _claim(account: Account, *, scheduled: bool) -> Inbox | None:
    with locked_account(account.pk):
        inbox, _ = Inbox.objects.get_or_create(account=account)
        now = timezone.now()
        if inbox.claimed_until and inbox.claimed_until > now:
            return None
        if scheduled and not (inbox.next_fetch_at and inbox.next_fetch_at <= now):
            return None
        if inbox.every_minutes:
            inbox.next_fetch_at = now + timedelta(minutes=inbox.every_minutes)
        inbox.claim_token = secrets.token_hex(16)
        inbox.claimed_until = after(_LEASE_TIMEOUTS * settings.POSTDESK_X_TIMEOUT)
        inbox.save()
        return inbox


def _record(actor: Actor, account: Account, fetched: Fetched) -> None:
    """The rows of the reads themselves carry the cost."""
    note = "Another fetch was under way." if fetched.busy else f"New mentions: {fetched.new}."
    audit.record(actor, "fetch_inbox", account, note=note, parameters={"items": fetched.new})


class _Fetch:
    """Each page commits with the place of the next, so whatever stops a fetch leaves no gap."""

    def __init__(self, actor: Actor, account: Account, inbox: Inbox, agreed_usd: Decimal | None) -> None:
        """With no `agreed_usd`, it is the schedule's."""
        self.actor, self.account, self.inbox, self.agreed_usd = actor, account, inbox, agreed_usd
        self.claimed = Inbox.objects.filter(pk=inbox.pk, claim_token=inbox.claim_token)
        self.fetched = Fetched()

    def run(self) -> Fetched:
        problem = ""
        try:
            access.require(self.account, MENTIONS)
            identity.identify(self.actor, self.account, tries=1)
            self._read_pages()
        except PostdeskError as error:
            if isinstance(error, ProviderError) and error.fault is Fault.INVALID:
                self.claimed.update(page_token="", next_marks=[])  # a stale token: the pass starts anew
            if self.fetched.new:
                error.message += f" Before that, new mentions were stored: {self.fetched.new}."
            problem = error.message
            raise
        finally:
            self.claimed.update(claim_token="", claimed_until=None, error=audit.storable(problem))
        return self.fetched

    def _read_pages(self) -> None:
        resumed = bool(self.inbox.page_token)
        for number in range(MOST_PAGES):
            size = self._affordable()
            if size < MIN_PAGE and number == 0:
                raise self._no_money()
            if size < MIN_PAGE or not self._store(self._read(size)):
                break
            if not self.inbox.page_token:
                if not resumed:
                    return
                resumed = False  # the gap is closed, and newer mentions may have come meanwhile
        self.fetched.more = True

    def _affordable(self) -> int:
        prices = spend.prices(self.account)
        each = costs.most_a_mention(self.account, prices)
        if not each:
            return PAGE
        agreed = None if self.agreed_usd is None else self.agreed_usd - self.fetched.usd
        spare = costs.spare(self.account, prices, scheduled=self.agreed_usd is None)
        return min([PAGE, *(int(min(usd, each * PAGE) / each) for usd in (agreed, spare) if usd is not None)])

    def _no_money(self) -> PostdeskError:
        kept = "the posts that wait" + (" and its last fifth" if self.agreed_usd is None else "")
        return PostdeskError(
            Code.BUDGET_EXCEEDED,
            f"The monthly budget of {self.account} has too little left to fetch mentions, once {kept} "
            "are set aside. Ask an administrator to raise the budget, or wait for next month.",
        )

    def _read(self, size: int) -> Page[Post]:
        account, paging = self.account, passes.paging(self.account, self.inbox, size)

        def charged(usd: Decimal) -> None:
            self.fetched.usd += usd

        page = calls.call(
            self.actor,
            account,
            MENTIONS,
            lambda provider: provider.mentions(account.x_user_id, paging),
            most=size,
            authors=size * costs.users_a_post(account),
            count=lambda page: len(page.items),
            price=costs.item(account),
            tries=1,
            step=True,
            charged=charged,
        )
        seen_posts.remember_posts(account, page)
        return page

    def _store(self, page: Page[Post]) -> bool:
        """False if the claim has passed to another process, which reads this page too."""
        with locked_account(self.account.pk):
            if not self.claimed.update(claimed_until=after(_LEASE_TIMEOUTS * settings.POSTDESK_X_TIMEOUT)):
                return False
            self.fetched.new += passes.take(self.account, self.inbox, page)
            self.inbox.save(update_fields=_PROGRESS)
        return True
