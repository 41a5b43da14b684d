"""How the desk's pages write states, times, people and money."""

import re
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from django import template
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe

from social.contract import prices
from social.contract.times import time_of_day, times_in_words
from social.models import Account

register = template.Library()


@register.filter
def badge(state: str) -> str:
    return format_html('<span class="badge state-{}">{}</span>', state, words(state))


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


@register.filter
def clock(moment: datetime, account: Account | None = None) -> str:
    """In the account's zone, or else in UTC."""
    zone = account.zone if account else ZoneInfo("UTC")
    local = moment.astimezone(zone)
    year = "" if local.year == timezone.now().year else f" {local.year}"
    return f"{local:%a} {local.day} {local:%b}{year}, {time_of_day(moment, zone)}"


@register.filter
def when(moment: datetime, account: Account) -> str:
    return format_html(
        '<time datetime="{}">{}</time> <span class="zone">{}</span>',
        moment.isoformat(),
        clock(moment, account),
        account.time_zone,
    )


@register.filter(is_safe=True)
def plain_times(sentence: object, account: Account | None = None) -> str:
    """For a reason, a note or an error, which tools give with ISO times. Never for a post's text."""
    return times_in_words(str(sentence), account.zone if account else None)


@register.filter
def plain_times_but_examples(sentence: str) -> str:
    return times_in_words(sentence, keep_examples=True)


@register.filter
def who(label: str) -> str:
    """An actor's label, such as agent:writer."""
    kind, _, name = label.partition(":")
    if kind in ("agent", "system"):
        return format_html('<bdi>{}</bdi> <span class="tag">{}</span>', name, kind)
    return format_html("<bdi>{}</bdi>", name or kind)


@register.filter
def account_name(account: Account) -> str:
    network = format_html('<span class="tag">{}</span>', account.net.label)
    if account.is_sandbox:
        return format_html('@{} {} <span class="badge state-sandbox">Sandbox</span>', account.handle, network)
    return format_html("{} {}", account, network)


@register.filter
def with_network(account: Account) -> str:
    """An account as a chooser offers it, in plain text."""
    return f"{account} on {account.net.label}"


@register.filter
def dollars(amount: Decimal | float) -> str:
    return prices.dollars(Decimal(str(amount)))


@register.filter
def with_code(sentence: str) -> str:
    """For a message that is also printed in a terminal, with commands in backticks."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(sentence)))
