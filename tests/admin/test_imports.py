import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from social.models import Draft
from social.workflow.core.actors import staff_actor
from social.workflow.core.shared_progress import sharing_progress
from social.workflow.imports import uploaded_files
from social.workflow.imports.saving import import_file
from tests.support.plans import as_xlsx, stored_texts
from tests.support.staff import client_of

IMPORT = "/admin/import/"


@pytest.fixture
def user(client, make_user, sandbox):
    user = make_user("Author")
    client_of(user, client)
    return user


def upload(client, data):
    return client.post(IMPORT, {"file": SimpleUploadedFile("plan.csv", data)})


def test_a_preview_saves_nothing_and_confirming_twice_makes_no_copies(client, user):
    preview = upload(client, b"text\n<b>Hello</b>\n")
    assert ("&lt;b&gt;Hello" in preview.text, Draft.objects.exists()) == (True, False)
    for _ in range(2):
        assert client.post(IMPORT, preview.context["chosen"] | {"confirm": "1"}).status_code == 302
    assert (stored_texts(), Draft.objects.get().author_user) == ([["<b>Hello</b>"]], user)


def test_errors_are_shown_by_row_and_cannot_be_confirmed(client, user):
    preview = upload(client, b"text,date\nFine,\nBad,someday\n")
    assert ("Row 3" in preview.text, 'name="confirm"' in preview.text) == (True, False)
    assert "Row 3" in client.post(IMPORT, preview.context["chosen"] | {"confirm": "1"}).text
    assert not Draft.objects.exists()


def test_a_missing_unreadable_or_oversized_file_gets_a_message(client, user, monkeypatch):
    assert "Choose a CSV" in client.post(IMPORT).text
    assert "not a text file" in upload(client, b"%PDF-1.7").text
    monkeypatch.setattr(uploaded_files, "MAX_BYTES", 5)
    assert "over 20 MB" in upload(client, b"text\nHello").text


def test_an_upload_belongs_to_its_user_and_is_dropped_after_a_day(client, user, make_user, settings):
    chosen = upload(client, b"text\nHello\n").context["chosen"]
    client_of(make_user("Reviewer"), client)
    for token in (chosen["token"], "../other"):
        assert "no longer here" in client.post(IMPORT, chosen | {"token": token, "confirm": "1"}).text
    (kept,) = (settings.POSTDESK_DATA_DIR / "imports").iterdir()
    os.utime(kept, (0, 0))
    upload(client, b"text\nAnother\n")
    assert not kept.exists()


def test_another_request_sees_how_far_an_import_is(client, user):
    address = reverse("admin:import_progress", args=["a" * 32])
    with sharing_progress(staff_actor(user), "a" * 32) as progress:
        progress("Saving drafts", 0, 900)
        assert client.get(address).json() == {"step": "Saving drafts", "done": 0, "total": 900}
    assert client.get(address).json() == {}


@pytest.mark.slow
def test_a_workbook_is_imported_in_a_browser(open_page, author, sandbox):
    rows = [
        ["Post", "Date", "Time", "Thread"],
        ["مرحبا بالعالم", "03/04/2099", "9am", 1],
        ["日本語 🎉", None, None, 1],
    ]
    page = open_page(author, IMPORT)
    page.get_by_label("File").set_input_files({"name": "plan.xlsx", "mimeType": "", "buffer": as_xlsx(rows)})
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Day first").click()
    page.get_by_text("Fri 3 Apr 2099, 09:00").wait_for()
    assert not Draft.objects.exists()
    page.get_by_role("button", name="Import 1 draft").click()
    page.get_by_text("Imported 1 draft from plan.xlsx.").wait_for()
    assert stored_texts() == [["مرحبا بالعالم", "日本語 🎉"]]


def test_tags_are_shown_and_filter_the_list(client, user):
    preview = upload(client, 'text,tags\nOne,"Größe, <b>"\nTwo,Größen\n'.encode())
    client.post(IMPORT, preview.context["chosen"] | {"confirm": "1"})
    listed = client.get(reverse("admin:social_draft_changelist"), {"tag": "größe"})
    (draft,) = listed.context["page"].rows
    for page in (listed, client.get(reverse("admin:social_draft_change", args=[draft.pk]))):
        assert '?tag=%3Cb%3E">&lt;b&gt;</a>' in page.text


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 390])
def test_columns_are_mapped_in_a_browser(open_page, author, sandbox, width):
    import_file(author, b"text,date\nFresh rye at teh counter.,2099-04-03 08:30\n", "first.csv")
    plan = b"Caption,Go live,Labels\nFresh rye at the counter.,2099-04-03,rye\n"
    plan += b"Open late.,2099-04-04,hours\nOops,soon,\n"
    page = open_page(author, IMPORT, width=width)
    page.get_by_label("File").set_input_files({"name": "plan.csv", "mimeType": "", "buffer": plan})
    page.get_by_role("button", name="Preview").click()
    page.get_by_text("'Go live' holds times").wait_for()
    page.get_by_label("Go live").select_option("date")
    page.get_by_label("Time of day", exact=True).fill("08:30")
    page.get_by_role("button", name="Refresh the preview").click()
    page.get_by_label("What to do with these rows").select_option("update")
    page.get_by_text("1 new draft, 1 to update").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_role("button", name="Import only the good rows").click()
    page.get_by_text("These rows were not imported.").wait_for()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download these rows").click()
    assert download.value.path().read_text().splitlines()[1].endswith('"Oops","soon",""')
    assert stored_texts() == [["Fresh rye at the counter."], ["Open late."]]
