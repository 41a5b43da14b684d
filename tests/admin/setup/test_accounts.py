from decimal import Decimal

import pytest
from django.urls import reverse

from social.models import Account, AuditLog, Charge
from social.workflow.accounts import creation
from social.workflow.delivery import holds
from tests.support.fake_x import answers


def page_of(account):
    return reverse("admin:social_account_change", args=[account.pk])


def test_saving_audits_what_changed(owner, account):
    owner.submit(page_of(account), time_zone="Asia/Tokyo", max_length="25000", monthly_budget="40")
    account.refresh_from_db()
    assert (account.time_zone, account.max_length, account.monthly_budget) == ("Asia/Tokyo", 25_000, 40)
    entry = AuditLog.objects.get(verb="change_account")
    assert entry.actor == "staff:administrator"
    assert "time zone: UTC → Asia/Tokyo" in entry.note
    assert "monthly budget: 25 → 40" in entry.note


def test_saving_without_a_change_writes_no_audit_row(owner, account):
    assert "changed successfully" in owner.submit(page_of(account))
    assert not AuditLog.objects.filter(verb="change_account").exists()


def test_a_page_opened_earlier_undoes_nothing_done_since(owner, account, reviewer):
    opened = owner.form(page_of(account))
    holds.pause(reviewer, account.pk)
    Account.objects.update(review_mode="all", second_person=True)
    owner.submit(page_of(account), opened, daily_limit="7")
    account.refresh_from_db()
    assert (account.daily_limit, account.pause_cause) == (7, "staff")
    assert (account.review_mode, account.second_person) == ("all", True)


@pytest.mark.parametrize(
    "edit", [{"time_zone": "Mars/Olympus"}, {"time_zone": "../x"}, {"monthly_budget": "-1"}]
)
def test_a_bad_value_is_refused(owner, account, edit):
    assert "errorlist" in owner.submit(page_of(account), **edit)
    assert Account.objects.values_list("time_zone", "monthly_budget").get() == ("UTC", 25)


def test_a_stricter_review_mode_sends_unreviewed_drafts_back(owner, account, sandbox, schedule):
    drafts = [schedule(account), schedule(sandbox)]
    assert "1 draft went back to review" in owner.submit(page_of(account), review_mode="all")
    assert [draft.refresh_from_db() or draft.state for draft in drafts] == ["pending", "scheduled"]


def test_slots_are_added_changed_and_removed_on_record(owner, account):
    new = {"slots-TOTAL_FORMS": "1", "slots-0-weekday": "0", "slots-0-time": "09:30"}
    owner.submit(page_of(account), **new)
    owner.submit(page_of(account), **{"slots-0-time": "10:00"})
    assert str(account.slots.get()) == "Monday 10:00"
    owner.submit(page_of(account), **{"slots-0-DELETE": "on"})
    assert not account.slots.exists()
    entries = AuditLog.objects.filter(object_type="slot", account=account).order_by("pk")
    assert [entry.verb for entry in entries] == ["create_slot", "change_slot", "delete_slot"]


def test_an_account_is_archived_with_its_drafts_held_and_never_deleted(owner, account, schedule):
    schedule(account)
    owner.submit(page_of(account), archived="on")
    account.refresh_from_db()
    assert (account.archived, account.pause_cause) == (True, "staff")
    assert owner.post(reverse("admin:social_account_delete", args=[account.pk])).status_code == 403


def test_a_reviewer_pauses_and_resumes_one_account_or_all(staff, reviewer, account, sandbox):
    def paused_after(name, *args):
        staff(reviewer).press(reverse(f"admin:{name}", args=args))
        return set(Account.objects.exclude(paused_at=None))

    assert paused_after("account_pause", account.pk) == {account}
    assert paused_after("pause_all") == {account, sandbox}
    assert paused_after("account_resume", sandbox.pk) == {account}
    assert paused_after("resume_all") == set()


@pytest.mark.parametrize(
    ("target", "reached"), [("/admin/", "/admin/"), ("https://elsewhere.example/", "/admin/social/account/")]
)
def test_pausing_goes_back_only_to_a_page_of_ours(owner, target, reached):
    assert owner.post(reverse("admin:pause_all"), {"next": target})["Location"] == reached


def test_following_a_link_pauses_nothing(owner, account):
    assert owner.get(reverse("admin:account_pause", args=[account.pk])).status_code == 405


def test_a_sandbox_needs_a_new_and_valid_handle(owner, sandbox):
    path = reverse("admin:add_sandbox")
    assert "Added @trial (sandbox)" in owner.press(path, handle="@trial")
    assert "already is an account" in owner.press(path, handle="TRIAL")
    assert "is not a handle" in owner.press(path, handle="../up")
    assert Account.objects.count() == 2


def test_checking_costs_what_the_page_said_and_refreshes_user_level_and_tier(owner, account, x):
    assert "X charges about $0.01" in owner.get(page_of(account)).text
    assert x.requests == []
    x.user.name, x.user.access_level = "A new name", "read"
    said = owner.press(reverse("admin:account_check", args=[account.pk]))
    assert "Access level: read. Tier: Pay-per-use." in said
    assert Account.objects.get().name == "A new name"
    assert sum(Charge.objects.values_list("usd", flat=True)) == Decimal("0.01")


def test_checking_learns_of_the_free_tier(owner, account, x):
    x.fail("GET", "/2/tweets/search/recent", answers.CLIENT_NOT_ENROLLED)
    assert "Tier: Free." in owner.press(reverse("admin:account_check", args=[account.pk]))


def test_a_failed_check_shows_the_remedy(owner, account, settings, x):
    x.fail("GET", "/2/users/me", answers.UNAUTHORIZED)
    assert "check the TWITTER_* keys" in owner.press(reverse("admin:account_check", args=[account.pk]))


def test_the_app_only_token_has_a_page_and_a_check(owner, x, settings):
    settings.TWITTER_BEARER_TOKEN = x.app_token
    creation.create_accounts_for_environment()
    said = owner.press(reverse("admin:account_check", args=[Account.objects.get().pk]))
    assert "X takes the app-only token" in said
    assert "Weekly slots" not in said


@pytest.mark.parametrize("role", ["author", "reviewer"])
def test_other_staff_may_look_but_not_change(request, staff, account, role):
    visitor = staff(request.getfixturevalue(role))
    for path in (page_of(account), reverse("admin:social_account_changelist")):
        page = visitor.get(path).text
        assert account.handle in page
        assert "/connect/" not in page
    refused = [page_of(account), reverse("admin:connect_account"), reverse("admin:add_sandbox")]
    refused += [reverse(f"admin:account_{name}", args=[account.pk]) for name in ("check", "disconnect")]
    assert {visitor.post(path).status_code for path in refused} == {403}


def test_checking_takes_up_new_keys_of_the_same_user(owner, account, x, settings):
    x.new_keys(x.user)
    for name, value in x.env().items():
        setattr(settings, name, value)
    assert "X knows this account" in owner.press(reverse("admin:account_check", args=[account.pk]))


@pytest.mark.parametrize(
    ("edits", "hours"),
    [
        ({"slots-0-time": "10:00", "slots-1-time": "11:00"}, [10, 11]),
        ({"slots-0-time": "10:00", "slots-1-time": "09:00"}, [10, 9]),
        ({"slots-0-time": "10:00", "slots-1-DELETE": "on"}, [10]),
        (
            {"slots-0-time": "08:00", "slots-TOTAL_FORMS": 3, "slots-2-weekday": 0, "slots-2-time": "09:00"},
            [8, 10, 9],
        ),
        ({"slots-0-time": "10:00"}, None),
    ],
    ids=["along", "swap", "into a deleted place", "new in a left place", "true clash"],
)
def test_a_slot_may_take_the_place_that_another_leaves(owner, sandbox, edits, hours):
    for time in ("09:00", "10:00"):
        sandbox.slots.create(weekday=0, time=time)
    path = f"/admin/social/account/{sandbox.pk}/change/"
    opened = owner.form(path)
    for _ in range(2):  # as when Save is pressed twice
        assert ("changed successfully" if hours else "duplicate") in owner.submit(path, opened, **edits)
        assert [slot.time.hour for slot in sandbox.slots.order_by("pk")] == (hours or [9, 10])
