from django.contrib.auth.models import User

from social.contract.content import Content
from social.models import Account
from social.workflow.drafts import writing
from social.workflow.worker import tasks
from tests.admin.editorial.pages import DRAFTS, Parsed
from tests.support.fake_x import Answer
from tests.support.staff import client_of

HOME = "/admin/"


def counts(page):
    return {tile.label: tile.count for tile in page.context["tiles"] if tile.count}


def test_a_new_installation_shows_its_next_steps(administrator, sandbox):
    page = client_of(administrator).get(HOME)
    assert "Next steps" in page.text
    assert "Going out next" not in page.text
    assert "Nothing here reaches a real network" in page.text


def test_home_shows_what_needs_a_reviewer_and_what_goes_out(desk, agent, account, waiting, sent, x):
    waiting("Waits")
    out = sent("Went out")
    x.fail("POST", "/2/tweets", Answer(400, {"detail": "Not this one"}))
    failed = sent("Refused")
    ahead = writing.create(agent, account, Content.of("Ahead"), when="2090-01-01T09:00", submit=True)
    page = desk.get(HOME)
    assert counts(page) == {"To review": "1", "Failed": "1"}
    assert [page.context[name] for name in ("stuck", "upcoming", "published")] == [[failed], [ahead], [out]]
    assert "<b>$0.015</b>" in page.text
    assert "Next steps" not in page.text
    assert "Nothing here reaches a real network" not in page.text


def test_an_author_is_shown_only_their_own_troubles(author, sent, x):
    x.fail("POST", "/2/tweets", Answer(400, {"detail": "No"}), times=2)
    own, _ = sent("Mine", by=author), sent("Theirs")
    page = client_of(author).get(HOME)
    assert counts(page) == {"Failed": "1"}
    assert page.context["stuck"] == [own]


def test_a_spent_budget_shows_in_the_accounts_health(desk, sent):
    sent("Hello")
    Account.objects.update(monthly_budget="0.01")
    (status,) = desk.get(HOME).context["accounts"]
    assert (status.label, status.percent_spent) == ("Budget spent", 100)


def test_one_click_pauses_and_the_banner_resumes_from_any_page(desk, account):
    def click(path, verb):
        (address,) = (each for each in Parsed(desk.get(path)).addresses if each.endswith(f"/{verb}/"))
        return desk.post(address, {"next": path}, follow=True)

    assert "Nothing goes out until it is resumed" in click(HOME, "pause").text
    assert click(DRAFTS, "resume").redirect_chain == [(DRAFTS, 302)]
    assert Account.objects.get().paused_at is None


def test_the_banner_tells_of_a_missing_worker(desk):
    assert "No worker has run yet" in desk.get(DRAFTS).text
    tasks.write_heartbeat()
    assert "No worker" not in desk.get(DRAFTS).text


def test_staff_without_a_group_are_told_whom_to_ask(client, sent):
    sent("Private")
    client_of(User.objects.create_user("new", is_staff=True), client)
    page = client.get(HOME)
    assert "Ask an administrator" in page.text
    assert "Private" not in page.text
