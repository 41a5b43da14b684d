"""The inbox: the mentions of all accounts. Opening the page never calls a network."""

from contextlib import suppress
from decimal import Decimal

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods

from social.admin.acting import actor_of, showing_errors
from social.admin.editorial.listing import page_of
from social.admin.site import site
from social.contract.errors import PostdeskError, invalid
from social.contract.inbox import SCHEDULES, MentionState
from social.contract.prices import dollars
from social.models import Account
from social.workflow.accounts import lookup
from social.workflow.inbox import fetching, mentions

_AUDIENCES = {"private": "Followers only", "direct": "Private mention"}


class Pressed(forms.Form):
    """What the page's buttons send."""

    action = forms.ChoiceField(
        choices=[(name, name) for name in ("fetch", "schedule", "dismiss", "reopen", "read_again")]
    )
    account = forms.IntegerField(required=False)
    mention = forms.CharField(required=False)
    usd = forms.DecimalField(required=False, min_value=Decimal(0), max_digits=16)
    minutes = forms.IntegerField(required=False)


@require_http_methods(["GET", "POST"])
def inbox(request: HttpRequest) -> HttpResponse:
    actor, asked = actor_of(request), request.GET
    accounts = sorted(lookup.usable_by(actor), key=lookup.preference)
    if request.method == "POST":
        query = asked.copy()
        query.pop("dismissed", None)
        with showing_errors(request):
            query.update(_act(request, accounts))
        return redirect(f"{request.path}?{query.urlencode()}" if query else request.path)
    chosen = next((each for each in accounts if str(each.pk) == asked.get("account")), None)
    shown = [chosen] if chosen else accounts
    state = next((each for each in MentionState if each == asked.get("state")), MentionState.OPEN)
    page = page_of(request, mentions.listed(actor, shown, state), "account")
    statuses = {status.account.pk: status for status in fetching.statuses(shown)}
    dismissed = None
    with suppress(PostdeskError):
        dismissed = mentions.find(actor, asked.get("dismissed", ""))
    return site.render(
        request,
        "desk/inbox/page.html",
        "Inbox",
        accounts=accounts,
        chosen=chosen,
        state=state,
        counts=mentions.counts(actor, shown),
        page=page,
        rows=[
            (entry, statuses[entry.mention.account_id], _AUDIENCES.get(entry.mention.visibility))
            for entry in mentions.entries(page.rows)
        ],
        statuses=statuses.values(),
        schedules=SCHEDULES,
        dismissed=dismissed,
    )


def _act(request: HttpRequest, accounts: list[Account]) -> dict[str, str]:
    """Returns what to add to the address of the next page."""
    actor, form = actor_of(request), Pressed(request.POST)
    if not form.is_valid():
        raise invalid("Nothing was done. Use one of the buttons on this page.")
    typed = form.cleaned_data
    action, usd = typed["action"], typed["usd"] or Decimal(0)
    if action == "dismiss":
        return {"dismissed": str(mentions.dismiss(actor, typed["mention"]).mention.pk)}
    if action == "reopen":
        entry = mentions.dismiss(actor, typed["mention"], undo=True)
        messages.success(request, f"The mention is {entry.state}.")
    elif action == "read_again":
        fetching.read_again(actor, typed["mention"], usd)
    elif not (account := next((each for each in accounts if each.pk == typed["account"]), None)):
        raise invalid("That account is no longer in use. Choose another.")
    elif action == "schedule":
        fetching.set_schedule(actor, account, typed["minutes"])
        messages.success(request, f"Mentions of {account} are fetched {SCHEDULES[typed['minutes']].lower()}.")
    else:
        _report(request, account, fetching.fetch_now(actor, account, usd))
    return {}


def _report(request: HttpRequest, account: Account, fetched: fetching.Fetched) -> None:
    if fetched.busy:
        messages.info(request, f"The mentions of {account} are being fetched already. Reload in a moment.")
        return
    sentences = [f"{fetched.new or 'No'} new mention{pluralize(fetched.new)} of {account}."]
    if fetched.usd:
        sentences.append(f"That cost about {dollars(fetched.usd)}.")
    if fetched.more:
        sentences.append("There may be more: fetch again to go on.")
    messages.add_message(request, messages.WARNING if fetched.more else messages.SUCCESS, " ".join(sentences))
