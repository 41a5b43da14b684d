from datetime import timedelta

import pytest
from django.utils import timezone

from social.models import Series
from social.workflow.series import editing
from tests.support.drafts import configure, fresh
from tests.support.series import make_series, states_of
from tests.support.staff import client_of

ADD = "/admin/social/series/add/"


def page_of(series, part="change"):
    return f"/admin/social/series/{series.pk}/{part}/"


def typed(account, **changes):
    when = {"repeat": "weekly", "every": 1, "weekdays": [0, 3], "first_day": "2027-06-08", "time": "09:00"}
    return {"account": account.pk, "text": ["One\r\nline", "", "<b>Two</b>"], "send": "", **when, **changes}


def test_plain_choices_make_a_series_once(sandbox, author, clock):
    client = client_of(author)
    client.post(ADD, typed(sandbox))
    again = client.post(ADD, typed(sandbox))
    series = Series.objects.get()
    assert (series.rule, series.texts) == ("FREQ=WEEKLY;BYDAY=MO,TH", ["One\nline", "<b>Two</b>"])
    assert (states_of(series), f"{series} has the same texts" in again.text) == (["scheduled"] * 4, True)
    for address in ("/admin/social/series/", page_of(series), page_of(series, "edit")):
        assert "<b>Two" not in client.get(address).text


def test_a_refusal_keeps_what_was_typed(sandbox, author, clock):
    for wrong, saying in (
        ({"repeat": "other", "rule": "FREQ=HOURLY"}, "needs a FREQ"),
        ({"time": ""}, "required"),
    ):
        shown = client_of(author).post(ADD, typed(sandbox, **wrong)).text
        assert saying in shown
        assert "&lt;b&gt;Two&lt;/b&gt;</textarea>" in shown


def test_the_live_dates_need_no_text_and_store_nothing(sandbox, author, clock):
    shown = client_of(author).post("/admin/social/series/dates/", typed(sandbox, text=[])).text
    assert ("Thu 10 Jun 2027, 09:00" in shown, Series.objects.count()) == (True, 0)


def test_the_review_queue_leads_to_an_approval_of_what_was_read(sandbox, agent, reviewer, clock):
    series = make_series(agent, sandbox, rule="FREQ=WEEKLY", review=True)
    client = client_of(reviewer)
    queue = client.get("/admin/review/").text
    assert (page_of(series) in queue, "data-review-count>1<" in queue) == (True, True)
    shown = client.get(page_of(series)).text
    for words in ("One", "Two", "Every week on Tuesday at 09:00", "Tue 15 Jun 2027", "$0.066", "Approve the"):
        assert words in shown
    changed = editing.update(agent, series.pk, editing.Plan(texts=["Other"]), submit=True)
    for seen in (series.content_hash, ""):
        assert "changed after you" in client.post(page_of(series), {"action": "approve", "seen": seen}).text
    client.post(page_of(series), {"action": "approve", "seen": changed.content_hash})
    assert fresh(series).approved_by == reviewer.label


def test_an_author_decides_nothing_about_anothers(sandbox, agent, author, clock):
    series, client = make_series(agent, sandbox, review=True), client_of(author)
    for action in ("approve", "reject", "submit", "end"):
        client.post(page_of(series), {"action": action, "seen": series.content_hash})
    assert (fresh(series).state, client.get(page_of(series, "edit")).status_code) == ("pending", 403)


def test_saving_the_form_as_it_is_changes_nothing(sandbox, agent, reviewer, clock):
    series = make_series(
        agent, sandbox, rule="FREQ=YEARLY", start="2027-06-08T09:00:30", until="2030-06-08T08:00"
    )
    client = client_of(reviewer)
    form = client.get(page_of(series, "edit")).context["form"]
    shown = {field.name: field.value() for field in form if field.value() is not None}
    client.post(page_of(series, "edit"), shown | {"text": form.texts, "seen": series.content_hash})
    assert (fresh(series).content_hash, states_of(series)) == (series.content_hash, ["scheduled"])


def test_an_edit_does_not_replace_another_unseen(sandbox, agent, reviewer, clock):
    series = make_series(agent, sandbox, submit=False)
    editing.update(agent, series.pk, editing.Plan(texts=["Newer"]))
    answer = client_of(reviewer).post(page_of(series, "edit"), typed(sandbox, seen=series.content_hash))
    assert ("Save again" in answer.text, fresh(series).texts) == (True, ["Newer"])


@pytest.mark.slow
def test_writing_and_approving_in_a_browser(open_page, sandbox, reviewer):
    from playwright.sync_api import expect

    configure(sandbox, review_mode="all")
    page = open_page(reviewer, ADD, width=390)
    page.get_by_label("Text 1").fill("Good morning")
    page.get_by_role("button", name="Add a text").click()
    page.get_by_label("Text 2").fill("Hello again")
    page.get_by_label("Repeats").select_option("daily")
    page.get_by_label("How many times").fill("3")
    expect(page.get_by_label("Monday")).to_be_hidden()
    expect(page.locator(".next-dates li")).to_have_count(3)
    second = timezone.now() + timedelta(days=2)
    expect(page.locator(".next-dates li").nth(1)).to_contain_text(f"{second:%b %Y}, 09:00")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("link", name="Review 1").click()
    page.get_by_role("link", name="Good morning").click()
    page.get_by_role("button", name="Approve the series").click()
    expect(page.get_by_text("is approved and running")).to_be_visible()
    assert states_of(Series.objects.get()) == ["scheduled"] * 3
