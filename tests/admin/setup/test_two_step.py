from io import StringIO

import pytest
from asgiref.sync import async_to_sync
from axes.models import AccessAttempt
from cryptography.fernet import Fernet
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.test import Client

from config.body_limit import _is_staff
from social.models import AuditLog, Authenticator
from social.workflow.manage import two_step
from social.workflow.manage.consent import CALLBACK_PATH
from tests.admin.test_access import urls  # noqa: F401
from tests.support.authenticator import code_of, enrol, recovery_codes

CODE, ENROL, OWN = "/admin/login/code/", "/admin/login/enrol/", "/admin/two-step/"


def lands_on(client, path="/admin/"):
    return client.get(path, follow=True).request["PATH_INFO"]


def verbs():
    return list(AuditLog.objects.filter(error_code="").order_by("pk").values_list("verb", flat=True))


@pytest.mark.parametrize("owed", [CODE, ENROL])
def test_an_open_session_that_owes_a_step_reaches_nothing(owner, staff, administrator, urls, owed):  # noqa: F811
    enrol(staff(administrator)) if owed == CODE else two_step.set_required(administrator, True)
    entries = AuditLog.objects.count()
    for name in urls.keys() - {"login", "logout", "two_step_code", "two_step_enrol"}:
        for answer in (owner.get(urls[name]), owner.post(urls[name])):
            assert (name, answer.status_code) == (name, 302)
            assert answer.url.startswith(urls["login"])
    for path in ("/admin/", CODE, ENROL, f"{CALLBACK_PATH}?state=a&code=b"):
        assert lands_on(owner, path) == owed
    assert AuditLog.objects.count() == entries
    owner.post("/admin/logout/")
    assert lands_on(owner) == "/admin/login/"


def test_a_session_that_owes_a_code_cannot_enrol_another_app(owner, staff, administrator):
    key = owner.get(ENROL).context["key"]
    assert enrol(staff(administrator))[0] != key
    owner.press(ENROL, code=code_of(key))
    assert lands_on(owner) == CODE


@pytest.mark.django_db(transaction=True)
def test_a_large_body_needs_the_second_step_too(owner, staff, administrator):
    def may_send(client):
        return async_to_sync(_is_staff)(client.session.session_key)

    assert may_send(owner)
    two_step.set_required(administrator, True)
    assert not may_send(owner)
    enrol(other := staff(administrator))
    assert (may_send(owner), may_send(other)) == (False, True)


def test_a_code_works_once_and_leads_only_to_our_own_pages(clock, owner, staff, administrator):
    key, codes = enrol(owner)
    for code in (code_of(key, 1), codes[0].upper().replace("-", " ")):
        first, second = staff(administrator), staff(administrator)
        before = first.session.session_key
        assert first.post(f"{CODE}?next=//example.com/", {"code": code}).url == "/admin/"
        assert first.session.session_key != before
        assert "has been used" in second.press(CODE, code=code)
        assert (lands_on(first), lands_on(second)) == ("/admin/", CODE)
        clock.shift(2)
    assert verbs()[-4:] == ["turn_on_two_step", "pass_two_step", "use_recovery_code", "pass_two_step"]


def test_wrong_codes_slow_every_session_down(clock, owner, staff, administrator):
    key, codes = enrol(owner)
    for tries, wrong in enumerate(["", "12345", "²²²²²²", "a\0b", "9" * 5000, code_of(key, 20)]):
        clock.shift(2**tries)
        assert "is wrong" in staff(administrator).press(CODE, code=wrong)
    other = staff(administrator)
    assert "Wait 32 seconds" in other.press(CODE, code=codes[0])
    assert "Wait" in owner.press(OWN, action="turn_off", code=codes[0])
    assert AuditLog.objects.filter(verb="pass_two_step", status="error").count() == 6
    clock.shift(32)
    other.press(CODE, code=codes[0])
    assert lands_on(other) == "/admin/"


def test_new_codes_and_turning_off_need_proof(clock, owner, staff, administrator):
    _, old = enrol(owner)
    waiting = staff(administrator)
    for action in ("renew", "turn_off"):
        assert "is wrong" in owner.press(OWN, action=action, code="nope")
        clock.shift(5)
    new = recovery_codes(owner.press(OWN, action="renew", code=old[0]))
    assert len(set(new) - set(old)) == 10
    assert "is wrong" in owner.press(OWN, action="turn_off", code=old[1])
    clock.shift(601)
    assert lands_on(owner, f"{OWN}codes/") == OWN
    assert "is off" in owner.press(OWN, action="turn_off", code=new[0])
    assert (lands_on(owner), lands_on(waiting)) == ("/admin/", "/admin/login/")
    assert {"renew_recovery_codes", "turn_off_two_step"} <= set(verbs())


def test_while_it_is_required_only_another_administrator_removes_it(owner, staff, administrator, author):
    _, codes = enrol(owner)
    enrol(writer := staff(author))
    owner.press(f"{OWN}require/", required="yes")
    assert "is required here" in owner.press(OWN, action="turn_off", code=codes[0])
    assert "cannot reset your own" in owner.press(f"/admin/auth/user/{administrator.id}/reset-two-step/")
    owner.press(f"/admin/auth/user/{author.id}/reset-two-step/")
    assert (lands_on(writer), lands_on(staff(author))) == ("/admin/login/", ENROL)
    owner.press(f"{OWN}require/", required="no")
    assert lands_on(staff(author)) == "/admin/"
    assert verbs()[-3:] == ["require_two_step", "reset_two_step", "stop_requiring_two_step"]


def test_no_key_or_code_is_stored_logged_or_shown_again(owner, administrator, caplog):
    caplog.set_level("DEBUG")
    key, codes = enrol(owner)
    call_command("dumpdata", stdout=(dump := StringIO()))
    pages = (ENROL, OWN, f"{OWN}codes/", f"/admin/auth/user/{administrator.id}/change/")
    seen = dump.getvalue() + caplog.text + str([row.get_decoded() for row in Session.objects.all()])
    seen += "".join(owner.get(page, follow=True).text for page in pages)
    assert len(codes) == 10
    assert not [each for each in (key, *codes, codes[0].replace("-", "")) if each in seen]
    assert owner.get("/admin/social/authenticator/").status_code == 404


@pytest.mark.django_db(transaction=True)
def test_the_app_outlasts_a_rotated_key_and_recovery_codes_a_lost_one(owner, staff, administrator, settings):
    key, codes = enrol(owner)
    new = Fernet.generate_key().decode()
    settings.POSTDESK_ENCRYPTION_KEYS = [new, *settings.POSTDESK_ENCRYPTION_KEYS]
    call_command("rotate_keys")
    settings.POSTDESK_ENCRYPTION_KEYS = [new]
    assert staff(administrator).post(CODE, {"code": code_of(key, 1)}).url == "/admin/"
    settings.POSTDESK_ENCRYPTION_KEYS = [Fernet.generate_key().decode()]
    assert "Use a recovery code" in staff(administrator).press(CODE, code=code_of(key, 1))
    assert staff(administrator).post(CODE, {"code": codes[0]}).url == "/admin/"


@pytest.mark.django_db(transaction=True)
def test_the_command_lets_a_locked_out_owner_in(owner, administrator, capsys):
    enrol(owner)
    visitor, name = Client(), administrator.name
    for _ in range(5):
        visitor.post("/admin/login/", {"username": name, "password": "wrong"})
    assert AccessAttempt.objects.exists()
    User.objects.update(is_active=False, is_staff=False)
    call_command("recover_user", name)
    password = capsys.readouterr().out.split()[-1]
    call_command("recover_user", name, "--keep-password")
    visitor.post("/admin/login/", {"username": name, "password": password})
    assert (lands_on(visitor), lands_on(owner)) == ("/admin/", "/admin/login/")
    assert not Authenticator.objects.exists()
    note = AuditLog.objects.filter(verb="recover_user").earliest("pk").note
    assert "made active" in note
    assert password not in note
    with pytest.raises(CommandError, match=f"include: {name}"):
        call_command("recover_user", "nobody")
