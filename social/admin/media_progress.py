"""Lets a page ask how far the file that it sent has come. The page makes up a token for the purpose."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.http import HttpRequest, JsonResponse

from social.admin.acting import actor_of
from social.workflow.core.shared_progress import progress_of, sharing_progress
from social.workflow.media.progress import Progress


@contextmanager
def shared(request: HttpRequest, name: str) -> Iterator[Progress]:
    with sharing_progress(actor_of(request), request.POST.get("progress", "")) as share:
        yield Progress(lambda _, words: share(f"{name}: {words}" if name else words, 0, 0))


def media_progress(request: HttpRequest) -> JsonResponse:
    return JsonResponse(progress_of(actor_of(request), request.GET.get("token", "")))
