import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import Group, User
from django.test import Client
from django.urls import reverse

from social.models import AuditLog
from tests.support.staff import client_of

PASSWORD = "a password for tests"
NEW_PASSWORD = {"password1": "correct horse battery", "password2": "correct horse battery"}


def sign_in(name, password=PASSWORD, address="192.0.2.1"):
    return Client().post(
        reverse("admin:login"), {"username": name, "password": password}, REMOTE_ADDR=address
    )


@pytest.fixture
def locked_out(clock, reviewer):
    return [sign_in("reviewer", "wrong") for _ in range(5)][-1]


def test_a_new_user_can_sign_in_and_the_audit_holds_no_password(owner):
    group = Group.objects.get(name="Reviewer")
    owner.submit(reverse("admin:auth_user_add"), username="second", groups=[group.pk], **NEW_PASSWORD)
    assert sign_in("second", NEW_PASSWORD["password1"]).status_code == 302
    note = AuditLog.objects.get(verb="create_user").note
    assert "groups: Reviewer" in note
    assert User.objects.get(username="second").password not in note


def test_a_change_of_group_and_of_password_is_on_record(owner, author):
    group = Group.objects.get(name="Reviewer")
    owner.submit(reverse("admin:auth_user_change", args=[author.id]), groups=[group.pk])
    owner.press(reverse("admin:auth_user_password_change", args=[author.id]), **NEW_PASSWORD)
    notes = AuditLog.objects.filter(verb="change_user").order_by("pk").values_list("note", flat=True)
    assert list(notes) == ["author; groups: Author → Reviewer", "author; password: (hidden)"]


def test_changing_ones_own_password_is_on_record_and_keeps_the_session(author):
    client, new = client_of(author), NEW_PASSWORD["password1"]
    typed = {"new_password1": new, "new_password2": new}
    client.post(reverse("admin:password_change"), typed | {"old_password": "wrong"})
    assert not AuditLog.objects.filter(verb="change_user").exists()
    client.post(reverse("admin:password_change"), typed | {"old_password": PASSWORD})
    entry = AuditLog.objects.get(verb="change_user")
    assert (entry.actor, entry.note) == (author.label, "author; password: (hidden)")
    assert client.get(reverse("admin:index")).status_code == 200
    assert sign_in("author", new).status_code == 302


@pytest.mark.parametrize("edit", [{"is_active": None}, {"is_staff": None}, {"groups": None}])
def test_an_administrator_cannot_lock_themself_out(owner, administrator, edit):
    path = reverse("admin:auth_user_change", args=[administrator.id])
    assert "your own right" in owner.submit(path, **edit)
    assert owner.get(path).status_code == 200


def test_nor_by_deleting_their_group(owner):
    group = Group.objects.get(name="Administrator")
    assert "your own right" in owner.press(reverse("admin:auth_group_delete", args=[group.pk]), post="yes")
    assert Group.objects.filter(pk=group.pk).exists()


def test_a_change_of_permissions_is_on_record(owner):
    group = Group.objects.get(name="Author")
    kept = group.permissions.get(codename="view_draft")
    owner.submit(reverse("admin:auth_group_change", args=[group.pk]), permissions=[kept.pk])
    assert group.permissions.get() == kept
    assert AuditLog.objects.get(verb="change_group").parameters == {"fields": ["permissions"]}


def test_five_wrong_passwords_lock_the_name_out_with_a_friendly_page(locked_out):
    assert (locked_out.status_code, "for 15 minutes" in locked_out.text) == (429, True)
    assert sign_in("reviewer").status_code == 429


def test_a_lockout_spares_other_names_and_other_addresses(locked_out, author):
    assert sign_in("author").status_code == sign_in("reviewer", address="192.0.2.2").status_code == 302


def test_a_lockout_cools_off_however_often_one_tries_meanwhile(locked_out, clock):
    clock.shift(600)
    assert sign_in("reviewer", "wrong").status_code == 429
    clock.shift(310)
    assert sign_in("reviewer").status_code == 302


def test_an_administrator_can_end_a_lockout(locked_out, owner):
    unlock = reverse("admin:unlock_login", args=[AccessAttempt.objects.get().pk])
    assert unlock in owner.get(reverse("admin:axes_accessattempt_changelist")).text
    owner.press(unlock)
    assert sign_in("reviewer").status_code == 302
    assert AuditLog.objects.get(verb="unlock_login").note == "reviewer at 192.0.2.1"


@pytest.mark.parametrize("field", ["is_active", "is_staff"])
@pytest.mark.parametrize("taken_by", ["page", "update"])
def test_giving_access_back_revives_no_session(owner, staff, author, field, taken_by):
    old, page = staff(author), f"/admin/auth/user/{author.id}/change/"
    owner.submit(page, first_name="Changed")
    assert old.get("/admin/").status_code == 200
    if taken_by == "page":
        owner.submit(page, **{field: None})
    else:
        User.objects.filter(pk=author.id).update(**{field: False})
    owner.submit(page, **{field: "on"})
    assert [each.get("/admin/").status_code for each in (old, staff(author), owner)] == [302, 200, 200]
