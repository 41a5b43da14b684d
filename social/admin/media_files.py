"""Serves stored files to signed-in staff: the very bytes that are sent."""

import re

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect

from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.models import MediaFile
from social.workflow.media import library, store

_RANGE = re.compile(r"bytes=([0-9]{0,19})-([0-9]{0,19})")
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cross-Origin-Resource-Policy": "same-origin"}


def file_or_404(sha256: str) -> MediaFile:
    file = library.find(sha256)
    if file is None:
        raise Http404("There is no such file.")
    return file


def media_file(request: HttpRequest, sha256: str) -> HttpResponseBase:
    file = file_or_404(sha256)
    try:
        store.require_present(file)
    except PostdeskError as error:
        return _unavailable(error)
    headers = _HEADERS | {
        "Accept-Ranges": "bytes",
        "Content-Disposition": f'inline; filename="{sha256[:12]}.{store.extension(file.mime)}"',
    }
    asked = _asked_range(request.headers.get("Range", ""), file.size)
    if asked is not None and not asked:
        return HttpResponse(status=416, headers=headers | {"Content-Range": f"bytes */{file.size}"})
    if asked:
        headers["Content-Range"] = f"bytes {asked[0]}-{asked[-1]}/{file.size}"
    span = asked or range(file.size)
    return StreamingHttpResponse(
        () if request.method == "HEAD" else store.read(file, span.start, len(span)),
        status=206 if asked else 200,
        content_type=file.mime,
        headers=headers | {"Content-Length": str(len(span))},
    )


def media_thumbnail(request: HttpRequest, sha256: str) -> HttpResponse:
    try:
        return HttpResponse(
            library.thumbnail(file_or_404(sha256)), content_type="image/webp", headers=_HEADERS
        )
    except MediaTooLarge:  # stored under a wider limit on pixels; the browser scales it
        return redirect("admin:media_file", sha256)
    except PostdeskError as error:
        return _unavailable(error)


def _unavailable(error: PostdeskError) -> HttpResponse:
    if error.code is not Code.X_UNAVAILABLE:
        raise Http404(error.message) from error
    return HttpResponse(error.message, status=503, content_type="text/plain; charset=utf-8")


def _asked_range(header: str, size: int) -> range | None:
    """Empty if it lies outside the file. None for anything but one valid range, which gets the whole file."""
    found = _RANGE.fullmatch(header.strip())
    first, last = found.groups() if found else ("", "")
    if not first:
        return range(max(0, size - int(last)), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)
