import logging
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core import serializers
from icalendar import Calendar

from social.contract.actors import system
from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.models import AuditLog, CalendarAddress, Draft
from social.workflow.accounts import creation
from social.workflow.drafts import calendar_file, groups, review, scheduling, writing
from social.workflow.manage import calendar_addresses
from tests.support.drafts import later, submitted
from tests.support.staff import client_of

PAGE = "/admin/calendar/addresses/"

pytestmark = pytest.mark.usefixtures("clock")


def made(actor, account="all"):
    return re.search(r"/calendar\.ics\?token=[\w-]+", client_of(actor).post(PAGE, {"account": account}).text)[
        0
    ]


def events(client, address):
    answer = client.get(address)
    assert answer["Content-Type"] == "text/calendar; charset=utf-8"
    return Calendar.from_ical(answer.content).walk("VEVENT")


def revoke(actor):
    return client_of(actor).post(f"{PAGE}{CalendarAddress.objects.get().pk}/revoke/", follow=True).text


def test_a_moved_draft_keeps_its_uid_and_a_cancelled_one_leaves(client, clock, author, agent, sandbox):
    first, second = later(days=1).replace(microsecond=0), later(days=2).replace(microsecond=0)
    draft, address = submitted(agent, sandbox, "Hello", when=first), made(author)
    (before,) = events(client, address)
    assert (before.start, before["status"]) == (first, "CONFIRMED")
    assert before["summary"] == f"{sandbox} on X: Hello"
    clock.shift(60)
    scheduling.schedule(agent, draft.pk, second)
    (after,) = events(client, address)
    assert (after["uid"], after.start) == (before["uid"], second)
    assert after["sequence"] > before["sequence"]
    review.cancel(agent, draft.pk)
    assert events(client, address) == []


def test_a_drafts_text_stays_text(client, author, sandbox):
    draft = writing.create(author, sandbox, Content.of("x"), when=later(days=1))
    draft.parts.update(text="a;b,c\r\nEND:VEVENT\nC:\\New \x07" + "é" * 60)
    (event,) = events(client, made(author))
    assert event["summary"].replace("\u2060", "").endswith(": a;b,c END:VEVENT C:\\New " + "é" * 60)
    assert (event["summary"][:7], event["status"]) == ("[Draft]", "TENTATIVE")


def test_the_window_and_a_busy_day_are_bounded(client, author, sandbox, account, monkeypatch):
    monkeypatch.setattr(calendar_file, "MOST_A_DAY", 2)
    for days in (-31, -30, 1, 1, 1, 180, 181):
        Draft.objects.create(account=sandbox, due_at=later(days=days))
    Draft.objects.create(account=account, due_at=later(days=5))
    found = events(client, made(author, sandbox.pk))
    assert [f"{each.start:%F}" for each in found] == [f"{later(days=n):%F}" for n in (-30, 1, 1, 1, 180)]
    assert (found[3]["summary"], found[3].duration) == ("1 more in Postdesk", timedelta(1))


def test_the_token_is_shown_once_and_kept_nowhere(client, author, sandbox, caplog):
    caplog.set_level(logging.DEBUG)
    address = made(author)
    token = address.partition("=")[2]
    assert "no-store" in client.get(address)["Cache-Control"]
    again = client_of(author).post(PAGE, {"account": "all"}, follow=True).text
    assert "already have an address" in again
    assert "Last read" in again
    stored = serializers.serialize("json", CalendarAddress.objects.all())
    assert client.get(address).status_code == 200
    assert "is revoked" in revoke(author)
    assert client.get(address).status_code == 404
    rows = AuditLog.objects.filter(verb__endswith="calendar_address", error_code="").order_by("pk")
    assert [(row.verb[:6], row.actor) for row in rows] == [("create", author.label), ("revoke", author.label)]
    assert "/calendar.ics" in caplog.text
    assert token not in again + stored + caplog.text + serializers.serialize("json", AuditLog.objects.all())


def test_only_its_owner_or_an_administrator_revokes_it(client, author, reviewer, administrator, agent):
    address = made(author)
    assert "not yours" in revoke(reviewer)
    assert client.get(address).status_code == 200
    revoke(administrator)
    assert client.get(address).status_code == 404
    with pytest.raises(PostdeskError, match="Only staff"):
        calendar_addresses.issue(agent, None)


@pytest.mark.parametrize("lost", ["is_active", "is_staff", "groups"])
def test_it_works_only_while_its_owner_may_open_the_calendar(client, author, lost):
    address, users = made(author), User.objects.filter(pk=author.id)
    if lost == "groups":
        users.get().groups.clear()
    else:
        users.update(**{lost: False})
    assert client.get(address).status_code == 404


def test_making_its_owner_active_again_does_not_bring_it_back(client, author):
    address, user = made(author), User.objects.get(pk=author.id)
    for user.is_active in (False, True):
        user.save()
    assert client.get(address).status_code == 404
    assert AuditLog.objects.filter(verb="revoke_calendar_address").count() == 1


@pytest.mark.parametrize("token", ["", "\0", "é" * 5000], ids=["none", "NUL", "long"])
def test_a_wrong_token_finds_nothing(client, author, token):
    made(author)
    assert client.get("/calendar.ics", {"token": token}).status_code == 404


def test_a_group_is_one_event_whatever_becomes_of_its_drafts(client, sandbox, author):
    sky = creation.create_sandbox(system("tests"), network="bluesky")
    members = [groups.Member(each, Content.of("Hello")) for each in (sandbox, sky)]
    drafts, address = groups.create(author, members, when=later(days=1)), made(author)
    (before,) = events(client, address)
    Draft.objects.filter(pk=drafts[1].pk).update(state="failed")
    (after,) = events(client, address)
    assert after["uid"] == before["uid"]
    assert after["summary"] == f"[Failed] {sandbox} on X, {sky} on Bluesky: Hello"
