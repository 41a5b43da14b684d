"""Every address here is the test's own loopback server."""

import base64
import hashlib
import json
import os

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from mcp_bridge.schemas import listing
from mcp_bridge.tools.media import TOOLS
from social.contract.errors import PostdeskError
from social.contract.media import MB
from social.models import AuditLog, MediaFile, MediaUpload
from social.workflow.delivery import holds
from social.workflow.media import uploads
from tests.support import media_files as files
from tests.support.fake_x import answers
from tests.support.file_site import serving
from tests.support.full_disk import full_disk
from tests.support.mcp import McpAgent
from tests.support.media import IMAGE, files_on_disk, stored
from tests.support.oauth import connect
from tests.support.videos import phone_video, played

UPLOAD, FLAT_UPLOAD, STATUS = "x_upload_media", "twitter_upload_media", "x_get_media_status"


def encoded(data):
    return base64.b64encode(data).decode()


@pytest.fixture
def bot(account, x):
    x.check_after_secs = 0
    return McpAgent()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


@pytest.fixture
def path_of(folder):
    def write(data, name="file.png"):
        (folder / name).write_bytes(data)
        return str(folder / name)

    return write


@pytest.fixture
def url_of(folder, path_of, settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    with serving(folder) as url:
        yield lambda data, name="file.png": path_of(data, name).replace(str(folder), url)


def test_one_file_by_path_url_and_base64_is_one_upload(bot, x, path_of, url_of):
    data = files.png()
    first = bot.data(UPLOAD, file_path=path_of(data), alt_text="A chart\r\nof sales")

    assert 86_000 < first.pop("expires_after_secs") <= 86_400
    assert first == {
        "media_id": next(iter(x.media)),
        "media_type": "image/png",
        "file_size_bytes": len(data),
        "upload_strategy": "simple",
        "segment_count": 1,
        "processing_required": False,
        "cached": False,
        "file_hash": hashlib.sha256(data).hexdigest(),
        "alt_text": "A chart\nof sales",
        "notes": [],
    }
    x.requests.clear()
    for source in ({"media_url": url_of(data)}, {"data_base64": encoded(data)}):
        again = bot.data(UPLOAD, alt_text="A chart\nof sales", **source)
        assert (again["media_id"], again["cached"]) == (first["media_id"], True)
    assert (x.requests, len(files_on_disk())) == ([], 1)
    verbs = AuditLog.objects.filter(action=UPLOAD).order_by("pk").values_list("verb", flat=True)
    assert list(verbs) == ["upload", "reuse_upload", "reuse_upload"]


def test_a_video_returns_after_processing_and_reports_progress(bot, x, url_of):
    x.processing = ["pending", "in_progress", "succeeded"]

    data = bot.data(UPLOAD, media_url=url_of(files.mp4(data_bytes=5 * MB)))

    assert (data["upload_strategy"], data["segment_count"], data["processing_required"]) == (
        "chunked",
        2,
        True,
    )
    assert (x.media[data["media_id"]].state, data["cached"]) == ("succeeded", False)
    percents, _, words = zip(*bot.progress, strict=True)
    assert list(percents) == sorted(set(percents))
    assert list(dict.fromkeys(words)) == ["Downloading", "Uploading", "Processing the file"]


@pytest.mark.parametrize(
    ("data", "mime", "strategy"),
    [
        (files.webp(), "image/webp", "simple"),
        (files.heic(), "image/jpeg", "simple"),
        (files.phone_jpeg(), "image/jpeg", "simple"),
        (files.saved(files.picture(), "GIF"), "image/gif", "simple"),
        (files.animated_gif(), "image/gif", "chunked"),
        (files.mp4(mov=True), "video/quicktime", "chunked"),
    ],
    ids=["webp", "heic", "phone", "still gif", "animated gif", "mov"],
)
def test_the_bytes_decide_and_x_gets_the_stored_copy(bot, x, path_of, data, mime, strategy):
    result = bot.data(UPLOAD, file_path=path_of(data, "named.jpg"))

    assert (result["media_type"], result["upload_strategy"]) == (mime, strategy)
    assert result["file_hash"] == hashlib.sha256(data).hexdigest()
    assert x.media[result["media_id"]].sha256 == hashlib.sha256(files_on_disk()[0].read_bytes()).hexdigest()


def test_a_dry_run_needs_no_account_and_keeps_nothing(db, x, path_of):
    bot = McpAgent()
    with CaptureQueriesContext(connection) as queries:
        data = bot.data(UPLOAD, file_path=path_of(files.animated_gif()), alt_text="A wave", dry_run="true")

    assert data == {
        "dry_run": True,
        "valid": True,
        "media_type": "image/gif",
        "file_size_bytes": len(files.animated_gif()),
        "upload_strategy": "chunked",
        "segment_count": 1,
        "processing_required": True,
        "alt_text": "A wave",
        "notes": [],
        "estimated_cost_usd": 0.02,
    }
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert (x.requests, files_on_disk()) == ([], [])


def declaring(width, height):
    data = files.jpeg()
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + height.to_bytes(2) + width.to_bytes(2) + data[at + 4 :]


BAD_FILES = {
    "empty": (b"", "unsupported_media_type", "UNSUPPORTED_FORMAT", "empty"),
    "cut-off JPEG": (files.jpeg()[:-40], "unsupported_media_type", "UNSUPPORTED_FORMAT", "cut off"),
    "cut-off video": (files.mp4()[:-40], "unsupported_media_type", "UNSUPPORTED_FORMAT", "cut off"),
    "BMP": (files.saved(files.picture(), "BMP"), "unsupported_media_type", "UNSUPPORTED_FORMAT", "JPEG, PNG"),
    "HEVC of filler": (files.mp4(codec="hevc"), "unsupported_media_type", "UNSUPPORTED_FORMAT", "damaged"),
    "huge dimensions": (declaring(60_000, 60_000), "media_upload_error", "MEDIA_TOO_LARGE", "60000 × 60000"),
    "too long": (files.mp4(seconds=7501), "media_upload_error", "MEDIA_TOO_LARGE", "lasts 7501"),
}


@pytest.mark.parametrize(("data", "code", "flat_code", "words"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_refused_and_leaves_nothing(bot, x, path_of, url_of, data, code, flat_code, words):
    for dry_run in (True, False):
        error = bot.error(UPLOAD, file_path=path_of(data), dry_run=dry_run)
        assert (error["code"], words in error["message"]) == (code, True)
    assert bot.error(FLAT_UPLOAD, media_url=url_of(data), media_type="image")["error_code"] == flat_code
    assert (x.requests, files_on_disk(), MediaFile.objects.count()) == ([], [], 0)


def test_an_oversized_photo_is_scaled_and_the_result_says_so(bot, x, path_of, url_of):
    wide = files.png(size=(8200, 40))
    assert bot.data(UPLOAD, file_path=path_of(wide), dry_run=True)["notes"] == ["Scaled to fit"]
    assert bot.data(UPLOAD, file_path=path_of(wide))["notes"] == ["Scaled to fit"]
    assert "Scaled to fit" in bot.data(FLAT_UPLOAD, media_url=url_of(wide), media_type="image")["message"]


def test_a_phone_video_is_converted_and_x_gets_the_stored_bytes(bot, x, path_of):
    path = path_of(phone_video(), "IMG_1.MOV")
    dry = bot.data(UPLOAD, file_path=path, dry_run=True)
    assert (x.requests, files_on_disk(), bot.progress[0][2]) == ([], [], "Converting the video: 0%")

    first, again = bot.data(UPLOAD, file_path=path), bot.data(UPLOAD, file_path=path)

    assert dry["notes"] == first["notes"] == again["notes"]
    assert (dry["notes"][0], dry["file_size_bytes"]) == (
        "Converted from HEVC to H.264",
        first["file_size_bytes"],
    )
    assert (again["cached"], again["file_hash"]) == (True, hashlib.sha256(phone_video()).hexdigest())
    (kept,) = (each.read_bytes() for each in files_on_disk())
    assert x.media[first["media_id"]].sha256 == hashlib.sha256(kept).hexdigest()
    assert played(kept).codecs == ["h264", "aac"]
    assert not AuditLog.objects.filter(action=UPLOAD, account=None).exists()


def test_a_path_must_name_a_plain_file_inside_the_roots(bot, folder, tmp_path, settings):
    settings.POSTDESK_MEDIA_ROOTS = [folder]
    (tmp_path / "outside.png").write_bytes(files.png())
    (folder / "link").symlink_to(tmp_path / "outside.png")
    (folder / "folder").mkdir()
    os.mkfifo(folder / "pipe")
    cases = {"link": "POSTDESK_MEDIA_ROOTS", "folder": "a folder", "pipe": "pipe", "missing": "no such file"}

    for name, words in cases.items():
        error = bot.error(UPLOAD, file_path=str(folder / name))
        assert (error["code"], words in error["message"]) == ("file_read_error", True)


@pytest.mark.parametrize("dry_run", [True, False])
def test_a_path_is_refused_over_http(account, path_of, dry_run):
    remote = McpAgent(local=False)
    error = remote.error(UPLOAD, file_path=path_of(files.png()), dry_run=dry_run)
    assert (error["code"], "data_base64" in error["message"]) == ("permission_denied", True)
    assert remote.data(UPLOAD, data_base64=encoded(files.png()), dry_run=dry_run)["media_type"] == "image/png"


def test_a_link_must_lead_to_the_file_itself_at_a_public_address(bot, url_of, settings):
    page, image = url_of(b"<!DOCTYPE html><html>Sign in</html>", "page.png"), url_of(files.png())
    assert "web page" in bot.error(UPLOAD, media_url=page)["message"]
    assert "HTTP 404" in bot.error(UPLOAD, media_url=image + "x")["message"]

    settings.POSTDESK_ALLOW_PRIVATE_URLS = False
    error = bot.error(UPLOAD, media_url=image)
    assert (error["code"], "private or local" in error["message"]) == ("media_download_failed", True)
    assert files_on_disk() == []


def test_a_full_disk_is_named_and_leaves_nothing(bot, x):
    with full_disk():
        assert "disk is full" in bot.error(UPLOAD, data_base64=encoded(files.png()))["message"]
    assert (x.requests, files_on_disk()) == ([], [])


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"data_base64": ""},
        {"data_base64": "not base64!"},
        {"data_base64": encoded(files.png()), "file_path": "a.png"},
        {"data_base64": encoded(files.png()), "alt_text": "a" * 1001},
        {"data_base64": encoded(files.png()), "alt_text": "a\0b"},
    ],
)
def test_bad_arguments_cost_nothing(bot, x, arguments):
    assert (bot.error(UPLOAD, **arguments)["code"], x.requests) == ("invalid_input", [])


def test_a_pause_a_spent_budget_or_a_missing_scope_stops_it_before_any_call(bot, account, x, reviewer):
    def code(**arguments):
        return bot.error(UPLOAD, data_base64=encoded(files.png()), **arguments)["code"]

    account.monthly_budget = "0.01"
    account.save()
    assert code() == "budget_exceeded"
    holds.pause(reviewer, account.pk)
    assert code() == "policy_error"
    connect(x, ("tweet.read", "users.read"), x.add_user("second"))
    assert (code(account="second"), x.requests) == ("permission_denied", [])


def test_xs_refusal_is_told_and_recorded_once(bot, x, url_of):
    x.fail(*IMAGE, answers.invalid_request("media type unrecognized."), times=2)

    error = bot.error(UPLOAD, media_url=url_of(files.png()))

    assert (error["code"], "media type unrecognized" in error["message"]) == ("media_upload_error", True)
    assert AuditLog.objects.get(action=UPLOAD).error_code == "media_upload_error"
    assert (
        bot.error(FLAT_UPLOAD, media_url=url_of(files.png()), media_type="image")["error_code"] == "API_ERROR"
    )


def test_the_flat_tool_goes_by_the_bytes_and_says_so(bot, x, url_of):
    result = bot.data(FLAT_UPLOAD, media_url=url_of(files.mp4()), media_type="image", alt_text="A clip")

    assert set(result) == {"status", "message", "media_id", "expires_after_secs"}
    assert (result["status"], "media_type said image" in result["message"]) == ("success", True)
    assert (x.media[result["media_id"]].category, x.media[result["media_id"]].alt_text) == (
        "tweet_video",
        "A clip",
    )


def test_status_follows_an_upload_to_its_expiry_with_no_call(clock, bot, x):
    media_id = bot.data(UPLOAD, data_base64=encoded(files.png()))["media_id"]
    x.requests.clear()

    fresh = bot.data(STATUS, media_id=media_id)
    clock.shift(86_401)
    stale = bot.data(STATUS, media_id=media_id)

    assert (fresh["status"], fresh["progress_percent"], fresh["error"]) == ("ready", 100, None)
    assert (stale["status"], stale["expires_after_secs"], x.requests) == ("expired", 0, [])
    assert bot.error(STATUS, media_id="123")["code"] == "invalid_media_id"


def test_status_asks_x_about_a_file_that_it_is_processing(clock, bot, account, agent, x):
    x.processing, x.check_after_secs = ["in_progress", "failed"], 30
    with pytest.raises(PostdeskError, match="still processing"):
        uploads.ready_id(
            agent, account, stored(account, files.mp4()), agent_id=None, wait=False, keep_alive=list
        )
    media_id = MediaUpload.objects.get().media_id

    early = bot.data(STATUS, media_id=media_id)
    clock.shift(31)
    late = bot.data(STATUS, media_id=media_id)

    assert (early["status"], early["progress_percent"]) == ("processing", 50)
    assert (late["status"], "Unsupported video format" in late["error"]) == ("failed", True)


def test_a_sandbox_upload_says_that_it_is_one(sandbox):
    result = McpAgent().call(UPLOAD, data_base64=encoded(files.mp4()))
    assert (result["meta"]["sandbox"], result["data"]["media_id"]) == (True, sandbox.uploads.get().media_id)


def test_the_three_tools_take_under_three_kilobytes_of_the_list():
    assert len(json.dumps([listing(tool) for tool in TOOLS])) < 3000


def test_progress_reaches_a_client(transactional_db, bot):
    heard = []

    async def hear(done, total, message):
        heard.append((total, message))

    arguments = {"data_base64": encoded(files.mp4())}
    result = bot.over_sdk(lambda client: client.call_tool(UPLOAD, arguments, progress_callback=hear))

    assert (result.is_error, heard[0]) == (False, (100, "Uploading"))


def test_an_expired_id_still_posts_its_image(clock, bot, x):
    media_id = bot.data(UPLOAD, data_base64=encoded(files.png()), alt_text="A chart")["media_id"]
    clock.shift(3 * 86_400)

    bot.data("x_post_tweet", text="Look", media_ids=[media_id])

    assert [x.media[each].alt_text for each in x.posts[0].media_ids] == ["A chart"]
