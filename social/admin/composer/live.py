"""What the composer's script asks while someone types. Each answer is JSON; a refusal is {"error": words}."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from social.admin import media_progress
from social.admin.acting import actor_of
from social.admin.composer import copies, regions, tabs
from social.admin.composer.context import Composer, require_writer
from social.admin.composer.form import Fields
from social.admin.planning import Answer, as_json, whole_number
from social.workflow.drafts import display
from social.workflow.media.library import last_alt_text, search

LIBRARY_PAGE = 48
_SAMPLE = 2000  # characters of a long text, enough to tell who has the least room for it


@require_POST
@as_json
def check(request: HttpRequest) -> Answer:
    composer = Composer.of_post(request)
    shown = regions.of(composer)
    parts = composer.fields.parts
    shared = _counts([(regions.tightest(shown.members, part.text), part.text) for part in parts])
    by_tab = {"": shared}
    for member, context in zip(shown.members, shown.contexts, strict=True):
        if composer.has_tabs:
            counts = _counts([(member, part.text) for part in member.fields.parts])
            by_tab[context["prefix"]] = counts | {"unready": regions.is_unready(context)}
    return {
        "tabs": by_tab,
        "offered": sorted(shown.offered),
        "options_title": tabs.options_title(shown.offered),
        "zone": composer.account.time_zone,
        "may_approve": shown.may_approve,
        "regions": shown.html,
    }


def _counts(texts: list[tuple[Composer, str]]) -> Answer:
    return {
        "counts": [regions.count(member, text) for member, text in texts],
        "limits": [member.account.max_length for member, _ in texts],
    }


@require_POST
@as_json
def autosave(request: HttpRequest) -> Answer:
    """With no work in it, the request only asks whether its writer is signed in."""
    if "token" not in request.POST:
        require_writer(actor_of(request), Fields.of_post(request.POST))
        return {"kept": False}
    return {"kept": copies.keep(Composer.of_post(request))}


@require_POST
@as_json
def split(request: HttpRequest) -> Answer:
    composer, text, tab = (
        Composer.of_post(request),
        request.POST.get("long_text", ""),
        request.POST.get("tab"),
    )
    member = composer.on_tab(tab) if tab else regions.tightest(composer.members(), text[:_SAMPLE])
    numbered, warning = bool(request.POST.get("numbered")), member.fields.content_warning
    return {"texts": display.split(member.account, text, numbered=numbered, content_warning=warning)}


@require_POST
@as_json
def attach(request: HttpRequest) -> Answer:
    composer = Composer.of_post(request)
    tab = request.POST.get("tab", "")
    parts = composer.fields.part_lists().get(tab, composer.fields.parts)
    part = parts[min(whole_number(request.POST.get("part", "")), len(parts) - 1)]
    upload = request.FILES.get("upload")
    with media_progress.shared(request, upload.name or "" if upload else "") as progress:
        added = composer.on_tab(tab).attach(part, upload or request.POST.get("picked", ""), progress)
    added.alt_text = last_alt_text(added.file)
    return {"html": render_to_string("desk/composer/attached.html", {"attached": added})}


def library(request: HttpRequest) -> HttpResponse:
    words = request.GET.get("q", "").replace("\0", "").strip()[:200]
    files = list(search(words)[: LIBRARY_PAGE + 1])
    context = {"files": files[:LIBRARY_PAGE], "more": len(files) > LIBRARY_PAGE, "words": words}
    return JsonResponse({"html": render_to_string("desk/composer/library.html", context)})
