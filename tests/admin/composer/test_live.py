import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from social.models import AuditLog
from tests.admin.composer.forms import Form, edit_url
from tests.support import media_files as files
from tests.support.drafts import configure, later, submitted


@pytest.fixture
def form(author, account):
    return Form(author)


def test_checking_tells_the_cost_and_the_outcome_without_a_call_or_a_write(form, x):
    rows = AuditLog.objects.count()
    outlook = form.ask("check", text_0="See example.com")["regions"]["outlook"]
    assert "<b>will go out at once</b>" in outlook
    assert "<b>$0.20</b>" in outlook
    assert (x.requests, AuditLog.objects.count()) == ([], rows)


def test_it_says_why_a_post_will_wait(form):
    outlook = form.ask("check", text_0="Yes", reply_to="123")["regions"]["outlook"]
    assert "<b>will wait for review</b>" in outlook
    assert "123" in outlook.partition("will wait")[2].partition("</p>")[0]


def test_invalid_content_is_still_counted_and_previewed(form):
    answer = form.ask("check", text_0="あ" * 141, text_1="a\0", reply_to="https://x.co")
    assert answer["tabs"] == {"": {"counts": [282, 2], "limits": [280, 280]}}
    assert 'title="Over the limit">あ</mark>' in answer["regions"]["preview"]
    assert "is not a post id" in answer["regions"]["outlook"]
    assert "will go out" not in answer["regions"]["outlook"]


def test_a_scheduled_draft_is_no_repeat_of_itself(author, account):
    draft = submitted(author, account, "Hello", when=later(days=1))
    assert "same content" not in Form(author, edit_url(draft)).ask("check")["regions"]["outlook"]
    assert "same content" in Form(author).ask("check", text_0="Hello")["regions"]["outlook"]


def test_editing_ends_the_right_to_approve_where_a_second_person_is_asked_for(author, reviewer, account):
    configure(account, second_person=True, review_mode="all")
    form = Form(reviewer, edit_url(submitted(author, account, "Hello")))
    assert [form.ask("check", text_0=text)["may_approve"] for text in ("Hello", "Changed")] == [True, False]


def test_a_long_text_is_split_and_a_blank_one_refused(form):
    assert form.ask("split", long_text="One\r\n---\r\nTwo", numbered="on") == {
        "texts": ["One 1/2", "Two 2/2"]
    }
    assert "blank" in form.ask("split", long_text=" ")["error"]


def test_an_attached_file_shows_what_was_done_to_it_and_joins_the_library(form):
    html = form.ask("attach", upload=SimpleUploadedFile("<i>phone.jpg", files.phone_jpeg()))["html"]
    assert "upright" in html
    assert "<i>" not in html
    found = [
        form.client.get("/admin/composer/library/", {"q": words}).json()["html"] for words in ("PHONE", "z")
    ]
    assert ["data-pick" in each for each in found] == [True, False]


def test_a_mix_that_x_refuses_is_refused_when_attached(form):
    form.press("preview", file_0=SimpleUploadedFile("a.gif", files.animated_gif(1)))
    assert (
        "or one GIF" in form.ask("attach", upload=SimpleUploadedFile("b.gif", files.animated_gif(2)))["error"]
    )
    picked = form.values["media-0"][0]
    assert "html" in form.ask("attach", part=1, text_1="", picked=picked)
    assert "poll and media" in form.ask("attach", part=1, text_1="", option_1="Yes", picked=picked)["error"]
    assert "not in the media library" in form.ask("attach", picked="nothing")["error"]
