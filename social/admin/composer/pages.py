"""The composer's two pages. They work without JavaScript; `live` adds the rest."""

import hashlib
from contextlib import suppress
from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode

from social.admin.acting import actor_of
from social.admin.composer import conflicts, copies, regions, tabs
from social.admin.composer.context import Composer, chosen_account, draft_to_edit, require_writer
from social.admin.composer.form import SWITCHES, TAB_FIELD, Attached, Fields, PartFields, prefix_of
from social.admin.planning import status_message, whole_number
from social.admin.site import site
from social.contract.content import MAX_PARTS, REPLY_SETTING_LABELS, VISIBILITY_LABELS
from social.contract.errors import PostdeskError, invalid
from social.contract.states import STOPPED
from social.contract.times import as_typed
from social.models import Account, Draft
from social.templatetags.desk import with_network
from social.workflow.accounts import lookup
from social.workflow.core.addresses import admin_path
from social.workflow.drafts import autosaves, composing, composing_groups, writing
from social.workflow.drafts.moves import cannot
from social.workflow.inbox import mentions
from social.workflow.media import library


def add(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    accounts = lookup.usable_by(actor)
    if not accounts:
        return site.render(request, "desk/composer/no_account.html", "New post")
    posted = request.method == "POST"
    fields = Fields.of_post(request.POST) if posted else Fields()
    named = (request.POST if posted else request.GET).get("account", "")
    copy = None if posted else autosaves.find(actor, request.GET.get("copy", ""))
    if copy and copy.draft_id:
        # Back, after saving: the page is that draft's now.
        return redirect(_address(copy.draft_id, copy.token))
    if copy and copy.fields:
        fields, named = copies.restore(copy)
    composer, errors = Composer(actor, min(accounts, key=lookup.preference), fields), []
    if posted or named:
        try:
            composer.account = chosen_account(accounts, named)
        except PostdeskError as error:
            errors.append(error.message)
    if posted:
        if source := request.POST.get("draft"):
            if Draft.objects.filter(pk=whole_number(source), after_draft__isnull=False).exists():
                draft = draft_to_edit(actor, whole_number(source))
                return _act(request, Composer(actor, draft.account, fields, draft), [], beside=True)
            fields.branch_off()
        return _act(request, composer, errors)
    if not fields.restored.token:
        _prefill_time(fields, composer.account, request.GET.get("when", ""), "slot" in request.GET)
        if file := library.find(request.GET.get("media", "")):
            fields.parts[0].attached.append(Attached(file, library.last_alt_text(file)))
        if not posted and "mention" in request.GET:
            errors += _prefill_reply(composer, request.GET["mention"])
    return _page(request, composer, errors)


def edit(request: HttpRequest, draft_id: int) -> HttpResponse:
    actor = actor_of(request)
    draft = draft_to_edit(actor, draft_id)
    if request.method == "POST":
        return _act(request, Composer(actor, draft.account, Fields.of_post(request.POST), draft), [])
    token = request.GET.get("copy")
    copy = autosaves.find(actor, token) if token else copies.latest_of(actor, draft)
    if copy and copy.fields and copy.draft_id == draft.pk:
        composer = Composer(actor, draft.account, copies.restore(copy)[0], draft)
        return _page(request, composer, [], conflict=any(map(conflicts.is_outdated, composer.members())))
    if not writing.is_editable(draft):
        messages.error(request, cannot(draft, "edited").message)
        return redirect(admin_path("draft", draft.pk))
    together = composing_groups.edited_together(actor, draft)
    fields = tabs.of_group(together) if together[1:] else Fields.of_draft(draft)
    return _page(request, Composer(actor, draft.account, fields, draft), [])


def _address(draft_id: int | None, copy: str = "") -> str:
    page = reverse("admin:draft_edit", args=[draft_id]) if draft_id else reverse("admin:social_draft_add")
    return f"{page}?{urlencode({'copy': copy})}" if copy else page


def _prefill_time(fields: Fields, account: Account, when: str, in_slot: bool) -> None:
    fields.next_slot = when == "next_slot"
    with suppress(PostdeskError):
        when = as_typed(composing.typed_moment(account, when), account.zone)
    fields.set_time("" if fields.next_slot else when)
    fields.slot = when if in_slot else ""


def _prefill_reply(composer: Composer, mention_id: str) -> list[str]:
    try:
        mention = mentions.find(composer.actor, mention_id)
    except PostdeskError as error:
        return [error.message]
    fields, reply = composer.fields, mentions.reply_fields(mention)
    composer.account, fields.parts[0].text = mention.account, reply.get("text", "")
    fields.reply_to, fields.visibility = reply["reply_to"], reply.get("visibility", "")
    return []


def _act(request: HttpRequest, composer: Composer, errors: list[str], beside: bool = False) -> HttpResponse:
    actor, fields, conflict = composer.actor, composer.fields, False
    try:
        require_writer(actor, fields)
    except PostdeskError as error:
        return _page(request, composer, [error.message])
    action = request.POST.get("action", composing.Step.SAVE)
    if action == "discard":
        copies.drop(composer)
        messages.info(request, "The autosaved copy is discarded.")
        return redirect(_address(composer.draft.pk if composer.draft else None, fields.token))
    errors = errors + _attach_uploads(request, composer)
    try:
        if action.startswith("discard:"):
            autosaves.discard(actor, action.removeprefix("discard:"))
        elif action not in list(composing.Step):
            _rearrange(fields, action)
        elif not errors:
            return _save(request, composer, composing.Step(action), beside)
    except writing.EditConflict:
        conflict = True
    except PostdeskError as error:
        errors.append(error.message)
    composer = composer if composer.draft else _as_saved_before(composer)
    fields.revision += 1
    with suppress(PostdeskError):  # the page's script tries again, and says why
        copies.keep(composer)
    return _page(request, composer, errors, conflict)


def _as_saved_before(composer: Composer) -> Composer:
    """A form that has been saved once is the form of what it made."""
    fields = composer.fields
    forms = composing_groups.saved_forms(composer.actor, composer.accounts, fields.token)
    if (first := forms.pop(composer.account.pk, None)) is None:
        return composer
    fields.based_on, fields.when_was = first.based_on, first.when_was
    for account_id, form in forms.items():
        tab = fields.tabs[account_id] = fields.tab(account_id)
        tab.based_on, tab.when_was = form.based_on, form.when_was
    return replace(composer, draft=first.draft)


def _attach_uploads(request: HttpRequest, composer: Composer) -> list[str]:
    refusals = []
    lists = composer.fields.part_lists()
    for tab, number, part in [(tab, *each) for tab, parts in lists.items() for each in enumerate(parts)]:
        for upload in request.FILES.getlist(f"{tab}file-{number}"):
            try:
                for note in composer.on_tab(tab).attach(part, upload).file.notes:
                    messages.info(request, f"{upload.name}: {note}")
            except PostdeskError as error:
                refusals.append(f"{upload.name} was not attached. {error.message}")
    return refusals


def _rearrange(fields: Fields, action: str) -> None:
    """The buttons that JavaScript otherwise answers."""
    parts = fields.parts
    if on_tab := TAB_FIELD.fullmatch(action):
        parts, action = fields.tab(int(on_tab[1])).parts, on_tab[2]
    name, *numbers = action.split(":")
    match [name, *map(whole_number, numbers)]:
        case ["add_part"]:
            parts.append(PartFields())
        case ["remove_part", int(part)] if part < len(parts):
            parts[:] = [*parts[:part], *parts[part + 1 :]] or [PartFields()]
        case ["detach", int(part), int(file)] if part < len(parts):
            del parts[part].attached[file : file + 1]
        case ["preview"]:
            pass
        case _:
            raise invalid("Nothing was saved. Use one of the buttons on this page.")


def _save(request: HttpRequest, composer: Composer, step: composing.Step, beside: bool) -> HttpResponse:
    """With `beside`, a follow-up is saved as another follow-up of its parent."""
    actor, fields, works = composer.actor, composer.fields, composer.works()
    if set(fields.also) - {account.pk for account in works}:
        raise invalid("One of the ticked accounts cannot be used any more. Check the rest, and press again.")
    for sha256 in {
        item.sha256 for work in works.values() for part in work.content.parts for item in part.media
    }:
        library.media_of(sha256)
    if beside:
        content = works[composer.account].content
        key = hashlib.sha256(ascii((actor.key, fields.token, content)).encode()).hexdigest()
        new = writing.create(actor, composer.account, content, idempotency_key=key, finished=False)
        saved = composing_groups.Saved([new])
    elif composer.draft:
        saved = composing_groups.update(actor, composer.draft.pk, works, step, composer.unticked())
    else:
        works = {account: replace(work, when_was=None) for account, work in works.items()}
        saved = composing_groups.create(actor, works, step, fields.token)
    first = next((each for each in saved.drafts if each.account == composer.account), saved.drafts[0])
    copies.drop(composer, saved_as=first)
    for draft in saved.drafts:
        if step is composing.Step.SAVE and draft.state in STOPPED:
            words = f"{draft} is saved. It is still {draft.state}, and waits to be resumed."
        else:
            words = status_message(draft)
        messages.success(request, f"{with_network(draft.account)}: {words}" if saved.drafts[1:] else words)
    for kept in saved.kept:
        note = 'The version that you saved over is kept as <a href="{}">{}</a>.'
        messages.info(request, format_html(note, admin_path("draft", kept.pk), kept))
    return redirect(admin_path("draft", first.pk))


def _page(
    request: HttpRequest, composer: Composer, errors: list[str], conflict: bool = False
) -> HttpResponse:
    draft, fields, versions = composer.draft, composer.fields, {}
    if draft and request.method == "POST":
        draft.refresh_from_db()
    composer = replace(composer)  # reads the group anew
    if draft:
        for index in draft.parts.exclude(tweet_id="").values_list("index", flat=True):
            for part in fields.parts[index : index + 1]:
                part.posted = True
        if conflict:
            errors = errors + conflicts.take_up_accounts(composer, draft)
            versions = conflicts.their_versions(composer)
    shown, choices = regions.of(composer), composer.choices
    return site.render(
        request,
        "desk/composer/page.html",
        f"Edit draft {draft.pk}" if draft else "New post",
        accounts=choices,
        chosen=composer.accounts,
        tabs=[_tab(composer, each) for each in choices] if choices[1:] or composer.has_tabs else [],
        left_out=[each for each in composer.stored.values() if each.account not in choices],
        errors=errors,
        replied_to=mentions.replied_to(composer.actor, composer.account, fields.reply_to),
        conflicts=[
            render_to_string("desk/composer/conflict.html", context | {"theirs": theirs})
            for context in shown.contexts
            if (theirs := versions.get(context["account"]))
        ],
        replacing=any(member.fields.replacing for member in shown.members),
        uneditable=draft is not None and not writing.is_editable(draft),
        unsaved=request.method == "POST",
        address=_address(draft.pk if draft else None),
        copies=[(copy, _address(copy.draft_id, copy.token)) for copy in copies.others(composer)],
        keep_days=autosaves.KEEP.days,
        blank_part=PartFields(),
        max_parts=MAX_PARTS,
        switches=SWITCHES,
        reply_settings=REPLY_SETTING_LABELS,
        visibilities=VISIBILITY_LABELS,
        back=admin_path("draft", draft.pk) if draft else reverse("admin:index"),
        regions=shown.html,
        may_approve=shown.may_approve,
        offered=shown.offered,
        options_title=tabs.options_title(shown.offered),
        **shown.contexts[0] | {"fields": fields, "prefix": ""},
    )


def _tab(composer: Composer, account: Account) -> dict[str, object]:
    names = tabs.offered(account.net)
    return {
        "account": account,
        "prefix": prefix_of(account.pk),
        "fields": composer.fields.tab(account.pk),
        "offered": sorted(names),
        "options_title": f"Options for {account.net.label}",
        "shown": composer.has_tabs and account in composer.accounts,
    }
