import pytest

from social.contract.content import Content
from social.models import Draft
from social.workflow.action_requests import deleting
from social.workflow.drafts import review, writing
from tests.admin.editorial.pages import REVIEW, offered, press


def states():
    return list(Draft.objects.order_by("pk").values_list("state", flat=True))


def test_cards_come_soonest_first_with_requests_last(desk, waiting, account):
    request = deleting.delete_post(waiting.agent, account, "123")
    later, sooner = waiting("Later", when="2091-01-01T09:00"), waiting("Sooner", when="2090-01-01T09:00")
    now = waiting("Now")
    assert [card.work for card in desk.get(REVIEW).context["cards"]] == [now, sooner, later, request]


def test_the_forms_work_without_a_script(desk, waiting):
    waiting("First"), waiting("Second")
    page = press(desk, desk.get(REVIEW), "approve")
    page = press(desk, page, "reject", note="Not now")
    assert states() == ["scheduled", "rejected"]
    assert page.context["cards"] == []


def test_a_note_survives_when_someone_else_decided_first(desk, waiting, administrator):
    draft = waiting("Hello")
    page = desk.get(REVIEW)
    review.approve(administrator, draft.pk)
    page = press(desk, page, "reject", note="My long thoughts")
    assert "cannot be rejected" in page.text
    assert "My long thoughts" in page.text


def test_a_strangers_post_is_read_only_on_request(desk, waiting, x):
    post = x.add_post(x.add_user("stranger"), "Is it any good?")
    waiting("It is.", reply_to=post.id)
    page = desk.get(REVIEW)
    assert "Fetch its text for $0.005" in page.text
    assert x.requests == []
    page = press(desk, page, "fetch")
    assert "Is it any good?" in page.text
    assert "fetch" not in offered(page)


def test_only_the_cards_own_target_is_fetched(desk, waiting, x):
    waiting("It is.", reply_to="123")
    assert "no longer points at that post" in press(desk, desk.get(REVIEW), "fetch", link="456").text
    assert x.requests == []


def test_changes_since_approval_are_marked(desk, waiting, reviewer):
    draft = waiting("Ships on Monday at nine", when="2090-01-01T09:00")
    review.approve(reviewer, draft.pk)
    writing.edit(waiting.agent, draft.pk, Content.of("Ships on <Friday> at nine"))
    review.submit(waiting.agent, draft.pk)
    assert "Ships on <del>Monday</del><ins>&lt;Friday&gt;</ins> at nine" in desk.get(REVIEW).text


@pytest.mark.slow
class TestInABrowser:
    @staticmethod
    def decided(page, count):
        page.locator(".decided").nth(count - 1).wait_for()
        assert page.locator(".decided").count() == count

    def test_ten_drafts_take_ten_keystrokes(self, open_page, reviewer, waiting):
        for number in range(10):
            waiting(f"Post {number}")
        page = open_page(reviewer, REVIEW)
        assert page.get_by_label("Keyboard shortcuts").is_visible()
        for count in range(1, 11):
            page.keyboard.press("a")
            self.decided(page, count)
        assert states() == ["scheduled"] * 10
        assert page.get_by_text("Nothing waits for review").is_visible()
        assert not page.locator("[data-review-count]").is_visible()

    def test_the_keys_work_on_an_arabic_keyboard(self, open_page, reviewer, waiting):
        waiting("Hello")
        page = open_page(reviewer, REVIEW)
        page.dispatch_event("body", "keydown", {"key": "ش", "code": "KeyA"})
        self.decided(page, 1)
        assert states() == ["scheduled"]

    def test_no_card_is_approved_unseen(self, open_page, reviewer, waiting):
        for number in range(5):
            waiting(f"Post {number}")
        page = open_page(reviewer, REVIEW, height=600)
        page.keyboard.down("a")
        self.decided(page, 1)
        page.keyboard.down("a")  # held down, so it repeats
        page.keyboard.up("a")
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        page.keyboard.press("a")  # only brings the card back into view
        assert page.locator("[aria-busy=true]").count() == 0
        page.keyboard.press("j")
        page.keyboard.press("a")
        self.decided(page, 2)
        assert states() == ["scheduled", "pending", "scheduled", "pending", "pending"]

    def test_typing_triggers_nothing(self, open_page, reviewer, waiting):
        first, second = waiting("First"), waiting("Second")
        page = open_page(reviewer, REVIEW)
        page.keyboard.type("rjust a rather sad joke")
        page.keyboard.press("Control+Enter")
        self.decided(page, 1)
        page.keyboard.press("s")
        page.locator(".current [name=when]").fill("2090-01-01T09:00")
        page.keyboard.press("Enter")
        self.decided(page, 2)
        first.refresh_from_db(), second.refresh_from_db()
        assert (first.state, first.review_note) == ("rejected", "just a rather sad joke")
        assert (second.state, second.scheduled_for.year) == ("scheduled", 2090)

    def test_a_changed_draft_is_shown_anew(self, open_page, reviewer, waiting):
        draft = waiting("What I read")
        page = open_page(reviewer, REVIEW)
        writing.edit(waiting.agent, draft.pk, Content.of("Something else"))
        review.submit(waiting.agent, draft.pk)
        page.keyboard.press("a")
        page.get_by_text("was changed after you opened it").wait_for()
        assert page.get_by_text("Something else").is_visible()
        assert states() == ["pending"]

    def test_being_signed_out_is_not_taken_for_success(self, open_page, reviewer, waiting):
        waiting("Hello")
        page = open_page(reviewer, REVIEW)
        page.context.clear_cookies(name="sessionid")
        page.keyboard.press("a")
        page.get_by_text("you were signed out").wait_for()
        assert states() == ["pending"]

    def test_a_phone_without_scripts_can_reject(self, open_page, reviewer, waiting):
        waiting("مرحبا " + "x" * 200)
        page = open_page(reviewer, REVIEW, width=390, java_script_enabled=False)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.get_by_text("Reject…").click()
        page.get_by_role("button", name="Reject", exact=True).click()
        page.get_by_text("is rejected").wait_for()
        assert states() == ["rejected"]
