import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction

from social import api
from social.models import Agent, AuditLog, Draft, Stamp
from tests.support.drafts import configure, refused, texts_on
from tests.support.media_files import png
from tests.support.worker import work

MANUAL = Path(__file__).parent.parent / "docs/python.md"


def test_the_manuals_examples_run_and_it_names_every_verb(clock, account, reviewer, x, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("chart.png").write_bytes(png())
    User.objects.filter(pk=reviewer.id).update(username="admin")
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)), {})
    assert texts_on(x) == ["Version 2.1 is out."]
    assert list(Draft.objects.order_by("pk").values_list("state", flat=True)) == ["scheduled", "published"]
    assert [name for name in api.__all__ if not re.search(rf"`{name}\b", MANUAL.read_text())] == []


def test_a_draft_goes_through_review_under_each_actors_name(account, reviewer, x):
    configure(account, review_mode="all")
    bot, person = api.agent("release-bot"), api.staff("reviewer")
    draft = api.create_draft(bot, ["One", "Two"], submit=True)
    with refused("permission_denied"):
        api.approve(bot, draft.pk)
    assert api.reject(person, draft.pk, note="Shorter").state == "rejected"
    assert api.edit(bot, draft.pk, "One").state == "draft"
    assert api.submit(bot, draft.pk).state == "pending"
    assert [each.pk for each in api.list_drafts(bot, state="pending")] == [draft.pk]
    api.approve(person, draft.pk)
    work()
    assert (texts_on(x), api.get_draft(bot, draft.pk).state) == (["One"], "published")
    assert AuditLog.objects.get(verb="approve", error_code="").actor == "staff:reviewer"


def test_a_time_without_a_zone_is_the_accounts(clock, account):
    configure(account, time_zone="Asia/Kolkata")
    bot = api.agent("bot")
    draft = api.schedule(bot, api.create_draft(bot, "Hello").pk, datetime(2027, 7, 1, 14, 55))  # noqa: DTZ001
    assert draft.scheduled_for == datetime(2027, 7, 1, 9, 25, tzinfo=UTC)
    assert api.cancel(bot, draft.pk).state == "cancelled"


def test_a_key_posts_once_and_a_dry_run_not_at_all(account, x):
    bot = api.agent("bot")
    assert api.dry_run(bot, "Hello").would_go_out
    first, second = (api.post_now(bot, "Hello", idempotency_key="k") for _ in range(2))
    assert (first, texts_on(x)) == (second, ["Hello"])


def test_an_upload_costs_nothing_until_it_is_posted(account, x):
    bot = api.agent("bot")
    picture = api.upload(bot, ContentFile(png(), name="reports/a.png"), alt_text="A chart")
    assert x.requests == []
    api.post_now(bot, api.Content((api.PartContent("Look", (picture,)),)))
    assert (texts_on(x), account.uploads.get().alt_text) == (["Look"], "A chart")


def test_nothing_is_posted_from_inside_a_transaction(account, x):
    with transaction.atomic(), refused("invalid_input", "outside atomic()"):
        api.post_now(api.agent("bot"), "Hello")
    assert x.requests == []


def test_nothing_is_posted_from_a_restored_database(account, x):
    Stamp.objects.create(pk=1, place="elsewhere")
    with refused("policy_error", "restored"):
        api.post_now(api.agent("bot"), "Hello")
    assert x.posts == []


def test_only_active_staff_and_enabled_agents_can_act(reviewer):
    User.objects.update(is_active=False)
    Agent.objects.create(name="off", disabled=True)
    for make, name in ((api.staff, "reviewer"), (api.staff, "nobody"), (api.agent, "off")):
        with refused("permission_denied", name):
            make(name)


@pytest.mark.parametrize("post", [None, b"Hello", ["One", 2], {"text": "Hello"}])
def test_what_is_no_post_is_refused_with_the_right_forms(sandbox, post):
    with refused("invalid_input", "a list of texts"):
        api.create_draft(api.agent("bot"), post)


def test_a_draft_that_changed_since_it_was_read_is_neither_approved_nor_overwritten(sandbox, reviewer):
    bot, person = api.agent("bot"), api.staff("reviewer")
    read = api.create_draft(bot, "Good")
    api.edit(bot, read.pk, "Other")
    with refused("invalid_input", "was changed after"):
        api.approve(person, read.pk, seen=api.review_token(read))
    with refused("invalid_input", "Someone changed"):
        api.edit(person, read.pk, "Better", based_on=read.content_hash)


def test_a_file_that_is_not_in_the_library_and_an_empty_time_are_refused(sandbox):
    bot, post = api.agent("bot"), api.Content((api.PartContent("a", (api.Media("0" * 64, "image"),)),))
    for verb in (api.dry_run, api.create_draft):
        with refused("invalid_input", "not in the media library"):
            verb(bot, post)
    with refused("invalid_input", "The time is empty"):
        api.create_draft(bot, "Hello", when="", submit=True)


def test_a_script_asks_for_review_and_hears_the_answer(sandbox, reviewer):
    bot = api.agent("release-bot")
    assert not api.dry_run(bot, "Out now", review=True).would_go_out
    draft = api.create_draft(bot, "Out now", submit=True, review=True, note="From CI")
    assert api.request_changes(reviewer, draft.pk, "Which version?").changes_requested
    api.add_comment(bot, draft.pk, "2.1")
    draft = api.submit(bot, draft.pk, note="Again")
    assert draft.state == api.State.PENDING
    assert [each.text for each in draft.comments.all()] == ["From CI", "Which version?", "2.1", "Again"]
    assert api.get_brief(bot)["account"] == sandbox.handle
