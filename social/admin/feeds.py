"""The pages for feeds."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Max, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from social.admin.acting import actor_of, showing_errors
from social.admin.editorial.listing import page_of
from social.admin.site import site
from social.contract.errors import PostdeskError, invalid
from social.contract.feeds import DEFAULT_TEMPLATE
from social.models import Account, Feed, FeedItem
from social.workflow.accounts import lookup
from social.workflow.feeds import drafting, fetching, managing, polling

State = FeedItem.State

_MOST_SHOWN = 50
_LARGEST_ID = 2**63 - 1


class FeedForm(forms.Form):
    url = forms.CharField(
        label="Address",
        widget=forms.TextInput({"inputmode": "url", "spellcheck": "false", "autocapitalize": "none"}),
    )
    template = forms.CharField(initial=DEFAULT_TEMPLATE, widget=forms.Textarea({"rows": 5, "dir": "auto"}))
    when = forms.ChoiceField(choices=[("now", "At once"), ("next_slot", "In the next free slot")])
    review = forms.BooleanField(required=False, initial=True)

    def __init__(self, accounts: list[Account], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.accounts = {account.pk: account for account in accounts}
        choices = [(account.pk, str(account)) for account in accounts]
        self.fields["account"] = forms.TypedChoiceField(coerce=int, choices=choices)

    def chosen(self) -> tuple[Account, managing.Options]:
        if not self.is_valid():
            name, errors = next(iter(self.errors.items()))
            raise invalid(f"{self[name].label}: {errors[0]}")
        data = self.cleaned_data
        options = managing.Options(data["url"], data["template"], data["when"] == "next_slot", data["review"])
        return self.accounts[data["account"]], options


class ItemsForm(forms.Form):
    """The items that a button stood beside. Those that came later are left alone."""

    state = forms.TypedChoiceField(coerce=State, choices=State.choices)
    first = forms.IntegerField(min_value=1, max_value=_LARGEST_ID)
    last = forms.IntegerField(min_value=1, max_value=_LARGEST_ID)


@require_safe
def feed_list(request: HttpRequest) -> HttpResponse:
    return site.render(request, "desk/feeds/list.html", "Feeds", feeds=managing.listed())


@require_safe
def feed_page(request: HttpRequest, feed_id: int) -> HttpResponse:
    feed = get_object_or_404(managing.listed(), pk=feed_id)
    undecided = []
    for state in (State.HELD, State.REFUSED):
        items = feed.items.filter(state=state)
        group = items.aggregate(count=Count("pk"), first=Min("pk"), last=Max("pk"))
        if group["count"]:
            shown = items.filter(pk__lte=group["last"]).order_by("-pk")[:_MOST_SHOWN]
            undecided.append(group | {"state": state, "rows": shown})
    decided = feed.items.exclude(state__in=(State.HELD, State.REFUSED)).order_by("-pk")
    return site.render(
        request,
        "desk/feeds/feed.html",
        str(feed),
        feed=feed,
        stopped=polling.why_not_running(feed),
        undecided=undecided,
        page=page_of(request, decided, "draft"),
    )


@require_http_methods(["GET", "POST"])
def add(request: HttpRequest) -> HttpResponse:
    return _form_page(request, FeedForm(lookup.usable_by(actor_of(request)), _typed(request)), None)


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, feed_id: int) -> HttpResponse:
    feed = get_object_or_404(Feed, pk=feed_id)
    initial = {"url": feed.url, "template": feed.template, "review": feed.review, "account": feed.account_id}
    initial["when"] = "next_slot" if feed.in_slot else "now"
    return _form_page(request, FeedForm([feed.account], _typed(request), initial=initial), feed)


def _typed(request: HttpRequest) -> dict[str, Any] | None:
    """`use` is the button for an address that a web page advertised."""
    if request.method != "POST":
        return None
    return request.POST.dict() | ({"url": request.POST["use"]} if "use" in request.POST else {})


def _form_page(request: HttpRequest, form: FeedForm, feed: Feed | None) -> HttpResponse:
    actor = actor_of(request)
    shown: dict[str, Any] = {}
    if form.is_bound:
        try:
            account, options = form.chosen()
            if "save" not in request.POST:
                shown = {"preview": managing.preview(actor, account, options), "account": account}
            elif feed:
                managing.change(actor, feed.pk, options)
                messages.success(request, "The feed was saved. Drafts that it has made stay as they are.")
                return redirect("admin:feed", feed.pk)
            else:
                added = managing.add(actor, account, options)
                messages.success(request, "The feed was added. Items that appear from now on make drafts.")
                return redirect("admin:feed", added.pk)
        except PostdeskError as error:
            advertised = error.advertised if isinstance(error, fetching.NotAFeed) else ()
            shown = {"problem": error.message, "advertised": advertised}
    title = "Edit the feed" if feed else "Add a feed"
    return site.render(request, "desk/feeds/form.html", title, form=form, feed=feed, **shown)


@require_http_methods(["GET", "POST"])
def remove(request: HttpRequest, feed_id: int) -> HttpResponse:
    if request.method == "GET":
        feed = get_object_or_404(Feed, pk=feed_id)
        return site.render(request, "desk/feeds/remove.html", "Remove the feed", feed=feed)
    with showing_errors(request):
        managing.remove(actor_of(request), feed_id)
        messages.success(request, "The feed was removed.")
    return redirect("admin:feeds")


@require_POST
def act(request: HttpRequest, feed_id: int) -> HttpResponse:
    actor, action, items = actor_of(request), request.POST.get("action"), ItemsForm(request.POST)
    with showing_errors(request):
        if action in ("pause", "resume"):
            managing.set_paused(actor, feed_id, action == "pause")
            messages.success(request, "The feed is paused." if action == "pause" else "The feed is running.")
        elif action == "poll":
            _report(request, polling.poll(actor, feed_id))
        elif action == "draft" and items.is_valid():
            _report(request, managing.make_drafts(actor, feed_id, **items.cleaned_data))
        elif action == "skip" and items.is_valid():
            messages.success(request, f"Skipped {managing.skip(actor, feed_id, **items.cleaned_data):,}.")
        elif action == "edit" and items.is_valid():
            draft = drafting.open_as_draft(actor, feed_id, items.cleaned_data["first"])
            return redirect("admin:draft_edit", draft.pk)
        else:
            raise invalid("Nothing was done. Use one of the buttons on this page.")
    return (
        redirect("admin:feed", feed_id)
        if Feed.objects.filter(pk=feed_id).exists()
        else redirect("admin:feeds")
    )


def _report(request: HttpRequest, outcome: polling.Outcome) -> None:
    is_well = not (outcome.error or outcome.refused or outcome.held)
    messages.add_message(request, messages.SUCCESS if is_well else messages.WARNING, outcome.in_words())
