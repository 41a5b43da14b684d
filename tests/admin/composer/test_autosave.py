import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from social.contract.content import Content
from social.models import AuditLog, Autosave, Draft, MediaFile
from social.workflow.drafts import autosaves, writing
from social.workflow.worker import upkeep
from tests.admin.composer.forms import ADD, Form, edit_url
from tests.support import media_files as files
from tests.support.drafts import fresh, submitted
from tests.support.staff import client_of
from tests.support.worker import work

pytestmark = pytest.mark.usefixtures("sandbox")
DAY = 86_400


def kept(actor):
    return [copy.excerpt for copy in autosaves.copies_of(actor)]


def work_in(form):
    own = ("csrfmiddlewaretoken", "token", "revision", "restored", "restored_revision")
    return {name: values for name, values in form.values.items() if name not in own}


def test_every_field_comes_back_and_nothing_else_is_written(author, account, sandbox):
    form = Form(author)
    form.press(
        "preview",
        account=sandbox.pk,
        text_0="\r\nOne \0 <b>",
        file_0=SimpleUploadedFile("a.png", files.png()),
        text_1="",
        text_2="",
        option_2=["Tea"],
        minutes_2="60",
        reply_to="https://x.c",
        quote_of="5",
        reply_settings="following",
        when="2001-01-01T09:00",
        next_slot="on",
        sensitive="on",
    )
    rows = AuditLog.objects.count()
    assert form.type(alt_0=["A harbour"]) == {"kept": True}
    assert work_in(Form(author, form.address)) == work_in(form)
    assert (AuditLog.objects.count(), Draft.objects.count()) == (rows, 0)


def test_a_copy_is_private_and_leaves_the_draft_alone(author, reviewer, sandbox):
    draft = submitted(author, sandbox, "Start")
    form, before = Form(author, edit_url(draft)), Draft.objects.values().get()
    form.type(text_0="Secret")
    assert Draft.objects.values().get() == before
    assert Form(author, edit_url(draft)).values["text-0"] == ["Secret"]
    for url in (ADD, edit_url(draft), form.address):
        assert "Secret" not in Form(reviewer, url).html
    Form(reviewer).press(f"discard:{form.values['token'][0]}")
    assert kept(author) == ["Secret"]


def test_a_page_left_open_saves_nothing_for_the_next_user(author, reviewer):
    form = Form(author)
    client_of(reviewer, form.client)
    assert "someone else's" in form.type(text_0="Secret")["error"]
    form.press("submit")
    assert (Autosave.objects.count(), Draft.objects.count(), form.values["text-0"]) == (0, 0, ["Secret"])
    client_of(author, form.client)
    assert form.press("save").status_code == 302


def test_a_late_autosave_neither_undoes_a_newer_one_nor_outlives_saving(author):
    form = Form(author)
    form.type(text_0="Older")
    form.type(text_0="Newer")
    form.ask("autosave", text_0="Older", revision="1")
    assert kept(author) == ["Newer"]
    form.press("save", revision="3")
    assert (form.ask("autosave", revision="3"), kept(author)) == ({"kept": False}, [])


def test_a_restored_copy_is_replaced_by_the_page_that_goes_on_with_it(author):
    first = Form(author)
    first.type(text_0="One")
    second = Form(author, first.address)
    second.type(text_0="Two")
    assert kept(author) == ["Two"]
    Form(author, second.address).press("save")
    assert kept(author) == []


def test_undoing_every_change_leaves_no_copy(author, sandbox):
    draft = writing.create(author, sandbox, Content.of("Start"))
    for form, start in ((Form(author), ""), (Form(author, edit_url(draft)), "Start")):
        assert [form.type(text_0=text)["kept"] for text in ("New", start)] == [True, False]
    assert kept(author) == []


def test_a_copy_of_a_draft_that_has_changed_is_offered_and_compared(author, reviewer, sandbox):
    draft = writing.create(author, sandbox, Content.of("Start"))
    form = Form(author, edit_url(draft))
    form.type(text_0="Mine")
    writing.edit(reviewer, draft.pk, Content.of("Theirs"))
    again = Form(author, edit_url(draft))
    assert (again.values["text-0"], form.address in again.html) == (["Theirs"], True)
    assert "<del>Theirs</del><ins>Mine</ins>" in Form(author, form.address).html


def test_a_copy_of_a_draft_that_went_out_becomes_a_new_draft(author, sandbox):
    form = Form(author, edit_url(submitted(author, sandbox, "Start")))
    form.type(text_0="Too late")
    work()
    Form(author, form.address).press("save", url=ADD)
    assert (fresh(Draft.objects.latest("pk")).content(), kept(author)) == (Content.of("Too late"), [])


def test_a_copy_holds_its_files_until_it_is_too_old(author, clock):
    Form(author).press("preview", file_0=SimpleUploadedFile("a.png", files.png()))
    for days, left in ((29, 1), (2, 0)):
        clock.shift(days * DAY)
        upkeep.daily()
        assert (Autosave.objects.count(), MediaFile.objects.count()) == (left, left)


def test_copies_are_bounded_in_size_and_number_and_none_is_lost_to_that(author, monkeypatch):
    monkeypatch.setattr(autosaves, "MAX_COPIES", 2)
    first, second, third = (Form(author) for _ in range(3))
    first.type(text_0="One")
    second.type(text_0="Two")
    assert "Shorten the text" in first.type(text_0="a" * autosaves.MAX_SIZE)["error"]
    assert "Discard some" in third.type(text_0="Three")["error"]
    assert kept(author) == ["Two", "One"]
    third.press(f"discard:{first.values['token'][0]}")
    assert kept(author) == ["Three", "Two"]
