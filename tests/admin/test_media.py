import io

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from filelock import FileLock
from PIL import Image

from social.contract.content import Content, PartContent
from social.models import AuditLog, Draft, MediaFile, MediaUpload
from social.workflow.core.locks import after
from social.workflow.drafts import writing
from social.workflow.media import library
from tests.support import media_files as files
from tests.support.media import add, files_on_disk
from tests.support.staff import client_of
from tests.support.videos import phone_video

LIBRARY, UPLOADS = "/admin/social/mediafile/", "/admin/social/mediaupload/"
VIDEO = files.mp4()


def url(name, file):
    return reverse(f"admin:{name}", args=[file.pk])


@pytest.fixture
def staff(client, author):
    client_of(author, client)
    return client


@pytest.mark.parametrize("name", ["media_file", "media_thumbnail", "social_mediafile_change"])
def test_only_signed_in_staff_with_the_permission_see_a_file(client, sandbox, name):
    address = url(name, add(sandbox, files.png()))
    assert client.get(address).url.startswith("/admin/login/")

    for is_staff, status in ((False, 302), (True, 403)):
        user = User.objects.create_user(f"user{status}", is_staff=is_staff)
        client_of(user, client)
        assert client.get(address).status_code == status


def test_a_file_is_streamed_with_its_true_type(staff, sandbox):
    answer = staff.get(url("media_file", add(sandbox, VIDEO, "page.html")))

    assert (answer.streaming, answer.getvalue()) == (True, VIDEO)
    assert (answer["Content-Type"], answer["X-Content-Type-Options"]) == ("video/mp4", "nosniff")
    assert (answer["Accept-Ranges"], answer["Content-Length"]) == ("bytes", str(len(VIDEO)))
    assert "private" in answer["Cache-Control"]


@pytest.mark.parametrize(
    ("asked", "first", "last"),
    [
        ("0-0", 0, 0),
        ("10-19", 10, 19),
        ("100-", 100, -1),
        ("100-99999999", 100, -1),
        ("-10", -10, -1),
        ("-99999", 0, -1),
    ],
)
def test_a_player_can_seek(staff, sandbox, asked, first, last):
    first, last = first % len(VIDEO), last % len(VIDEO)

    answer = staff.get(url("media_file", add(sandbox, VIDEO)), headers={"Range": f"bytes={asked}"})

    assert (answer.status_code, answer.getvalue()) == (206, VIDEO[first : last + 1])
    assert answer["Content-Range"] == f"bytes {first}-{last}/{len(VIDEO)}"
    assert answer["Content-Length"] == str(last + 1 - first)


@pytest.mark.parametrize(
    ("asked", "status"),
    [("99999-", 416), ("-0", 416), ("9-1", 200), ("-", 200), ("0-1,5-6", 200), ("x", 200)],
)
def test_a_range_past_the_end_is_refused_and_an_odd_one_ignored(staff, sandbox, asked, status):
    answer = staff.get(url("media_file", add(sandbox, VIDEO)), headers={"Range": f"bytes={asked}"})
    assert (answer.status_code, answer.getvalue()) == (status, VIDEO if status == 200 else b"")


def test_a_thumbnail_is_a_small_webp(staff, sandbox):
    answer = staff.get(url("media_thumbnail", add(sandbox, files.jpeg(size=(1920, 1080)))))
    small = Image.open(io.BytesIO(answer.content))
    assert (answer["Content-Type"], small.format, small.size) == ("image/webp", "WEBP", (480, 270))


def test_what_is_not_there_is_not_found(staff, sandbox):
    video = add(sandbox, VIDEO)
    assert staff.get(url("media_thumbnail", video)).status_code == 404
    files_on_disk()[0].unlink()
    for address in (url("media_file", video), f"/admin/media/{'0' * 64}/", "/admin/media/%00/"):
        assert staff.get(address).status_code == 404


def test_adding_files_says_what_became_of_each_even_with_no_account(staff):
    chosen = [SimpleUploadedFile("empty.png", b""), SimpleUploadedFile("<b>.jpg", files.phone_jpeg())]

    page = staff.post(reverse("admin:media_add"), {"files": chosen}, follow=True).text

    assert "mpty.png: The file is empty" in page
    assert "Added &lt;b&gt;.jpg. Turned upright. Location removed." in page
    assert MediaFile.objects.count() == 1
    assert "Choose 1 to 20 files" in staff.post(reverse("admin:media_add"), follow=True).text


def test_the_library_filters_by_kind_and_name(staff, sandbox):
    add(sandbox, files.png(), "chart.png")
    add(sandbox, VIDEO, "launch.mp4")

    def found(**query):
        return [file.name for file, _ in staff.get(LIBRARY, query).context["files"]]

    assert found(kind="video") == found(q="LAUNCH") == ["launch.mp4"]
    assert found(kind="other", q="\0", page="x") == ["launch.mp4", "chart.png"]


def test_the_uploads_list_shows_status_time_left_and_error(staff, sandbox):
    file = add(sandbox, VIDEO)
    rows = [
        {"status": "ready", "expires_at": after(5.5 * 3600 + 50)},
        {"status": "ready", "expires_at": after(-1)},
        {"status": "failed", "error": "X said <no>"},
        {"status": "uploading", "expires_at": after(3600), "check_at": after(5), "progress_percent": 40},
        {"status": "uploading", "lease_until": after(-1)},
    ]
    for number, fields in enumerate(rows):
        MediaUpload.objects.create(account=sandbox, file=file, alt_hash=number, **fields)

    page = staff.get(UPLOADS, {"q": file.pk}).text.replace("\xa0", " ")

    for words in ("5 hours, 30 minutes", "Expired", "X said &lt;no&gt;", "Processing 40%", "broken off"):
        assert words in page


def test_uploads_are_found_by_name_without_accents_and_by_media_id(staff, sandbox):
    uploads = [
        MediaUpload.objects.create(account=sandbox, file=add(sandbox, files.png(n)), media_id=n)
        for n in (71, 72)
    ]
    MediaFile.objects.filter(pk=uploads[0].file_id).update(name="Été.png")
    for words, upload in zip(("ETE", "72"), uploads, strict=True):
        assert list(staff.get(UPLOADS, {"q": words}).context["cl"].result_list) == [upload]


def test_the_pages_make_as_many_queries_for_many_rows_as_for_one(staff, sandbox, author):
    first = add(sandbox, files.png())

    def grow(seed):
        file = add(sandbox, files.png(seed))
        MediaUpload.objects.create(account=sandbox, file=file)
        media = library.media_of(file.pk, ""), library.media_of(first.pk, "")
        writing.create(author, sandbox, Content((PartContent("Hello", media),)))

    def counts():
        for address in (LIBRARY, UPLOADS, url("social_mediafile_change", first)):
            with CaptureQueriesContext(connection) as queries:
                assert staff.get(address).status_code == 200
            yield len(queries)

    grow(1)
    few = list(counts())
    for seed in range(2, 8):
        grow(seed)
    assert list(counts()) == few
    assert "In 7 drafts" in staff.get(LIBRARY).text


@pytest.mark.slow
def test_a_video_added_in_the_browser_plays_and_seeks(open_page, author, sandbox):
    page = open_page(author, LIBRARY, width=390)
    page.get_by_label("Files", exact=True).set_input_files(files.SAMPLES / "clip.mp4")
    page.get_by_role("button", name="Add").click()
    page.get_by_role("link", name="clip.mp4").click()

    page.wait_for_function("document.querySelector('video[controls]')?.readyState > 0")
    page.evaluate("document.querySelector('video').currentTime = 0.5")
    page.wait_for_function("(v => !v.seeking && v.currentTime === 0.5)(document.querySelector('video'))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_file_is_found_under_each_name_whatever_its_accents(staff, sandbox):
    for name in ("Café.png", "Ölberg <b>.png"):
        file = add(sandbox, files.png(), name)
    add(sandbox, files.png(1), "other.png")

    for words in ("CAFE", "olberg"):
        assert [each for each, _ in staff.get(LIBRARY, {"q": words}).context["files"]] == [file]
        assert file.pk in staff.get(reverse("admin:composer_library"), {"q": words}).json()["html"]
    assert "Ölberg &lt;b&gt;.png" in staff.get(url("social_mediafile_change", file)).text


def test_the_audit_row_of_an_added_file_has_its_account(staff, sandbox):
    staff.post(reverse("admin:media_add"), {"files": SimpleUploadedFile("a.png", files.png())})
    assert AuditLog.objects.get(verb="add_media").account == sandbox


def test_only_an_unused_file_is_removed(staff, sandbox, author):
    unused, attached, uploaded = (add(sandbox, files.png(seed)) for seed in range(3))
    writing.create(author, sandbox, Content((PartContent("Hello", (library.media_of(attached.pk),)),)))
    MediaUpload.objects.create(account=sandbox, file=uploaded, status="ready")
    staff.get(url("media_remove", unused))
    assert MediaFile.objects.count() == 3

    for file, words in ((unused, "Removed file"), (attached, "A draft uses"), (uploaded, "was uploaded,")):
        answer = staff.post(url("media_remove", file), follow=True)
        assert [words in str(each) for each in answer.context["messages"]] == [True]

    assert (set(MediaFile.objects.all()), len(files_on_disk())) == ({attached, uploaded}, 2)


@pytest.fixture
def busy_converter(settings):
    """Holds a video up until the page has shown its progress."""
    with FileLock(settings.POSTDESK_DATA_DIR / "converting.lock") as lock:
        yield lock


PHONE_FILE = {"name": "IMG_1.MOV", "mimeType": "video/quicktime"}
WAITING = "IMG_1.MOV: Waiting for another video to be converted"


@pytest.mark.slow
def test_a_phone_video_is_converted_in_the_library_and_removed(open_page, author, sandbox, busy_converter):
    page = open_page(author, LIBRARY)
    page.get_by_label("Files", exact=True).set_input_files(PHONE_FILE | {"buffer": phone_video()})
    # Playwright reads nothing from a page that is being left, so the page itself reports.
    page.evaluate(
        """status => new MutationObserver(() => console.log(status.textContent))
            .observe(status, {childList: true})""",
        page.locator("form [role=status]").element_handle(),
    )
    with page.expect_console_message(lambda message: message.text == WAITING):
        page.get_by_role("button", name="Add").click(no_wait_after=True)
    busy_converter.release()

    page.get_by_text("Added IMG_1.MOV. Converted from HEVC to H.264. Location removed").wait_for()
    page.get_by_role("link", name="IMG_1.MOV").click()
    page.wait_for_function("document.querySelector('video[controls]')?.videoHeight === 96")
    page.get_by_text("Remove from the library").click()
    page.get_by_role("button", name="Remove this file").click()
    page.get_by_text("No files yet").wait_for()


@pytest.mark.slow
def test_the_composer_shows_progress_and_a_file_keeps_its_alt_text(
    open_page, author, sandbox, busy_converter
):
    page = open_page(author, reverse("admin:social_draft_add"))
    page.locator("[name=file-0]").first.set_input_files(PHONE_FILE | {"buffer": phone_video()})
    page.get_by_text(WAITING).wait_for()
    busy_converter.release()
    page.get_by_label("Alt text of IMG_1.MOV").fill("A red sky")
    page.get_by_role("button", name="Save draft").last.click()
    page.wait_for_url("**/change/")

    page.goto(url("social_mediafile_change", Draft.objects.get().parts.get().attachments.get().file))
    page.get_by_role("link", name="Use in a new post").click()
    assert page.get_by_label("Alt text of IMG_1.MOV").input_value() == "A red sky"
