"""`add_media` and `list_media`."""

import base64

import pytest

from social.contract.actors import system
from social.models import Charge, MediaFile, MediaUpload
from social.workflow.accounts import creation
from social.workflow.media import upkeep
from tests.support import media, media_files
from tests.support.mcp import McpAgent


def picture(seed=0):
    return base64.b64encode(media_files.png(seed)).decode()


def ids(bot, **arguments):
    return [item["media_id"] for item in bot.data("list_media", **arguments)["media"]]


def test_adding_is_free_and_the_file_goes_to_x_with_its_post(account, x):
    bot = McpAgent()
    media_id = bot.data("add_media", data_base64=picture(), alt_text="A chart")["media_id"]
    (attached,) = bot.data("create_draft", text="Draft", media_ids=[media_id])["parts"][0]["media"]
    assert (attached["media_id"], attached["alt_text"]) == (media_id, "A chart")
    assert (x.requests, Charge.objects.count()) == ([], 0)
    bot.data("x_post_tweet", text="Now", media_ids=[media_id])
    assert (len(x.posts), len(x.media), MediaUpload.objects.get().alt_text) == (1, 1, "A chart")


def test_an_id_keeps_its_alt_text_and_works_on_every_account(sandbox):
    creation.create_sandbox(system("tests"), "other")
    bot = McpAgent(toolsets="desk")
    texts = {
        bot.data("add_media", data_base64=picture(), alt_text=text)["media_id"]: text
        for text in ("", "A", "B")
    }
    assert (len(texts), MediaFile.objects.count()) == (3, 1)
    for handle in ("sandbox", "other"):
        draft = bot.data(
            "create_draft", tweets=list("abc"), thread_media_ids=[[each] for each in texts], account=handle
        )
        assert [part["media"][0]["alt_text"] for part in draft["parts"]] == ["", "A", "B"]


def test_files_are_found_by_name_or_alt_text_a_page_at_a_time(sandbox):
    bot = McpAgent(toolsets="desk")
    media.add(sandbox, media_files.png(1), "Logo.png")
    chart = bot.data("add_media", data_base64=picture(), alt_text="Ventes d'été")["media_id"]
    (logo,) = ids(bot, query="logo")
    assert ids(bot, query="ETE") == [chart]
    first = bot.data("list_media", limit=1)
    last = bot.data("list_media", limit=1, cursor=first["next_cursor"])
    assert [page["media"][0]["media_id"] for page in (first, last)] == [chart, logo]
    assert last["next_cursor"] is None
    assert bot.data("create_draft", text="Staff's file", media_ids=[logo])["parts"][0]["media"]


def test_an_agent_held_to_one_account_neither_sees_nor_uses_anothers_files(sandbox):
    creation.create_sandbox(system("tests"), "other")
    anyone, held = McpAgent("anyone"), McpAgent("held", all_accounts=False)
    held.row.accounts.add(sandbox)
    secret = anyone.data("add_media", data_base64=picture(1), alt_text="Embargoed", account="other")[
        "media_id"
    ]
    ours = anyone.data("add_media", data_base64=picture(2), account="sandbox")["media_id"]
    assert (ids(held), ids(held, query="embargoed")) == ([ours], [])
    assert held.error("create_draft", text="A", media_ids=[secret])["code"] == "invalid_media_id"
    assert held.error("add_media", data_base64=picture(), account="other")["code"] == "permission_denied"
    anyone.data("create_draft", text="A", media_ids=[secret], account="sandbox")
    assert set(ids(held)) == {ours, secret}


def test_a_dry_run_and_a_refusal_keep_nothing(sandbox, settings):
    bot = McpAgent(toolsets="desk")
    assert "media_id" not in bot.data("add_media", data_base64=picture(), dry_run=True)
    assert bot.error("add_media", data_base64="bm90IGEgcGljdHVyZQ")["code"] == "unsupported_media_type"
    settings.POSTDESK_MEDIA_QUOTA_GB = 1e-9
    assert "no room" in bot.error("add_media", data_base64=picture())["message"]
    assert (media.files_on_disk(), ids(bot)) == ([], [])


@pytest.mark.parametrize("used", [True, False])
def test_a_file_stays_for_good_only_if_a_draft_uses_it(clock, sandbox, used):
    bot = McpAgent(toolsets="desk")
    media_id = bot.data("add_media", data_base64=picture(), alt_text="A chart")["media_id"]
    if used:
        bot.data("create_draft", text="A", media_ids=[media_id])
    clock.shift(8 * 24 * 3600)
    upkeep.remove_unused()
    assert bot.call("create_draft", text="B", media_ids=[media_id])["success"] is used
