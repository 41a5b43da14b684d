"""Media uploads, simple and in segments."""

import base64
import re
import time
from functools import partial

from .. import answers
from ..faults import Refusal
from ..routing import check_value, route
from ..shapes import anything, array, boolean, identifier, integer, one_of, refuse, shape, string
from ..upload import Upload

MIB = 1024 * 1024
REFUSED_SEGMENT_SIZE = 5 * MIB
LARGEST_FILE = {"photo": 5 * MIB, "animated_gif": 15 * MIB, "video": 16 * 1024 * MIB}
LARGEST_VIDEO_WITHOUT_PREMIUM = 8 * 1024 * MIB
IMAGE_SIGNATURES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG",
    "image/gif": rb"GIF8",
    "image/webp": rb"(?s)RIFF....WEBP",
}
OTHER_TYPES = (
    "image/pjpeg",
    "image/bmp",
    "image/tiff",
    "video/mp4",
    "video/quicktime",
    "video/webm",
    "video/mp2t",
)
PROGRESS = {"pending": 0, "in_progress": 50, "succeeded": 100, "failed": 50}

media_route = partial(route, scopes="media.write", base_scopes="")
check_simple_upload = shape(
    "media",
    "media_category",
    media=anything,
    media_category=one_of("tweet_image", "dm_image"),
    additional_owners=string(),
)
check_initialize = shape(
    "media_type",
    "total_bytes",
    media_type=one_of(*IMAGE_SIGNATURES, *OTHER_TYPES),
    total_bytes=integer(1, LARGEST_FILE["video"]),
    media_category=one_of(
        *(f"{use}_{kind}" for use in ("tweet", "dm") for kind in ("image", "gif", "video"))
    ),
    shared=boolean,
    additional_owners=array(identifier),
)
check_append = shape("media", "segment_index", media=anything, segment_index=integer(0, 999))
check_metadata = shape(
    "id",
    id=identifier,
    metadata=shape(
        alt_text=shape("text", text=string(0, 1000)),
        sensitive_media_warning=shape(adult_content=boolean, graphic_violence=boolean, other=boolean),
    ),
)


@media_route("POST", "/2/media/upload")
def upload_at_once(x, request):
    fields = _with_bytes(request, check_simple_upload)
    data = fields["media"]
    media_type = next((name for name, start in IMAGE_SIGNATURES.items() if re.match(start, data)), None)
    if media_type is None:
        return answers.invalid_request("media type unrecognized.")
    owners = [owner for owner in fields.get("additional_owners", "").split(",") if owner]
    upload = _begin(x, request.user, fields["media_category"], media_type, len(data), owners)
    upload.append(0, data)
    upload.state = "succeeded"
    return _describe(x, upload)


@media_route("POST", "/2/media/upload/initialize")
def initialize(x, request):
    body = check_initialize(request.json)
    media_type = body["media_type"]
    category = body.get("media_category", "tweet_" + media_type.partition("/")[0])
    if media_type.startswith("video/") != category.endswith("_video"):
        refuse("$.media_category", f"does not suit {media_type}")
    upload = _begin(
        x, request.user, category, media_type, body["total_bytes"], body.get("additional_owners", [])
    )
    return {"data": {"id": upload.id, "media_key": upload.key, "expires_after_secs": x.media_lifetime}}


@media_route("POST", "/2/media/upload/{id}/append")
def append(x, request, media_id):
    fields = _with_bytes(request, check_append)
    if len(fields["media"]) >= REFUSED_SEGMENT_SIZE:
        return answers.TOO_LARGE
    upload = _own_upload(x, request, media_id)
    if upload.state != "uploading" or not upload.append(fields["segment_index"], fields["media"]):
        return answers.invalid_request("The segment does not fit this upload.")
    return {"data": {"expires_at": int(upload.expires_at)}}


@media_route("POST", "/2/media/upload/{id}/finalize")
def finalize(x, request, media_id):
    upload = _own_upload(x, request, media_id)
    if not upload.is_whole():
        return answers.invalid_request("Segments do not add up to provided total file size.")
    if upload.state == "uploading":
        upload.coming_states = (
            ["succeeded"] if upload.kind == "photo" else list(x.processing or ["succeeded"])
        )
        upload.advance()
    return _describe(x, upload)


@media_route("GET", "/2/media/upload")
def status(x, request):
    check_value("command", request.query.get("command", "STATUS"), "STATUS")
    upload = _own_upload(x, request, check_value("media_id", request.query.get("media_id", "")))
    if upload.state == "uploading":
        return answers.invalid_request("The upload has not been finalized.")
    upload.advance()
    return _describe(x, upload)


@media_route("POST", "/2/media/metadata")
def set_metadata(x, request):
    body = check_metadata(request.json)
    upload, metadata = _own_upload(x, request, body["id"]), body.get("metadata", {})
    # X does not say whether a second call adds to the first. The awkward guess is that it replaces it.
    upload.alt_text = metadata.get("alt_text", {}).get("text")
    upload.sensitive_media_warning = metadata.get("sensitive_media_warning")
    return {"data": {"id": upload.id, "associated_metadata": metadata}}


def _with_bytes(request, check):
    """The checked fields of a multipart or JSON request, with `media` as bytes."""
    if request.json is None:
        return check(request.multipart_fields())
    fields = check(request.json)
    try:
        return fields | {"media": base64.b64decode(fields["media"], validate=True)}
    except (TypeError, ValueError):
        return refuse("$.media", "is not base64")


def _begin(x, user, category, media_type, total_bytes, owners):
    upload = Upload(
        x.next_id(), user.id, category, media_type, time.time() + x.media_lifetime, total_bytes, owners
    )
    is_plain_video = upload.kind == "video" and not user.subscription_type.startswith("Premium")
    largest = LARGEST_VIDEO_WITHOUT_PREMIUM if is_plain_video else LARGEST_FILE[upload.kind]
    if total_bytes > largest:
        raise Refusal(answers.invalid_request(f"File size exceeds {largest} bytes."))
    x.media[upload.id] = upload
    return upload


def _own_upload(x, request, media_id):
    upload = x.media.get(media_id)
    if upload is None or upload.expired or upload.owner_id != request.user.id:
        raise Refusal(answers.INVALID_MEDIA_IDS)
    return upload


def _describe(x, upload):
    data = {
        "id": upload.id,
        "media_key": upload.key,
        "size": upload.size,
        "expires_after_secs": round(upload.expires_at - time.time()),
    }
    if upload.kind == "photo":
        return {"data": data | {"image": {"image_type": upload.media_type}}}
    progress = {"state": upload.state, "progress_percent": PROGRESS[upload.state]}
    if upload.state == "failed":
        progress["error"] = {"code": 1, "name": "InvalidMedia", "message": "Unsupported video format"}
    elif upload.state != "succeeded":
        progress["check_after_secs"] = x.check_after_secs
    data["video"] = {"video_type": "video/mp4"}
    return {"data": data | ({"processing_info": progress} if x.processing else {})}
