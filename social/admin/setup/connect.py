"""“Connect account”, the return from X's consent page, upgrading and disconnecting."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.setup.base import report_recheck
from social.admin.site import site
from social.contract.auth import AuthMode
from social.contract.features import BASE_SCOPES, FEATURES, features_within
from social.contract.prices import dollars
from social.models import Account
from social.workflow.gateway import environment
from social.workflow.manage import connecting, consent, upgrading

_ANSWER_KEYS = ("state", "code", "error")


class ConnectForm(forms.Form):
    features = forms.MultipleChoiceField(
        choices=[(each.name, each.label) for each in FEATURES], required=False
    )
    review_mode = forms.ChoiceField(choices=Account.ReviewMode.choices)
    staff_only = forms.BooleanField(required=False)


def connect(request: HttpRequest) -> HttpResponse:
    account = _account_to_reconnect(request)
    granted = features_within(set(account.scopes.values_list("scope", flat=True))) if account else []
    initial = {
        "features": [each.name for each in granted or FEATURES if granted or each.usual],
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
        f"Reconnect {account}" if account and account.handle else "Connect account",
        form=form,
        account=account,
        features=FEATURES,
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
        if done.instead_of:
            text = (
                f"You were signed in to X as {done.account}, so that account was reconnected, with the "
                f"features you chose, and {done.instead_of} was not. Switch accounts at x.com and try again."
            )
            messages.warning(request, text)
        else:
            messages.success(request, f"Connected {done.account}.")
        if done.withheld:
            messages.warning(request, f"X did not grant {', '.join(done.withheld)}. Reconnect to ask again.")
        report_recheck(request, done.back_to_review)
        return redirect("admin:social_account_change", done.account.pk)
    return redirect(again)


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
            messages.success(request, f"Disconnected {account}. Its drafts and history are kept.")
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
