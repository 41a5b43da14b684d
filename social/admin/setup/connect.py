"""“Connect account”, the return from X's consent page, upgrading and disconnecting."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.setup.base import report_recheck
from social.admin.site import site
from social.contract.auth import AuthMode
from social.contract.features import BASE_SCOPES, FEATURES
from social.contract.prices import dollars
from social.models import Account
from social.workflow.accounts import lookup
from social.workflow.gateway import environment
from social.workflow.manage import connecting, consent, upgrading
from social.workflow.manage.connection_terms import Terms

_ANSWER_KEYS = ("state", "code", "error")


class ConnectForm(forms.Form):
    features = forms.MultipleChoiceField(
        choices=[(each.name, each.label) for each in FEATURES], required=False
    )
    review_mode = forms.ChoiceField(choices=Account.ReviewMode.choices)
    staff_only = forms.BooleanField(required=False)


def connect(request: HttpRequest) -> HttpResponse:
    account = _account_to_reconnect(request)
    # Who will sign in is not known yet, and X gives a user only what the latest consent asked for.
    here = [account] if account else filter(consent.can_connect, lookup.usable_by(actor_of(request)))
    present = {each: Terms.of(each) for each in here}
    holders = {
        feature: [each.title for each, terms in present.items() if feature in terms.features]
        for feature in FEATURES
    }
    afresh = not (account and present[account].scopes)
    ticked = [each.name for each in FEATURES if holders[each] or (afresh and each.usual)]
    initial = {
        "features": ticked + request.GET.getlist("feature"),
        "review_mode": account.review_mode if account else Account.ReviewMode.ALL,
        "staff_only": account.staff_only if account else True,
    }
    form = ConnectForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with showing_errors(request):
            host, _ = split_domain_port(request.get_host())
            actor, choices = actor_of(request), form.cleaned_data
            return redirect(consent.begin(actor, request.session, **choices, account=account, host=host))
    return site.render(
        request,
        "desk/setup/connect.html",
        f"Reconnect {account.title}" if account and account.handle else "Connect account",
        form=form,
        account=account,
        features=holders.items(),
        present=present.items(),
        base_scopes=BASE_SCOPES,
        callback_url=consent.callback_url(),
        has_client=bool(settings.TWITTER_CLIENT_ID),
        cost=dollars(connecting.cost()),
    )


@never_cache
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    """Needs no login and changes nothing: it passes X's answer on to where the browser's session is."""
    answer = {key: request.GET[key] for key in _ANSWER_KEYS if key in request.GET}
    origin = consent.origin_of(answer.get("state", ""))
    return HttpResponseRedirect(f"{origin}{reverse('admin:connect_finish')}?{urlencode(answer)}")


@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    state, code, refusal = (request.GET.get(key, "") for key in _ANSWER_KEYS)
    again = reverse("admin:connect_account")
    with showing_errors(request):
        handshake = consent.take(request.session, state)
        again += f"?account={handshake.account_id}" if handshake.account_id else ""
        done = connecting.connect(actor_of(request), handshake, code, refusal=refusal)
        _report(request, done)
        if done.withheld:
            messages.warning(request, f"X did not grant {', '.join(done.withheld)}. Reconnect to ask again.")
        report_recheck(request, done.back_to_review)
        return redirect("admin:social_account_change", done.account.pk)
    return redirect(again)


def _report(request: HttpRequest, done: connecting.Connected) -> None:
    account, before = done.account, done.before
    if before is None:
        messages.success(request, f"Connected {account}.")
        return
    now = Terms.of(account)
    changes = " ".join(now.changes_since(before))
    if done.instead_of:
        text = (
            f"You were signed in to X as {account}, so that account was reconnected, and "
            f"{done.instead_of.title} was not. Switch accounts at x.com and try again. About {account}: "
        )
        messages.warning(request, text + changes)
    else:
        messages.success(request, f"Connected {account}, which was already here. {changes}")
    if lost := before.beyond(now):
        query = urlencode(
            [("account", str(account.pk)), *(("feature", each.name) for each in before.features)]
        )
        text = '{} has lost {}. <a href="{}?{}">Reconnect with what it had</a>'
        address = reverse("admin:connect_account")
        messages.warning(request, format_html(text, account, ", ".join(lost), address, query))


@require_POST
def upgrade(request: HttpRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(Account, pk=account_id)
    with showing_errors(request):
        withheld = upgrading.upgrade(actor_of(request), account)
        messages.success(request, f"{account} now uses OAuth 2.0. You can remove its four keys from .env.")
        if withheld:
            messages.warning(request, f"X did not grant {', '.join(withheld)}. Reconnect to ask again.")
    return redirect("admin:social_account_change", account_id)


def disconnect(request: HttpRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(Account, pk=account_id)
    if request.method == "POST":
        with showing_errors(request):
            problem = connecting.disconnect(actor_of(request), account_id)
            messages.success(request, f"Disconnected {account.title}. Its drafts and history are kept.")
            if problem:
                fix = "Postdesk has forgotten them. Also remove the app under “Connected apps” at x.com."
                messages.warning(request, f"X did not revoke the tokens. {fix} ({problem})")
    elif account.auth_mode == AuthMode.OAUTH2:
        return site.render(
            request,
            "desk/setup/disconnect.html",
            f"Disconnect {account}?",
            account=account,
            has_keys=environment.bound_account_id() == account_id,
        )
    return redirect("admin:social_account_change", account_id)


def _account_to_reconnect(request: HttpRequest) -> Account | None:
    if "account" not in request.GET:
        return None
    try:
        return get_object_or_404(Account, pk=int(request.GET["account"]))
    except ValueError:
        raise Http404 from None
