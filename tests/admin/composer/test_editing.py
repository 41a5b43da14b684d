import hashlib
from datetime import UTC, datetime

import pytest

from social.contract.content import Content, PartContent, Poll
from social.models import AuditLog, Draft
from social.workflow.delivery import holds
from social.workflow.drafts import review, scheduling, writing
from social.workflow.manage import pausing
from tests.admin.composer.forms import ADD, Form, edit_url
from tests.support.drafts import CREATE, configure, fresh, later, run_for, submitted, texts_on
from tests.support.fake_x import answers
from tests.support.staff import client_of
from tests.support.worker import work

JULY = datetime(2027, 7, 1, 9, tzinfo=UTC)


@pytest.fixture
def draft(author, sandbox, clock):
    return writing.create(author, sandbox, Content.of("Start"), when=JULY)


def texts(draft):
    return [part.text for part in fresh(draft).content().parts]


@pytest.mark.parametrize("when", ["2027-07-01T09:00:42", "2027-10-31T02:30+01:00"])
def test_saving_it_unchanged_keeps_the_approval_and_the_time(author, reviewer, sandbox, clock, when):
    configure(sandbox, time_zone="Europe/Berlin")
    parts = (PartContent("\nA <b> &amp; line\n\n"), PartContent("Which?", poll=Poll((" A", "B\nC"), 77)))
    draft = writing.create(author, sandbox, Content(parts, sensitive=True, reply_settings="verified"))
    draft = review.approve(reviewer, draft.pk, when=when)
    form, rows = Form(author, edit_url(draft)), AuditLog.objects.count()
    assert "Changing the content withdraws the approval" in form.html
    assert form.press("save").status_code == 302
    after = fresh(draft)
    assert (after.state, after.reviewed, after.scheduled_for) == ("scheduled", True, draft.scheduled_for)
    assert AuditLog.objects.count() == rows


def test_a_change_withdraws_the_approval_and_says_so_first(author, reviewer, draft):
    review.approve(reviewer, draft.pk)
    form = Form(author, edit_url(draft))
    assert "Saving this change withdraws" in form.ask("check", text_0="New")["regions"]["outlook"]
    form.press("save", text_0="New")
    assert (fresh(draft).state, fresh(draft).approved_hash, texts(draft)) == ("draft", "", ["New"])


def test_a_refused_time_undoes_the_edit_too(reviewer, draft):
    review.approve(reviewer, draft.pk)
    form = Form(reviewer, edit_url(draft))
    form.press("approve", text_0="New", when="2020-01-01T09:00")
    assert (fresh(draft).state, texts(draft), form.values["text-0"]) == ("scheduled", ["Start"], ["New"])


def test_the_time_can_be_removed_unless_that_would_send_it(reviewer, draft):
    Form(reviewer, edit_url(draft)).press("save", when="")
    assert fresh(draft).due_at is None
    review.approve(reviewer, draft.pk, when=JULY)
    form = Form(reviewer, edit_url(draft))
    form.press("save", when="")
    assert ("would go out at once" in form.errors[0], fresh(draft).due_at) == (True, JULY)


def test_a_time_that_has_passed_may_be_saved_but_is_queried_on_submitting(author, sandbox, clock):
    draft = writing.create(author, sandbox, Content.of("Start"), when=later(hours=1))
    clock.shift(7200)
    assert Form(author, edit_url(draft)).press("save", text_0="New").status_code == 302
    form = Form(author, edit_url(draft))
    form.press("submit")
    assert ("is in the past" in form.errors[0], fresh(draft).state) == (True, "draft")


def test_the_second_editor_sees_both_versions_and_neither_is_lost(author, reviewer, draft):
    first, second = Form(author, edit_url(draft)), Form(reviewer, edit_url(draft))
    first.press("save", text_0="The first's words")
    second.press("save", text_0="The second's words")
    assert "Someone changed this draft" in second.html
    assert "The <del>first&#x27;s</del><ins>second&#x27;s</ins> words" in second.html
    assert (second.values["text-0"], texts(draft)) == (["The second's words"], ["The first's words"])
    second.press("save")
    second.press("save")
    kept = Draft.objects.exclude(pk=draft.pk).get()
    assert (texts(draft), texts(kept)) == (["The second's words"], ["The first's words"])
    assert (kept.state, kept.author, kept.scheduled_for) == ("draft", draft.author, None)


def test_a_third_change_meanwhile_is_a_conflict_again(author, reviewer, draft):
    form = Form(reviewer, edit_url(draft))
    for text in ("Second", "Third"):
        writing.edit(author, draft.pk, Content.of(text))
        form.press("save", text_0="Mine")
        assert (texts(draft), Draft.objects.count()) == ([text], 1)


def test_the_second_editor_may_keep_theirs_as_a_new_draft(author, reviewer, draft):
    form = Form(reviewer, edit_url(draft))
    writing.edit(author, draft.pk, Content.of("Theirs"))
    form.press("save", text_0="Mine")
    form.press("save", url=ADD)
    assert [(texts(each), each.scheduled_for) for each in Draft.objects.order_by("pk")] == [
        (["Theirs"], JULY),
        (["Mine"], JULY),
    ]


def test_a_time_set_by_someone_else_is_kept_and_never_approved_unseen(author, reviewer, draft):
    saving, approving = Form(author, edit_url(draft)), Form(reviewer, edit_url(draft))
    scheduling.schedule(author, draft.pk, "2027-06-20T10:00")
    approving.press("approve")
    assert (fresh(draft).state, approving.values["when"]) == ("draft", ["2027-06-20T10:00"])
    saving.press("save", text_0="New")
    assert (texts(draft), fresh(draft).scheduled_for.day) == (["New"], 20)


def test_words_typed_while_it_went_out_are_kept(author, sandbox):
    draft = submitted(author, sandbox, "Start")
    form = Form(author, edit_url(draft))
    work()
    form.press("save", text_0="Too late")
    assert "cannot be edited" in form.errors[0]
    assert (form.values["text-0"], "Save mine as a new draft" in form.html) == (["Too late"], True)
    assert client_of(author).get(edit_url(draft)).status_code == 302


def test_parts_on_x_are_locked_and_the_rest_can_be_mended(author, account, x):
    x.fail(*CREATE, answers.DUPLICATE, after=1)
    draft = submitted(author, account, "One", "Two")
    work()
    form = Form(author, edit_url(draft))
    assert form.html.count("data-posted") == 1
    form.press("save", text_0="Changed")
    assert "already on X" in form.errors[0]
    form.press("submit", text_0="One", text_1="Two, mended", when="")
    work()
    assert texts_on(x) == ["One", "Two, mended"]


def test_a_rejected_draft_is_reopened_and_waits_again(author, reviewer, sandbox):
    draft = submitted(author, sandbox, "Hm", sensitive=True)
    review.reject(reviewer, draft.pk, "Too <b>vague")
    for text in ("Clearer", "Clearest"):
        form = Form(author, edit_url(draft))
        assert "Too &lt;b&gt;vague" in form.html
        form.press("save", text_0=text)
    Form(author, edit_url(draft)).press("submit", sensitive="")
    assert fresh(draft).state == "pending"


def test_only_its_author_or_a_reviewer_opens_it(make_user, draft):
    other = client_of(make_user("Author", "other"))
    assert other.get(edit_url(draft)).status_code == 403
    assert other.post(edit_url(draft), {"text-0": "Mine"}).status_code == 403
    assert other.post("/admin/composer/check/", {"draft": draft.pk}).status_code == 403
    assert other.get("/admin/social/draft/99999999999999999999999/edit/").status_code == 404


def test_a_form_sent_again_goes_on_with_its_draft_and_a_new_form_makes_another(author, sandbox):
    form = Form(author)
    assert form.press("save", text_0="Once").url == form.press("save", text_0="Once").url
    Form(author).press("save", text_0="Another")
    form.press("save", text_0="Twice")
    form.press("submit", text_0="Twice")
    found = [(texts(each), each.state) for each in Draft.objects.order_by("pk")]
    assert found == [(["Twice"], "scheduled"), (["Another"], "draft")]


def test_a_form_that_0_1_0_saved_makes_no_second_draft(author, draft):
    form = Form(author)
    named = ascii((author.key, form.values["token"][0], draft.content_hash))
    Draft.objects.update(idempotency_key="form:" + hashlib.sha256(named.encode()).hexdigest())
    assert (form.press("save", text_0="Start").status_code, Draft.objects.count()) == (302, 1)


def test_a_form_sent_again_does_not_save_over_someone_else_unseen(author, reviewer, sandbox):
    form = Form(author)
    form.press("save", text_0="Start")
    draft = Draft.objects.get()
    writing.edit(reviewer, draft.pk, Content.of("Theirs"))
    form.press("submit", text_0="Mine")
    assert ("<del>Theirs</del><ins>Mine</ins>" in form.html, texts(draft)) == (True, ["Theirs"])
    assert form.address.startswith(edit_url(draft))
    form.press("save", url=ADD)
    assert [texts(each) for each in Draft.objects.order_by("pk")] == [["Theirs"], ["Mine"]]


@pytest.mark.parametrize("when", ["2027-06-07T12:10", "2027-06-01T09:00", ""])
@pytest.mark.parametrize("state", ["failed", "held"])
def test_saving_a_stopped_draft_with_another_time_sends_nothing(reviewer, account, x, clock, state, when):
    draft = submitted(reviewer, account, "Hello", when=later(seconds=5))
    if state == "failed":
        x.fail(*CREATE, answers.DUPLICATE)
    else:
        holds.pause(reviewer, account.pk)
    run_for(clock, 10)
    assert Form(reviewer, edit_url(draft)).press("save", when=when).status_code == 302
    if state == "held":
        pausing.resume(reviewer, account.pk)
    run_for(clock, 900)
    form = Form(reviewer, edit_url(draft))
    assert (fresh(draft).state, form.values["when"], texts_on(x)) == (state, [when], [])
    form.press("submit", when="2027-06-07T12:30")
    run_for(clock, 1000)
    assert texts_on(x) == ["Hello"]
