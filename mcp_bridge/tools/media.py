"""Uploading media, in both the `publish` and the `twitter` toolset."""

from typing import TYPE_CHECKING

from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from social.contract.actors import Profile
from social.contract.content import MAX_ALT_TEXT
from social.contract.endpoints import UPLOAD_IMAGE, UPLOAD_STATUS
from social.contract.errors import forbidden, invalid

if TYPE_CHECKING:
    from social.workflow.media.direct import Checked, Done
    from social.workflow.media.intake import Source
    from social.workflow.media.progress import Progress

_SOURCES = ("file_path", "media_url", "data_base64")
_ALT_TEXT = Argument(
    "alt_text", description="Describes it for people who cannot see it.", maximum=MAX_ALT_TEXT
)


def _progress(call: Call) -> "Progress":
    from social.workflow.media.progress import Progress

    return Progress(lambda percent, words: call.progress(percent, 100, words))


def _source(call: Call, progress: "Progress") -> "Source":
    from social.workflow.media import intake

    given = [name for name in _SOURCES if call[name]]
    if len(given) != 1:
        found = f"You gave {' and '.join(given)}." if given else "All are missing or empty."
        raise invalid(f"Give exactly one of file_path, media_url and data_base64. {found}")
    if call["media_url"]:
        return intake.from_url(call["media_url"], progress)
    if call["data_base64"]:
        return intake.from_base64(call["data_base64"])
    if not call.local:
        raise forbidden("Over HTTP, file_path cannot name the server's files. Use media_url or data_base64.")
    return intake.from_path(call["file_path"])


def _upload(call: Call) -> "Done":
    from social.workflow.media import direct

    progress = _progress(call)
    source = _source(call, progress)
    return direct.upload(call.actor, call.account(), source, call["alt_text"] or "", progress)


def _described(checked: "Checked") -> Data:
    from social.workflow.media.limits import Plan

    file = checked.file
    plan = Plan.of(file.kind, file.size)
    return {
        "media_type": file.mime,
        "file_size_bytes": file.size,
        "upload_strategy": plan.strategy,
        "segment_count": plan.segments,
        "processing_required": plan.processing_required,
        "alt_text": checked.alt_text or None,
        "notes": list(file.notes),
    }


def _x_upload_media(call: Call) -> Data:
    from social.workflow.media import direct, ledger

    if call["dry_run"]:
        progress = _progress(call)
        source, alt_text = _source(call, progress), call["alt_text"] or ""
        checked = direct.check(call.actor, call.account_for_dry_run(), source, alt_text, progress)
        cost = {"estimated_cost_usd": float(checked.cost)}
        return {"dry_run": True, "valid": True} | _described(checked) | cost
    done = _upload(call)
    return {
        "media_id": done.upload.media_id,
        **_described(done.checked),
        "cached": done.cached,
        "file_hash": done.checked.file.source_sha256,
        "expires_after_secs": ledger.seconds_left(done.upload),
    }


def _upload_media(call: Call) -> Data:
    done = _upload(call)
    return {"media_id": done.upload.media_id, "notes": list(done.checked.file.notes)}


def _twitter_upload_media(call: Call) -> Data:
    from social.workflow.media import ledger

    if not call["media_url"]:
        raise invalid("media_url is empty. Give the http:// or https:// address of the file.")
    done = _upload(call)
    file = done.checked.file
    remarks = [f"The {file.kind} {'was already' if done.cached else 'is'} uploaded", *file.notes]
    if file.kind != call["media_type"]:
        remarks.append(f"media_type said {call['media_type']}, but the file's own bytes decide")
    return {
        "message": ". ".join([*remarks, "Pass media_id in media_ids."]),
        "media_id": done.upload.media_id,
        "expires_after_secs": ledger.seconds_left(done.upload),
    }


def _x_get_media_status(call: Call) -> Data:
    from social.workflow.media import direct, ledger

    upload = direct.look_up(call.actor, call.account(), call["media_id"])
    status = ledger.detailed_status(upload)
    return {
        "media_id": upload.media_id,
        "status": status,
        "progress_percent": upload.progress_percent,
        "expires_after_secs": None if status == ledger.Status.FAILED else ledger.seconds_left(upload),
        "error": ledger.problem(upload) or None,
    }


TOOLS = [
    Tool(
        "twitter_upload_media",
        "twitter",
        Profile.WRITE,
        "Upload an image, GIF or video from a URL. Returns a media_id for twitter_create_tweet.",
        _twitter_upload_media,
        (
            Argument("media_url", required=True),
            Argument("media_type", required=True, choices=("image", "video", "gif")),
            _ALT_TEXT,
            ACCOUNT,
        ),
        endpoints=(UPLOAD_IMAGE,),
        impact=Impact.CHANGES,
        flat=True,
    ),
    Tool(
        "x_upload_media",
        "publish",
        Profile.WRITE,
        "Upload an image, GIF (15 MB) or video from one source, scaled or converted to fit. Returns a "
        "media_id for media_ids; it stays usable after it expires.",
        _x_upload_media,
        (
            Argument("file_path", description="Not over HTTP."),
            Argument("media_url"),
            Argument("data_base64"),
            _ALT_TEXT,
            Argument("dry_run", Kind.BOOLEAN, "Only check the file.", default=False),
            ACCOUNT,
        ),
        endpoints=(UPLOAD_IMAGE,),
        impact=Impact.CHANGES,
    ),
    Tool(
        "upload_media",
        "drafts",
        Profile.WRITE,
        "Upload an image or video for an account on any network. Returns a media_id for media_ids.",
        _upload_media,
        (*map(Argument, _SOURCES), Argument("alt_text", maximum=MAX_ALT_TEXT), ACCOUNT),
        endpoints=(UPLOAD_IMAGE,),
        impact=Impact.CHANGES,
    ),
    Tool(
        "x_get_media_status",
        "publish",
        Profile.WRITE,
        "See whether an upload is ready, processing, expired or failed.",
        _x_get_media_status,
        (Argument("media_id", Kind.ID, required=True), ACCOUNT),
        endpoints=(UPLOAD_STATUS,),
    ),
]
