"""What the composer's script asks while someone types. Each answer is JSON; a refusal is {"error": words}."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from social.admin.composer.context import Composer
from social.admin.planning import Answer, as_json, whole_number
from social.models import MediaFile
from social.workflow.drafts import display

LIBRARY_PAGE = 48


@require_POST
@as_json
def check(request: HttpRequest) -> Answer:
    composer = Composer.of_post(request)
    context = composer.outlook()
    return {
        "counts": [display.count(part.text) for part in composer.fields.parts],
        "limit": composer.account.max_length,
        "zone": composer.account.time_zone,
        "may_approve": context["outlook"].may_approve,
        "regions": {
            "preview": render_to_string(
                "desk/preview.html", {"account": composer.account, "content": context["outlook"].content}
            ),
            "outlook": render_to_string("desk/composer/outlook.html", context),
            "time": render_to_string("desk/composer/time.html", context),
        },
    }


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
    added = composer.attach(part, request.FILES.get("upload") or request.POST.get("picked", ""))
    return {"html": render_to_string("desk/composer/attached.html", {"attached": added})}


def library(request: HttpRequest) -> HttpResponse:
    words = request.GET.get("q", "").replace("\0", "").strip()[:200]
    files = list(
        MediaFile.objects.filter(name__icontains=words).order_by("-last_added_at")[: LIBRARY_PAGE + 1]
    )
    context = {"files": files[:LIBRARY_PAGE], "more": len(files) > LIBRARY_PAGE, "words": words}
    return JsonResponse({"html": render_to_string("desk/composer/library.html", context)})
