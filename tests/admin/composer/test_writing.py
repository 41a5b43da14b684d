from datetime import UTC, datetime, time

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from social.contract.content import MAX_PARTS, Content, PartContent, Poll
from social.models import Account, AuditLog, Draft, Slot
from tests.admin.composer.forms import ADD, Form
from tests.support import media_files as files
from tests.support.drafts import configure, run_for, submitted, texts_on, together
from tests.support.staff import client_of
from tests.support.worker import work


def picture(seed=0):
    return SimpleUploadedFile(f"picture-{seed}.png", files.png(seed))


def test_a_thread_is_saved_with_everything_in_the_form(author, sandbox):
    response = Form(author).press(
        "save",
        text_0="One",
        text_1="Which?",
        text_2=" ",
        option_1=["Tea", "", "Coffee", ""],
        minutes_1="60",
        reply_to="https://x.com/someone/status/123",
        reply_settings="following",
        made_with_ai="on",
    )
    draft = Draft.objects.get()
    assert (response.url, draft.state) == (f"/admin/social/draft/{draft.pk}/change/", "draft")
    parts = (PartContent("One"), PartContent("Which?", poll=Poll(("Tea", "Coffee"), 60)))
    assert draft.content() == Content(parts, reply_to="123", reply_settings="following", made_with_ai=True)


def test_a_line_break_from_the_browser_counts_one_and_is_sent_as_lf(author, account, x):
    form, typed = Form(author), "a" * 139 + "\r\n" + "b" * 140
    assert form.ask("check", text_0=typed)["tabs"][""]["counts"] == [280]
    form.press("submit", text_0=typed)
    work()
    assert texts_on(x) == [typed.replace("\r\n", "\n")]


def test_a_time_typed_for_kolkata_goes_out_at_that_time_in_kolkata(reviewer, account, x, clock):
    configure(account, time_zone="Asia/Kolkata")
    form = Form(reviewer)
    assert '<span id="zone" class="muted">Asia/Kolkata</span>' in form.html
    form.press("approve", text_0="Namaste", when="2027-06-08T14:55")
    assert Draft.objects.get().scheduled_for == datetime(2027, 6, 8, 9, 25, tzinfo=UTC)
    clock.move_to(datetime(2027, 6, 8, 9, 20, tzinfo=UTC))
    work()
    assert texts_on(x) == []
    run_for(clock, 301)
    assert texts_on(x) == ["Namaste"]


@pytest.mark.parametrize(
    ("typed", "saying"),
    [
        ({"when": "2028-03-26T02:30"}, "does not exist in Europe/Berlin"),
        ({"when": "2027-10-31T02:30"}, "happens twice in Europe/Berlin"),
        ({"when": "2027-10-31T02:30", "offset": "+09:00"}, "happens twice"),
        ({"when": "2027-06-07T13:00"}, "is in the past"),
        ({"when": "now"}, "is not a date and time"),
        ({"when": "0001-01-01T00:00"}, "out of range"),
        ({"next_slot": "on"}, "has no weekly slots"),
        ({"text_0": "a" * 281}, "1 over the limit"),
        ({"text_0": " \r\n"}, "blank"),
        ({"text_0": "a\0b"}, "U+0000"),
        ({"option_0": ["Only"]}, "2 to 4 options"),
        ({"option_0": ["A", "B"], "minutes_0": "soon"}, "A poll runs for"),
        ({"reply_to": "12o45"}, "is not a post id"),
        ({"reply_settings": "nobody"}, "is not a reply setting"),
        ({"media_0": "f" * 64}, "not in the media library"),
        ({"media_0": "../x"}, "not in the media library"),
        ({"account": "999"}, "Choose the account"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_draft(author, sandbox, clock, typed, saying):
    configure(sandbox, time_zone="Europe/Berlin")
    form = Form(author)
    form.press("submit", **{"text_0": "Kept"} | typed)
    assert [saying in error for error in form.errors] == [True], form.errors
    assert form.values["text-0"] == [typed.get("text_0", "Kept")]
    assert not Draft.objects.exists()


@pytest.mark.parametrize(("offset", "hour"), [("+02:00", 0), ("+01:00", 1)])
def test_a_time_that_happens_twice_is_saved_once_one_is_chosen(author, sandbox, clock, offset, hour):
    configure(sandbox, time_zone="Europe/Berlin")
    form = Form(author)
    form.press("save", text_0="Hello", when="2027-10-31T02:30")
    assert f'name="offset" value="{offset}"' in form.html
    form.press("save", offset=offset)
    assert Draft.objects.get().scheduled_for == datetime(2027, 10, 31, hour, 30, tzinfo=UTC)


def test_an_error_keeps_the_attachment_its_alt_text_and_a_leading_line_break(author, sandbox):
    form = Form(author)
    form.press("submit", text_0="\r\nHello", file_0=picture(), when="2001-01-01T00:00", sensitive="on")
    form.press("submit", alt_0="\r\nA harbour")
    assert len(form.errors) == 1
    form.press("save", when="")
    content = Draft.objects.get().content()
    [part] = content.parts
    assert (part.text, [item.alt_text for item in part.media]) == ("\nHello", ["\nA harbour"])
    assert content.sensitive


def test_a_refused_file_stops_the_post_and_keeps_the_others(author, sandbox):
    form = Form(author)
    form.press("submit", text_0="Look", file_0=[picture(), SimpleUploadedFile("clip.mp4", files.mp4())])
    assert [error[:56] for error in form.errors] == [
        "clip.mp4 was not attached. A post takes up to 4 images, "
    ]
    assert (len(form.values["media-0"]), Draft.objects.count()) == (1, 0)


def test_parts_and_files_are_added_and_removed_without_javascript(author, sandbox):
    form = Form(author)
    form.press("add_part", text_0="One")
    form.press("preview", text_1="Two", file_1=[picture(1), picture(2)])
    second = form.values["media-1"][1]
    form.press("detach:1:0")
    form.press("remove_part:0")
    assert (form.values["text-0"], form.values["media-0"], "text-1" in form.values) == (
        ["Two"],
        [second],
        False,
    )
    form.press("remove_part:7")
    assert (form.errors, Draft.objects.count()) == (
        ["Nothing was saved. Use one of the buttons on this page."],
        0,
    )


def test_the_longest_thread_fits_in_the_form(author, sandbox):
    form = Form(author)
    form.press("preview", file_0=[picture(seed) for seed in range(4)])
    part = {name[:-1]: values for name, values in form.values.items() if name.endswith("-0")}
    form.values |= {f"{name}{number}": part[name] for name in part for number in range(MAX_PARTS)}
    form.press("save")
    assert Draft.objects.get().parts.count() == MAX_PARTS


@pytest.mark.django_db(transaction=True)
def test_a_double_click_on_publish_now_posts_once(reviewer, account, x):
    first, second = Form(reviewer), Form(reviewer)
    second.values = first.values
    answers = together(
        *(lambda form=form: form.press("publish_now", text_0="Once") for form in (first, second))
    )
    work()
    assert (answers[0].url, texts_on(x)) == (answers[1].url, ["Once"])


def test_a_repeat_is_refused_on_record_until_it_is_meant(author, sandbox):
    submitted(author, sandbox, "Again")
    form = Form(author)
    form.press("submit", text_0="Again")
    assert (Draft.objects.count(), 'name="allow_repeat"' in form.html) == (1, True)
    assert AuditLog.objects.filter(error_code="duplicate_tweet").count() == 1
    form.press("submit", allow_repeat="on")
    assert Draft.objects.filter(state="scheduled").count() == 2


def test_approve_and_schedule_never_sends_a_draft_that_has_no_time(reviewer, sandbox):
    form = Form(reviewer)
    form.press("approve", text_0="Hello")
    assert ("It has no time yet" in form.errors[0], Draft.objects.count()) == (True, 0)


def test_an_author_is_not_offered_approval_and_cannot_take_it(author, sandbox, clock):
    configure(sandbox, review_mode="all")
    form = Form(author)
    assert 'value="approve"' not in form.html
    form.press("approve", text_0="Hello", when="2027-07-01T09:00")
    assert ("may not approve" in form.errors[0], Draft.objects.count()) == (True, 0)
    form.press("publish_now")
    assert Draft.objects.get().state == "pending"


def test_the_address_chooses_the_account_and_the_time(author, account, sandbox, clock):
    configure(sandbox, time_zone="Asia/Tokyo")
    assert Form(author).values["account"] == [str(account.pk)]
    values = Form(author, f"{ADD}?account={sandbox.pk}&when=2027-07-01T00:00Z").values
    assert (values["account"], values["when"]) == ([str(sandbox.pk)], ["2027-07-01T09:00"])


def test_two_people_writing_for_one_free_slot_do_not_both_get_it(author, reviewer, sandbox, clock):
    Slot.objects.create(account=sandbox, weekday=1, time=time(9))
    first, second = (Form(actor, f"{ADD}?when=2027-06-08T09:00&slot=1") for actor in (author, reviewer))
    first.press("save", text_0="First")
    second.press("save", text_0="Second")
    assert "is not a free slot" in second.errors[0]
    second.press("save", next_slot="on")
    assert [draft.scheduled_for.day for draft in Draft.objects.filter(in_slot=True).order_by("pk")] == [8, 15]


def test_with_no_account_the_page_says_what_to_do(author):
    assert not Account.objects.exists()
    assert "Ask an administrator to connect" in client_of(author).get(ADD).text
