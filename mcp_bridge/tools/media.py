"""Uploading media, in both the `publish` and the `twitter` toolset."""

from typing import TYPE_CHECKING

from mcp_bridge.media_sources import ALT_TEXT, FILE, progress_of, source_of
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from social.contract.actors import Profile
from social.contract.endpoints import UPLOAD_IMAGE, UPLOAD_STATUS
from social.contract.errors import invalid

if TYPE_CHECKING:
    from social.workflow.media.direct import Checked, Done


def _upload(call: Call) -> "Done":
    from social.workflow.media import direct

    progress = progress_of(call)
    source = source_of(call, progress)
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
        progress = progress_of(call)
        source, alt_text = source_of(call, progress), call["alt_text"] or ""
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
    from social.workflow.media import direct, ledger, library_ids

    if library_ids.is_library_id(call["media_id"]):
        raise invalid(
            "That id names a file of the library, so there is no upload to follow. Use it in a post."
        )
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
            ALT_TEXT,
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
            *FILE,
            Argument("dry_run", Kind.BOOLEAN, "Only check the file.", default=False),
            ACCOUNT,
        ),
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
