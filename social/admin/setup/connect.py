"""“Connect account”, the return from a consent page, upgrading and disconnecting."""

from typing import Any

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
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.setup.base import report_recheck
from social.admin.setup.server_forms import FORMS, ReviewForm
from social.admin.site import site
from social.contract.errors import PostdeskError
from social.contract.features import BASE_SCOPES, FEATURES
from social.contract.networks import DEFAULT, NETWORKS, Network
from social.contract.prices import dollars
from social.models import Account
from social.workflow.accounts import lookup
from social.workflow.gateway import environment
from social.workflow.manage import connecting, consent, joining, mastodon_sign_in, upgrading
from social.workflow.manage.connection_terms import Terms

_ANSWER_KEYS = ("state", "code", "error")


class ConnectForm(ReviewForm):
    features = forms.MultipleChoiceField(
        choices=[(each.name, each.label) for each in FEATURES], required=False
    )


@sensitive_post_parameters()
def connect(request: HttpRequest) -> HttpResponse:
    account = _account_to_reconnect(request)
    net = NETWORKS.get(account.network if account else request.GET.get("network", DEFAULT.name))
    if net is None:
        raise Http404
    review = {
        "review_mode": account.review_mode if account else Account.ReviewMode.ALL,
        "staff_only": account.staff_only if account else True,
    }
    return (_connect_at_server if net.name in FORMS else _connect_x)(request, net, account, review)


def _connect_at_server(
    request: HttpRequest, net: Network, account: Account | None, review: dict[str, Any]
) -> HttpResponse:
    known = (
        {"handle": account.handle, "server": account.server, "keep_password": joining.keeps_secret(account)}
        if account
        else {}
    )
    form = FORMS[net.name](request.POST if request.method == "POST" else None, initial=review | known)
    problem = ""
    if form.is_valid():
        try:
            outcome = form.submit(request, account)
        except PostdeskError as error:
            problem = error.message
        else:
            return HttpResponseRedirect(outcome) if isinstance(outcome, str) else _connected(request, outcome)
    return _page(request, f"desk/setup/connect/{net.name}.html", net, account, form=form, problem=problem)


def _connect_x(
    request: HttpRequest, net: Network, account: Account | None, review: dict[str, Any]
) -> HttpResponse:
    # Who will sign in is not known yet, and X gives a user only what the latest consent asked for.
    on_x = (each for each in lookup.usable_by(actor_of(request)) if each.uses_x_api)
    here = [account] if account else filter(consent.can_connect, on_x)
    present = {each: Terms.of(each) for each in here}
    holders = {
        feature: [each.title for each, terms in present.items() if feature in terms.features]
        for feature in FEATURES
    }
    afresh = not (account and present[account].scopes)
    ticked = [each.name for each in FEATURES if holders[each] or (afresh and each.usual)]
    initial = review | {"features": ticked + request.GET.getlist("feature")}
    form = ConnectForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with showing_errors(request):
            host, _ = split_domain_port(request.get_host())
            actor, choices = actor_of(request), form.cleaned_data
            return redirect(consent.begin(actor, request.session, **choices, account=account, host=host))
    return _page(
        request,
        "desk/setup/connect.html",
        net,
        account,
        form=form,
        features=holders.items(),
        present=present.items(),
        base_scopes=BASE_SCOPES,
        callback_url=consent.callback_url(),
        has_client=bool(settings.TWITTER_CLIENT_ID),
        cost=dollars(connecting.cost()),
    )


def _page(
    request: HttpRequest, template: str, net: Network, account: Account | None, **more: Any
) -> HttpResponse:
    title = f"Reconnect {account.title}" if account and account.handle else "Connect account"
    return site.render(request, template, title, account=account, net=net, networks=NETWORKS.values(), **more)


@never_cache
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    """Needs no login and changes nothing: it passes the answer on to where the browser's session is."""
    answer = {key: request.GET[key] for key in _ANSWER_KEYS if key in request.GET}
    origin = consent.origin_of(answer.get("state", ""))
    return HttpResponseRedirect(f"{origin}{reverse('admin:connect_finish')}?{urlencode(answer)}")


@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    state, code, refusal = (request.GET.get(key, "") for key in _ANSWER_KEYS)
    again = reverse("admin:connect_account")
    with showing_errors(request):
        handshake = consent.take(request.session, state)
        if handshake.account_id:
            again += f"?account={handshake.account_id}"
        elif handshake.server:
            again += f"?network={handshake.network}"
        redeem = mastodon_sign_in.finish if handshake.server else connecting.connect
        return _connected(request, redeem(actor_of(request), handshake, code, refusal=refusal))
    return redirect(again)


def _connected(request: HttpRequest, done: connecting.Connected) -> HttpResponse:
    _report(request, done)
    if done.withheld:
        label, scopes = done.account.net.label, ", ".join(done.withheld)
        messages.warning(request, f"{label} did not grant {scopes}. Reconnect to ask again.")
    report_recheck(request, done.back_to_review)
    return redirect("admin:social_account_change", done.account.pk)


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
                where = f"at {account.net.host}" if account.server else "under “Connected apps” at x.com"
                fix = f"Postdesk has forgotten them. Also remove the app {where}."
                messages.warning(request, f"{account.net.label} did not revoke the tokens. {fix} ({problem})")
    elif connecting.can_disconnect(account):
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
