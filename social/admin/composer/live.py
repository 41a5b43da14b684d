"""What the composer's script asks while someone types. Each answer is JSON; a refusal is {"error": words}."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from social.admin import media_progress
from social.admin.acting import actor_of
from social.admin.composer import copies
from social.admin.composer.context import Composer, require_writer
from social.admin.composer.form import Fields
from social.admin.planning import Answer, as_json, whole_number
from social.workflow.drafts import display
from social.workflow.media.library import last_alt_text, search

LIBRARY_PAGE = 48


@require_POST
@as_json
def check(request: HttpRequest) -> Answer:
    composer = Composer.of_post(request)
    context = composer.outlook()
    return {
        "counts": [
            display.count(part.text, composer.account.net, composer.fields.content_warning)
            for part in composer.fields.parts
        ],
        "limit": composer.account.max_length,
        "zone": composer.account.time_zone,
        "may_approve": context["outlook"].may_approve,
        "regions": {
            "preview": render_to_string(
                "desk/preview.html", {"account": composer.account, "content": context["outlook"].content}
            ),
            "outlook": render_to_string("desk/composer/outlook.html", context),
            "gist": render_to_string("desk/composer/gist.html", context),
            "time": render_to_string("desk/composer/time.html", context),
        },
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
    account, numbered = Composer.of_post(request).account, bool(request.POST.get("numbered"))
    return {"texts": display.split(account, request.POST.get("long_text", ""), numbered=numbered)}


@require_POST
@as_json
def attach(request: HttpRequest) -> Answer:
    composer = Composer.of_post(request)
    parts = composer.fields.parts
    part = parts[min(whole_number(request.POST.get("part", "")), len(parts) - 1)]
    upload = request.FILES.get("upload")
    with media_progress.shared(request, upload.name or "" if upload else "") as progress:
        added = composer.attach(part, upload or request.POST.get("picked", ""), progress)
    added.alt_text = last_alt_text(added.file)
    return {"html": render_to_string("desk/composer/attached.html", {"attached": added})}


def library(request: HttpRequest) -> HttpResponse:
    words = request.GET.get("q", "").replace("\0", "").strip()[:200]
    files = list(search(words)[: LIBRARY_PAGE + 1])
    context = {"files": files[:LIBRARY_PAGE], "more": len(files) > LIBRARY_PAGE, "words": words}
    return JsonResponse({"html": render_to_string("desk/composer/library.html", context)})
