import pytest

from social.contract.content import Content, PartContent, Poll
from social.contract.errors import PostdeskError
from social.models import Draft
from social.workflow.drafts import describing, review, scheduling, storage, writing
from tests.admin.composer.forms import Form, edit_url
from tests.support.drafts import fresh, later, submitted, texts_on
from tests.support.staff import client_of
from tests.support.worker import work

UNFINISHED = [
    ({"text_0": ["a" * 281]}, "1 over the limit"),
    ({"option_0": ["Only", "", "", ""]}, "2 to 4 options"),
    ({"text_0": [""], "option_0": ["Same", "Same", "", ""]}, "The text is blank"),
    ({"text_1": [""], "text_2": ["Third"]}, "Part 2: The text is blank"),
    ({"when": ["2027-06-01T09:00"]}, "is in the past"),
    ({"reply_to": ["https://x.com/someone/stat"]}, "is not a post id"),
    ({"quote_of": ["123?"]}, "is not a post id"),
]


@pytest.mark.parametrize(("typed", "saying"), UNFINISHED)
def test_unfinished_work_is_saved_whole_and_shown_but_never_sent(reviewer, account, x, clock, typed, saying):
    assert Form(reviewer).press("save", **{"text_0": "Kept"} | typed).status_code == 302
    draft = Draft.objects.get()
    form = Form(reviewer, edit_url(draft))
    assert form._with(typed) == form.values
    assert saying in describing.describe(draft)["warnings"][0]

    client = client_of(reviewer)
    for page in ("", "review/", "calendar/", "social/draft/", f"social/draft/{draft.pk}/change/"):
        assert client.get(f"/admin/{page}").status_code == 200
    for kind in ("csv", "json"):
        export = client.get("/admin/export/drafts/", {"format": kind}).getvalue().decode()
        assert ("Same" if "Same" in str(typed) else typed.get("text_0", ["Kept"])[0]) in export
        assert "status/123?" not in export

    for action in ("submit", "approve"):
        form.press(action)
        assert saying in form.errors[0]
    verbs = [review.submit, review.approve, *([] if "when" in typed else [scheduling.publish_now])]
    for verb in verbs:
        with pytest.raises(PostdeskError, match=saying):
            verb(reviewer, draft.pk)
    scheduling.schedule(reviewer, draft.pk, "now")
    work()
    assert (fresh(draft).state, texts_on(x)) == ("draft", [])


@pytest.mark.parametrize("typed", [{"text_0": "a" * 281}, {"when": "2027-06-01T09:00"}])
def test_an_unfinished_change_takes_an_approved_draft_off_its_way(author, account, x, clock, typed):
    draft = submitted(author, account, "Hello", when=later(hours=1))
    form = Form(author, edit_url(draft))
    assert "Saving this change withdraws" in form.ask("check", **typed)["regions"]["outlook"]
    form.press("save", **typed)
    work()
    assert (fresh(draft).state, fresh(draft).approved_hash, texts_on(x)) == ("draft", "", [])


@pytest.mark.parametrize(
    ("typed", "saying"),
    [
        ({"text_0": " "}, "nothing to save"),
        ({"text_0": "a" * 100_001}, "far more than a post can hold"),
        ({f"text_{number}": "a" * 90_000 for number in range(3)}, "the limit for a draft"),
        ({"text_1": "", "text_2": "a\0b"}, "U+0000"),
        ({"option_0": ["a\0"]}, "U+0000"),
        ({"option_0": ["a" * 10_001]}, "far more than X takes"),
        ({"option_0": list("abcde")}, "at most 4 options"),
        ({"option_0": ["a"], "minutes_0": "soon"}, "Give the poll a length"),
        ({"reply_to": "1\0"}, "is not a post id"),
        ({"reply_to": "x" * 501}, "is not a post id"),
        ({"reply_settings": "nobody"}, "is not a reply setting"),
    ],
)
def test_the_limits_hold_for_unfinished_work_too(author, sandbox, typed, saying):
    form = Form(author)
    form.press("save", **{"text_0": "Kept"} | typed)
    assert ([saying in error for error in form.errors], Draft.objects.count()) == ([True], 0)


def test_an_agent_must_finish_what_it_writes(make_agent, sandbox):
    agent, half = make_agent(), Content((PartContent("Which?", poll=Poll(("Tea",))),))
    draft = writing.create(agent, sandbox, half, finished=False)
    for write in (lambda: writing.create(agent, sandbox, half), lambda: writing.edit(agent, draft.pk, half)):
        with pytest.raises(PostdeskError, match="2 to 4 options"):
            write()
    assert storage.load(draft) == half
