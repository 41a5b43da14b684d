import pytest

from social.contract.content import Content
from social.workflow.drafts import comments, review, writing
from tests.admin.editorial.pages import REVIEW, do, offered, page_of, press
from tests.support.drafts import fresh
from tests.support.staff import client_of


def test_a_draft_that_comes_back_shows_the_comments_and_what_changed(desk, waiting):
    draft = waiting("Ships on Monday at nine")
    page = press(desk, desk.get(REVIEW), "request_changes", note="Not <b>Monday</b>")
    assert (page.context["cards"], fresh(draft).changes_requested) == ([], True)
    review.submit(waiting.agent, draft.pk)
    assert "came back with the same content" in desk.get(REVIEW).text
    writing.edit(waiting.agent, draft.pk, Content.of("Ships on Friday at nine"))
    review.submit(waiting.agent, draft.pk, note="Moved it")
    page = desk.get(REVIEW)
    assert "Ships on <del>Monday</del><ins>Friday</ins> at nine" in page.text
    assert (page.text.count("Not &lt;b&gt;Monday&lt;/b&gt;"), page.text.count("Moved it")) == (1, 1)
    press(desk, page, "approve")
    assert "Changed since" not in desk.get(page_of(draft)).text


@pytest.mark.parametrize("action", ["request_changes", "comment"])
def test_a_stale_card_does_nothing_and_keeps_the_note(desk, waiting, action):
    draft = waiting("Hello")
    page = desk.get(REVIEW)
    writing.edit(waiting.agent, draft.pk, Content.of("Goodbye"))
    review.submit(waiting.agent, draft.pk)
    page = press(desk, page, action, note="My long thoughts")
    assert "This is the new version" in page.text
    assert page.text.count("My long thoughts") == 1
    assert (fresh(draft).state, draft.comments.count()) == ("pending", 0)


def test_an_author_may_comment_on_anothers_draft_but_not_send_it_back(author, waiting):
    draft, client = waiting("Hello"), client_of(author)
    assert offered(client.get(page_of(draft))) == set()
    assert do(client, draft, "comment", note="Lovely").text.count("Lovely") == 1
    assert draft.comments.get().author == "staff:author"


@pytest.mark.slow
def test_c_asks_for_changes_and_a_comment_keeps_the_card_and_its_note(open_page, reviewer, waiting):
    draft = waiting("Hello")
    comments.add(waiting.agent, draft.pk, "Is this right?")
    page = open_page(reviewer, REVIEW)
    page.keyboard.press("c")
    page.keyboard.type("Shorter, please")
    page.get_by_text("Comment…").click()
    page.get_by_label("Add a comment").fill("Nearly")
    page.get_by_role("button", name="Comment", exact=True).click()
    page.locator(".comments li").nth(1).wait_for()
    assert page.get_by_label("Add a comment").input_value() == ""
    page.keyboard.press("c")
    page.keyboard.press("Control+Enter")
    page.locator(".decided").wait_for()
    assert [each.text for each in draft.comments.all()] == ["Is this right?", "Nearly", "Shorter, please"]
    assert fresh(draft).changes_requested
