"""Uploads. A file arrives in one request, and video is processed afterwards."""

import hashlib

from social.contract.media import sniff
from tests.support.fake_x.faults import Answer

from .. import answers, view
from ..routing import route
from ..state import Media


@route("POST", "/api/v2/media", "write:media")
def upload(server, request):
    limits = server.configuration["media_attachments"]
    data, description = request.files.get("file", b""), request.form.get("description", "")
    mime = sniff(data[:64])
    is_video = mime.startswith("video/")
    if mime not in limits["supported_mime_types"]:
        return answers.invalid("Validation failed: File content type is invalid, File is invalid")
    if len(data) >= (most := limits["video_size_limit" if is_video else "image_size_limit"]):
        return answers.invalid(f"Validation failed: File file size must be less than {most} Bytes")
    if len(description) > limits["description_limit"]:
        return answers.invalid("Validation failed: Description is too long")
    waiting = list(server.processing) if is_video else []
    digest = hashlib.sha256(data).hexdigest()
    media = Media(server.new_id(), request.user, digest, len(data), mime, description, waiting)
    server.media[media.id] = media
    return Answer(202 if waiting else 200, view.attachment(server, media))


@route("GET", "/api/v1/media/{id}", "write:media")
def ask_after(server, request, media_id):
    if not (media := unattached(server, request.user, media_id)):
        return answers.NOT_FOUND
    if media.waiting[:1] == [422]:
        return answers.invalid("Error processing thumbnail for uploaded media")
    status = media.waiting.pop(0) if media.waiting else 200
    return Answer(status, view.attachment(server, media))


@route("PUT", "/api/v1/media/{id}", "write:media")
def describe(server, request, media_id):
    if not (media := unattached(server, request.user, media_id)):
        return answers.NOT_FOUND
    description = (request.json or request.form).get("description", "")
    if len(description) > server.configuration["media_attachments"]["description_limit"]:
        return answers.invalid("Validation failed: Description is too long")
    media.description = description
    return view.attachment(server, media)


def unattached(server, user, media_id):
    media = server.media.get(str(media_id))
    return media if media and media.owner is user and media.post is None else None
