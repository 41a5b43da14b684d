"""The composer's two pages. They work without JavaScript; `live` adds the rest."""

from contextlib import suppress
from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from social.admin.acting import actor_of
from social.admin.composer.context import Composer, chosen_account, draft_to_edit
from social.admin.composer.form import SWITCHES, Attached, Fields, PartFields
from social.admin.planning import status_message, whole_number
from social.admin.site import site
from social.contract.content import MAX_PARTS, REPLY_SETTING_LABELS
from social.contract.errors import PostdeskError, invalid
from social.contract.times import as_typed, in_words
from social.models import Account, Draft
from social.workflow.accounts import lookup
from social.workflow.core.addresses import admin_path
from social.workflow.drafts import composing, storage, writing
from social.workflow.drafts.moves import cannot
from social.workflow.media import library


def add(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    accounts = lookup.usable_by(actor)
    if not accounts:
        return site.render(request, "desk/composer/no_account.html", "New post")
    posted = request.method == "POST"
    usual = min(accounts, key=lambda each: each.is_sandbox)
    composer = Composer(actor, usual, Fields.of_post(request.POST) if posted else Fields())
    errors = []
    if posted or request.GET.get("account"):
        try:
            typed = (request.POST if posted else request.GET).get("account", "")
            composer.account = chosen_account(accounts, typed)
        except PostdeskError as error:
            errors.append(error.message)
    if posted:
        return _act(request, composer, errors)
    _prefill_time(composer.fields, composer.account, request.GET.get("when", ""), "slot" in request.GET)
    if file := library.find(request.GET.get("media", "")):
        composer.fields.parts[0].attached.append(Attached(file, library.last_alt_text(file)))
    return _page(request, composer, errors)


def edit(request: HttpRequest, draft_id: int) -> HttpResponse:
    actor = actor_of(request)
    draft = draft_to_edit(actor, draft_id)
    if request.method == "POST":
        return _act(request, Composer(actor, draft.account, Fields.of_post(request.POST), draft), [])
    if not writing.is_editable(draft):
        messages.error(request, cannot(draft, "edited").message)
        return redirect(admin_path("draft", draft.pk))
    return _page(request, Composer(actor, draft.account, Fields.of_draft(draft), draft), [])


def _prefill_time(fields: Fields, account: Account, when: str, in_slot: bool) -> None:
    fields.next_slot = when == "next_slot"
    with suppress(PostdeskError):
        when = as_typed(composing.typed_moment(account, when), account.zone)
    fields.set_time("" if fields.next_slot else when)
    fields.slot = when if in_slot else ""


def _act(request: HttpRequest, composer: Composer, errors: list[str]) -> HttpResponse:
    errors = errors + _attach_uploads(request, composer)
    action = request.POST.get("action", composing.Step.SAVE)
    try:
        if action not in list(composing.Step):
            _rearrange(composer.fields.parts, action)
        elif not errors:
            return _save(request, composer, composing.Step(action))
    except writing.EditConflict:
        return _page(request, composer, [], conflict=True)
    except PostdeskError as error:
        errors.append(error.message)
    return _page(request, composer, errors)


def _attach_uploads(request: HttpRequest, composer: Composer) -> list[str]:
    refusals = []
    for number, part in enumerate(composer.fields.parts):
        for upload in request.FILES.getlist(f"file-{number}"):
            try:
                for note in composer.attach(part, upload).file.notes:
                    messages.info(request, f"{upload.name}: {note}")
            except PostdeskError as error:
                refusals.append(f"{upload.name} was not attached. {error.message}")
    return refusals


def _rearrange(parts: list[PartFields], action: str) -> None:
    """The buttons that JavaScript otherwise answers."""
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


def _save(request: HttpRequest, composer: Composer, step: composing.Step) -> HttpResponse:
    work, kept = composer.work(), None
    for part in work.content.parts:
        for item in part.media:
            library.media_of(item.sha256)
    if composer.draft:
        draft, kept = composing.update(composer.actor, composer.draft.pk, work, step)
    else:
        work = replace(work, when_was=None)
        draft = composing.create(composer.actor, composer.account, work, step, composer.fields.token)
    messages.success(request, status_message(draft))
    if kept:
        note = 'The version that you saved over is kept as <a href="{}">{}</a>.'
        messages.info(request, format_html(note, admin_path("draft", kept.pk), kept))
    return redirect(admin_path("draft", draft.pk))


def _page(
    request: HttpRequest, composer: Composer, errors: list[str], conflict: bool = False
) -> HttpResponse:
    draft, fields, theirs = composer.draft, composer.fields, None
    if draft:
        if request.method == "POST":
            draft.refresh_from_db()
        for index in draft.parts.exclude(tweet_id="").values_list("index", flat=True):
            for part in fields.parts[index : index + 1]:
                part.posted = True
        if conflict:
            theirs = _show_conflict(fields, draft)
    return site.render(
        request,
        "desk/composer/page.html",
        f"Edit draft {draft.pk}" if draft else "New post",
        accounts=[] if draft else lookup.usable_by(composer.actor),
        errors=errors,
        theirs=theirs,
        uneditable=draft is not None and not writing.is_editable(draft),
        unsaved=request.method == "POST",
        blank_part=PartFields(),
        max_parts=MAX_PARTS,
        switches=SWITCHES,
        reply_settings=REPLY_SETTING_LABELS,
        back=admin_path("draft", draft.pk) if draft else reverse("admin:index"),
        **composer.outlook(),
    )


def _show_conflict(fields: Fields, draft: Draft) -> dict[str, object]:
    """Having seen the other version, the writer may save over it."""
    fields.replacing = fields.replacing or fields.based_on not in ("", draft.content_hash)
    fields.start_from(draft)
    at = draft.scheduled_for
    return {"content": storage.load(draft), "at": in_words(at, draft.account.zone) if at else ""}
