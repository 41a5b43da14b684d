import re
from decimal import Decimal
from urllib.parse import unquote

import pytest
from django.test import Client
from django.urls import reverse
from oauth2_provider.models import Grant

from social.models import Agent, AuditLog, Connection, TwoStepRequirement
from social.workflow.accounts import connections
from tests.support.authenticator import code_of
from tests.support.oauth_client import (
    ISSUER,
    NEW_AGENT,
    REDIRECT,
    RESOURCE,
    OAuthClient,
    agent_id_of,
    answer_in,
)
from tests.support.staff import client_of

ALLOW = {"allow": "1", "name": "notes", **NEW_AGENT}


@pytest.fixture
def notes(administrator):
    return OAuthClient(administrator)


def ticked(page):
    boxes = re.findall(r"<input [^>]*\bchecked\b[^>]*>", page.text)
    return {"=".join(re.findall(r'(?:name|value)="(\w+)"', box)) for box in boxes}


def nothing_was_allowed():
    return not (Grant.objects.exists() or Connection.objects.exists() or Agent.objects.filter(name="notes"))


def test_the_page_names_the_client_as_text_and_cannot_be_framed(administrator):
    hosted = OAuthClient(administrator, client_name="<b>Notes</b>", redirect_uris=["https://app.example/a"])
    page = hosted.browser.get(hosted.address(redirect_uri=None))
    assert "<bdi>&lt;b&gt;Notes&lt;/b&gt;</bdi>" in page.text
    assert "<b>https://app.example</b></dd>" in page.text
    assert (page["X-Frame-Options"], page["Content-Security-Policy"]) == ("DENY", "frame-ancestors 'none'")


def test_a_new_agent_with_a_free_name_always_review_and_desk_is_preselected(notes, make_agent):
    make_agent("notes")
    page = notes.browser.get(notes.address())
    assert ticked(page) == {"agent=new", "always_review", "all_accounts", "toolsets=desk"}
    assert 'value="notes-2"' in page.text
    assert ticked(notes.browser.get(reverse("admin:social_agent_add"))) == {"all_accounts", "toolsets=desk"}


def test_allowing_creates_the_agent_as_chosen_and_is_on_record(notes, sandbox):
    form = {"profile": "readonly", "monthly_budget": "2.5", "always_review": "on"}
    back = notes.allow(form=form | {"all_accounts": "", "accounts": sandbox.pk}, scope="other")["Location"]
    answer = answer_in(back)
    assert (back.partition("?")[0], answer["state"], answer["iss"]) == (REDIRECT, "a b&c", ISSUER)
    agent = Agent.objects.get(pk=agent_id_of(notes.redeem(answer["code"]).json()))
    assert (agent.profile, agent.toolsets, agent.monthly_budget) == ("readonly", ["desk"], Decimal("2.5"))
    assert (agent.always_review, agent.all_accounts, list(agent.accounts.all())) == (True, False, [sandbox])
    recorded = AuditLog.objects.filter(actor="staff:administrator", object_type="agent")
    assert sorted(recorded.values_list("verb", flat=True)) == ["allow_connection", "create_agent"]


def test_an_existing_agent_is_taken_as_it_is_unless_it_is_disabled(notes, make_agent):
    writer, stopped = make_agent(), Agent.objects.create(name="stopped", disabled=True)
    assert "stopped is disabled" in notes.allow(form={"agent": stopped.pk}).text
    for odd in ("x", "9" * 30, "²"):
        assert "Choose an agent" in notes.allow(form={"agent": odd}).text
    assert nothing_was_allowed()
    assert agent_id_of(notes.connect(form={"agent": writer.id})) == writer.id
    assert Agent.objects.get(pk=writer.id).toolsets == []


def test_a_faulty_form_keeps_what_was_typed(notes, make_agent):
    make_agent()
    for name, problem in (("writer", "already an agent writer"), ("a b", "Use letters")):
        page = notes.allow(name, {"monthly_budget": "7"})
        assert problem in page.text
        assert 'value="7"' in page.text
    assert nothing_was_allowed()


def test_a_second_press_makes_no_second_agent_or_connection(notes):
    first, second = notes.code(), notes.code()
    assert (notes.redeem(first).status_code, notes.redeem(second).status_code) == (400, 200)
    assert (Agent.objects.count(), connections.live().count()) == (1, 1)


def test_denying_tells_the_client(notes):
    back = notes.browser.post(notes.address(), {"deny": "1"})["Location"]
    assert answer_in(back) == {"error": "access_denied", "state": "a b&c", "iss": ISSUER}
    assert nothing_was_allowed()


def test_a_faulty_request_is_explained_and_never_redirected(notes):
    foreign = ("https://app.example/callback", f"{REDIRECT}/more", "http://127.0.0.1:x/callback")
    faults = [({"redirect_uri": each}, "did not register") for each in foreign]
    faults += [({"resource": each}, "invalid_target") for each in (REDIRECT, ISSUER, [RESOURCE, REDIRECT])]
    faults += [({"code_challenge_method": each}, "S256") for each in ("plain", None)]
    faults += [({"code_challenge": each}, "S256") for each in ("short", None)]
    faults += [({"response_type": "token"}, "response_type=code"), ({"client_id": None}, RESOURCE)]
    faults += [({"client_id": "unknown"}, "does not know"), ({"client_id": "a\0b"}, "garbled")]
    faults += [({"redirect_uri": [REDIRECT, REDIRECT]}, "repeats")]
    for fault, words in faults:
        page = notes.allow(**fault)
        assert (fault, page.status_code, words in page.text) == (fault, 400, True)
        assert "app.example" not in page.text
    assert nothing_was_allowed()


def test_a_desktop_client_may_change_its_port_or_use_its_own_scheme(administrator):
    desktop = OAuthClient(administrator, redirect_uris=["http://localhost:1/a", "cursor://app.example/a"])
    for name, redirect in (("one", "http://localhost:2/a"), ("two", "cursor://app.example/a")):
        assert desktop.allow(name, redirect_uri=redirect)["Location"].startswith(f"{redirect}?code=")


def test_a_returning_client_is_asked_again(notes):
    notes.connect()
    assert notes.browser.get(notes.address(approval_prompt="auto", prompt="none")).status_code == 200
    assert not Grant.objects.exists()


def test_only_an_administrator_past_the_second_step_can_allow(notes, client, reviewer, administrator):
    address = notes.address()
    assert unquote(client.post(address, ALLOW).url) == f"/admin/login/?next={address}"
    assert client_of(reviewer).post(address, ALLOW).status_code == 403
    assert client_of(administrator, Client(enforce_csrf_checks=True)).post(address, ALLOW).status_code == 403
    TwoStepRequirement.objects.create()
    last, _ = notes.browser.post(address, ALLOW, follow=True).redirect_chain[-1]
    assert (last.partition("?")[0], answer_in(last)) == (reverse("admin:two_step_enrol"), {"next": address})
    assert nothing_was_allowed()


def test_the_code_of_the_second_step_leads_on_to_the_page(clock, notes, administrator):
    enrol = reverse("admin:two_step_enrol")
    secret = re.search(r"secret=(\w+)", notes.browser.get(enrol).text)[1]
    notes.browser.post(enrol, {"code": code_of(secret)})
    clock.shift(60)
    later = client_of(administrator)
    asking, _ = later.post(notes.address(), ALLOW, follow=True).redirect_chain[-1]
    assert asking.startswith(reverse("admin:two_step_code"))
    assert later.post(asking, {"code": code_of(secret)}).url == notes.address()
    assert nothing_was_allowed()


def test_the_agents_page_lists_its_connections_and_ends_one(notes, administrator, reviewer):
    issued = notes.connect()
    agent, first = Agent.objects.get(), Connection.objects.get()
    other = OAuthClient(administrator, client_name="<i>Other").connect(form={"agent": agent.pk})
    page = reverse("admin:social_agent_change", args=[agent.pk])
    end = reverse("admin:agent_connection_end", args=[agent.pk, first.pk])
    assert end in notes.browser.get(page).text
    seen = client_of(reviewer).get(page).text
    assert ("<bdi>Notes</bdi>" in seen, "&lt;i&gt;Other" in seen, end in seen) == (True, True, False)
    for _ in range(2):
        assert end not in notes.browser.post(end, follow=True).text
    assert (agent_id_of(issued), agent_id_of(other)) == (None, agent.pk)
    assert notes.refresh(issued).json()["error"] == "invalid_grant"
    assert AuditLog.objects.get(verb="end_connection").actor == "staff:administrator"
