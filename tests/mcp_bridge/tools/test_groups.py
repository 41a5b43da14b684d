"""`create_draft` with `accounts` and `variants`."""

import json

import pytest

from social.models import Attachment, AuditLog, Draft
from tests.support import media_files
from tests.support.drafts import configure
from tests.support.mcp import McpAgent
from tests.support.worker import work


@pytest.fixture
def handles(trio):
    return [account.handle for account in trio]


@pytest.fixture
def bot(db):
    return McpAgent()


def test_a_variant_changes_only_what_it_gives(bot, handles):
    variants = [
        {"account": handles[1], "tweets": ["One", "Two"]},
        {"account": handles[2], "content_warning": "Food"},
    ]
    drafts = bot.data(
        "create_draft", text="Tea", language="en", accounts=handles, variants=variants, submit=True
    )["drafts"]
    assert [
        (each["network"], [part["text"] for part in each["parts"]], each["content_warning"], each["language"])
        for each in drafts
    ] == [
        ("x", ["Tea"], None, None),
        ("bluesky", ["One", "Two"], None, "en"),
        ("mastodon", ["Tea"], "Food", "en"),
    ]
    assert "X takes no language, so it was left out." in drafts[0]["warnings"]
    assert AuditLog.objects.filter(action="create_draft").count() == 1
    assert [each["id"] for each in bot.data("get_draft", draft_id=drafts[0]["id"])["siblings"]] == [
        each["id"] for each in drafts[1:]
    ]


def test_without_accounts_the_result_has_nothing_of_groups(bot, handles):
    draft = bot.data("create_draft", text="Tea")
    assert not {"drafts", "group", "siblings"} & {*draft, *bot.data("get_draft", draft_id=draft["id"])}


def test_what_cannot_hold_for_all_is_refused_with_the_fix(bot, handles):
    for given, saying in [
        ({"visibility": "private"}, "give `visibility` in their variants"),
        ({"content_warning": "Food"}, f"For @{handles[0]} (sandbox): X has no content warnings"),
        ({"poll_options": ["Yes", "No"]}, f"For @{handles[1]} (sandbox): Bluesky has no polls"),
        ({"text": "a" * 290}, f"For @{handles[0]} (sandbox): "),
        ({"account": handles[0]}, "not both"),
        ({"accounts": []}, "Give 1 to 20 accounts"),
        ({"accounts": [handles[0], f"@{handles[0]}"]}, "named twice"),
        ({"accounts": handles[:2], "variants": [{"account": handles[2]}]}, "Add it to `accounts`"),
        ({"variants": [{"account": handles[2]}] * 2}, "two variants"),
        ({"accounts": None, "variants": [{"account": handles[2]}]}, "needs `accounts`"),
    ]:
        assert saying in bot.error("create_draft", **{"text": "Tea", "accounts": handles} | given)["message"]
    assert not Draft.objects.exists()


def test_a_shared_reply_target_must_mean_one_post(bot, account, handles):
    error = bot.error(
        "create_draft", text="Yes", reply_to="1234567890123", accounts=[account.handle, handles[2]]
    )
    assert "Name it in the variant" in error["message"]


def test_a_dry_run_says_that_all_would_wait(bot, trio, handles):
    configure(trio[1], review_mode="all")
    result = bot.data("create_draft", text="Tea", accounts=handles, dry_run=True)
    assert [each["requires_approval"] for each in (result, *result["drafts"])] == [True] * 4
    assert not Draft.objects.exists()


def test_a_file_uploaded_for_one_account_serves_all(bot, handles, tmp_path):
    (tmp_path / "a.png").write_bytes(media_files.png())
    media_id = bot.data("x_upload_media", file_path=str(tmp_path / "a.png"))["media_id"]
    bot.data("create_draft", text="Tea", media_ids=[media_id], accounts=handles, submit=True)
    assert list(Attachment.objects.order_by("pk").values_list("media_id", flat=True)) == [media_id, "", ""]
    work()
    assert {draft.state for draft in Draft.objects.all()} == {"published"}


def test_an_agent_neither_writes_for_nor_sees_an_account_that_it_may_not_use(bot, trio, handles):
    draft_id = bot.data("create_draft", text="Tea", accounts=handles, submit=True, review=True)["drafts"][0][
        "id"
    ]
    narrow = McpAgent("narrow", all_accounts=False)
    narrow.row.accounts.add(trio[0])
    assert narrow.error("create_draft", text="Mine", accounts=handles)["code"] == "permission_denied"
    seen = json.dumps(narrow.data("get_draft", draft_id=draft_id))
    assert not any(word in seen for word in ("siblings", *handles[1:]))
