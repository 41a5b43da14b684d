"""Nothing outside the seam knows one network from another, and nothing of 0.1.0 notices the others."""

import ast
from dataclasses import replace
from pathlib import Path

import pytest
from django.urls import reverse

from social.contract.actors import system
from social.contract.auth import AuthMode
from social.contract.content import Card, Content, Mention, PartContent
from social.contract.errors import Code
from social.contract.networks import NETWORKS
from social.contract.states import RequestState, State
from social.kernel.fingerprint import approval_hash
from social.models import Account, ActionRequest, Draft, Part, SeenPost
from social.provider import protocols
from social.provider.sandbox import SandboxProvider
from social.workflow.accounts import creation, lookup
from social.workflow.action_requests import deleting
from social.workflow.delivery import evidence, immediate
from social.workflow.drafts import composing, follow_ups, forecasts, storage, writing
from social.workflow.gateway import providers
from social.workflow.media import removal
from social.workflow.reads import seen_posts
from tests.support import media_files
from tests.support.drafts import configure, refused, submitted
from tests.support.mcp import McpAgent
from tests.support.media import add, stored
from tests.support.staff import client_of
from tests.support.worker import work

ROOT = Path(__file__).parents[2]
ASKING = ("social/workflow", "social/admin", "social/templatetags", "social/api.py", "mcp_bridge")
# Where a sandbox says that it is one, or is told from a real account on purpose.
MAY_TEST_FOR_THE_SANDBOX = {
    "mcp_bridge/dispatch.py",
    "mcp_bridge/tools/twitter.py",
    "social/admin/calendar.py",
    "social/admin/editorial/actions.py",
    "social/admin/editorial/bulk.py",
    "social/admin/frame.py",
    "social/admin/planning.py",
    "social/admin/setup/accounts.py",
    "social/admin/setup/rules.py",
    "social/templatetags/desk.py",
    "social/workflow/accounts/creation.py",
    "social/workflow/accounts/lookup.py",
    "social/workflow/core/addresses.py",
    "social/workflow/drafts/resolving.py",
    "social/workflow/events/sending.py",
    "social/workflow/gateway/access.py",
    "social/workflow/gateway/guard.py",
    "social/workflow/gateway/spend.py",
    "social/workflow/imports/preview.py",
    "social/workflow/install/live_check.py",
    "social/workflow/manage/connection_check.py",
    "social/workflow/results/report.py",
}


def nodes():
    for place in ASKING:
        for path in (ROOT / place).rglob("*.py") if (ROOT / place).is_dir() else [ROOT / place]:
            for node in ast.walk(ast.parse(path.read_text())):
                yield path.relative_to(ROOT).as_posix(), node


def test_no_code_tests_for_a_networks_name_and_little_for_the_sandbox():
    by_name, for_sandbox, reported = set(), set(), set()
    for path, node in nodes():
        if isinstance(node, ast.Compare | ast.Match):
            sides = [node.subject] if isinstance(node, ast.Match) else [node.left, *node.comparators]
            for side in sides:
                named = isinstance(side, ast.Constant) and side.value in NETWORKS
                if named or getattr(side, "attr", "") in ("network", "backend"):
                    by_name.add(f"{path}:{node.lineno}")
        elif isinstance(node, ast.Dict):  # a result's `"sandbox": account.is_sandbox`
            pairs = zip(node.keys, node.values, strict=True)
            reported |= {value for key, value in pairs if getattr(key, "value", "") == "sandbox"}
        elif getattr(node, "attr", "") in ("is_sandbox", "SANDBOX") and node not in reported:
            for_sandbox.add(path)
    assert not by_name, "Ask `account.net` what it can do."
    assert not for_sandbox - MAY_TEST_FOR_THE_SANDBOX, "Ask `account.net`, `realm` or `uses_x_api`."


def real(network, handle, **fields):
    return creation.create_account(system("tests"), AuthMode.TOKEN, network=network, handle=handle, **fields)


@pytest.fixture
def bluesky(db):
    return creation.create_sandbox(system("tests"), network="bluesky")


@pytest.fixture
def mastodon(db):
    return creation.create_sandbox(system("tests"), network="mastodon")


def test_a_call_that_names_no_account_means_x(account, agent, sandbox, bluesky):
    real("bluesky", "tea.bsky.social")
    real("mastodon", "tea@example.social")
    bot = McpAgent()
    assert bot.data("create_draft", text="Hello")["network"] == "x"
    assert bot.data("x_post_tweet", text="Hello")["url"].startswith("https://x.com/")
    assert bot.data("get_capabilities")["provider"]["backend"] == "x"
    configure(account, archived=True)
    with refused(Code.INVALID_INPUT, "tea.bsky.social, tea@example.social."):
        lookup.find(agent)


def test_without_a_real_x_account_xs_tools_keep_to_the_x_sandbox(sandbox, agent):
    other = real("bluesky", "tea.bsky.social")
    bot = McpAgent()
    assert lookup.find(agent) == other
    assert Draft.objects.get(pk=bot.data("x_post_tweet", text="Hello")["draft_id"]).account == sandbox
    tools = {each["name"]: each for each in bot.data("get_capabilities")["direct_tools"]["tools"]}
    assert tools["x_post_tweet"]["available"]


@pytest.mark.parametrize("named", [True, False])
def test_xs_tools_point_elsewhere_and_capabilities_agree(bluesky, named):
    bot, which = McpAgent(), {"account": bluesky.handle} if named else {}
    assert "create_draft" in bot.error("x_post_tweet", text="Hello", **which)["message"]
    assert "create_draft" in bot.error("twitter_get_user_info", **which)["message"]
    assert not Draft.objects.exists()
    report = bot.data("get_capabilities", **which)
    tools = {each["name"]: each for each in report["direct_tools"]["tools"]}
    assert [name for name in tools if name.startswith(("x_", "twitter_")) and tools[name]["available"]] == []
    assert tools["submit_draft"] == {"name": "submit_draft", "available": True, "requires_scopes": []}
    assert (report["network"], report["plan_limits"], report["can_post_tweets"]) == ("bluesky", [], True)
    assert report["post_limits"]["max_length"] == 300


def test_a_connection_can_be_confined_to_an_account_of_any_network(sandbox, mastodon):
    bot = McpAgent(account=mastodon.handle)
    assert bot.data("create_draft", text="Hello")["network"] == "mastodon"
    assert bot.error("create_draft", text="Hello", account="sandbox")["code"] == "permission_denied"


def test_a_backend_with_only_the_protocols_of_the_first_release_works(sandbox, agent, settings, monkeypatch):
    inner = SandboxProvider(settings.POSTDESK_DATA_DIR / "sandbox", sandbox.handle)
    methods = """me user_by_username post posts timeline mentions search create_post delete_post upload_image
        begin_upload append_segment finish_upload upload_status set_alt_text call call_for_posts
        call_for_users""".split()  # noqa: SIM905
    assert {name for name in dir(protocols.Provider) if not name.startswith("_")} == set(methods)
    old = type("Old", (), {name: staticmethod(getattr(inner, name)) for name in methods})()
    monkeypatch.setattr(providers, "sandbox_provider", lambda _: old)
    files = stored(sandbox, media_files.png(), "A square"), stored(sandbox, media_files.mp4())
    parts = tuple(PartContent(f"Part {index}", (file,)) for index, file in enumerate(files))
    assert immediate.post_now(agent, sandbox, Content(parts)).state == State.PUBLISHED
    assert [each.state for each in deleting.take_back(agent, Draft.objects.get().pk)] == ["done"] * 2


def test_one_number_on_two_servers_is_two_posts(db, agent):
    here = real("mastodon", "tea@a.example", server="https://a.example", x_user_id="7")
    there = real("mastodon", "tea@b.example", server="https://b.example", x_user_id="7")
    Part.objects.filter(draft=writing.create(agent, there, Content.of("Hi"))).update(tweet_id="123")
    SeenPost.objects.create(**there.realm._asdict(), post_id="456", author_id="7", seen_at=there.created_at)
    post = type("Post", (), {"id": "123"})
    assert (evidence.unowned(here, [post]), evidence.unowned(there, [post])) == ([post], [])
    assert seen_posts.own_among(here, ["123", "456"]) == set()
    assert seen_posts.own_among(there, ["123", "456"]) == {"123", "456"}
    reply = submitted(agent, here, "A reply", reply_to="https://a.example/@someone/123")
    assert follow_ups.find(["123"])["123", there.realm] == set()
    assert follow_ups.find(["123"])["123", here.realm] == {reply}


def test_a_servers_own_limits_and_gaps_hold(mastodon, agent):
    configure(mastodon, max_length=1000, limits={"lacks": ["quote"], "mime_types": ["image/jpeg"]})
    assert forecasts.dry_run(agent, mastodon, Content.of("a" * 1000)).would_go_out
    with refused(Code.INVALID_INPUT, "no quotes"):
        submitted(agent, mastodon, "Look", quote_of="123456789")
    picture = Content((PartContent("Look", (stored(mastodon, media_files.png()),)),))
    assert writing.create(agent, mastodon, picture).parts.get().attachments.get().file.mime == "image/jpeg"
    moving = Content((PartContent("Look", (stored(mastodon, media_files.animated_gif()),)),))
    with refused(Code.UNSUPPORTED_MEDIA_TYPE, "takes no image/gif"):
        writing.create(agent, mastodon, moving, submit=True)


def test_the_new_options_are_approved_reviewed_and_counted(mastodon, agent):
    plain = Content.of("a" * 495)
    changes = [{"content_warning": "Food"}, {"visibility": "direct"}, {"language": "de"}]
    assert len({approval_hash(1, replace(plain, **change)) for change in [{}, *changes]}) == 4
    with refused(Code.TWEET_TOO_LONG, "505 of 500"):
        submitted(agent, mastodon, "a" * 495, content_warning="b" * 10)
    key = "ghp_" + "a1B2" * 9
    assert submitted(agent, mastodon, "Hello", content_warning=key).state == State.PENDING
    bot = McpAgent()
    draft = bot.data("create_draft", text="Hi", content_warning="Food", visibility="private", language="DE")
    after = bot.data("update_draft", draft_id=draft["id"], text="Hey", content_warning="")
    assert (after["content_warning"], after["visibility"], after["language"]) == (None, "private", "de")
    assert "not a visibility" in bot.error("create_draft", text="Hi", visibility="secret")["message"]


def test_what_was_looked_up_is_stored_approved_and_kept(bluesky, agent):
    image = add(bluesky, media_files.png())
    card, text = Card("https://example.com", "Tea", "All about it", image.sha256), "@a.example example.com"
    content = Content((PartContent(text, card=card, mentions=(Mention("a.example", "did:plc:a"),)),))
    draft, _ = writing.insert(agent, bluesky, content)
    assert storage.load(draft) == content
    assert draft.content_hash != approval_hash(bluesky.pk, Content.of(text))
    assert writing.edit(agent, draft.pk, Content.of(text)).content_hash == draft.content_hash
    assert not composing.Composition(Content.of(text)).changes(draft)
    assert composing.Composition(Content.of(f"{text} too")).changes(draft)
    assert removal.why_kept(image)


def test_staff_add_a_sandbox_for_a_network_and_set_it_up(administrator):
    client, path = client_of(administrator), reverse("admin:add_sandbox")
    assert "name@server" in client.post(path, {"network": "mastodon", "handle": "tea"}).text
    page = client.post(path, {"network": "mastodon", "handle": "@tea@example.social"}, follow=True).text
    account = Account.objects.get()
    assert (account.network, account.backend, account.max_length) == ("mastodon", "sandbox", 500)
    assert 'name="daily_limit"' in page
    assert 'name="monthly_budget"' not in page
    assert 'name="tier"' not in page


def test_the_composer_keeps_and_shows_who_can_see_a_post(mastodon, author):
    content = replace(Content.of("Psst"), visibility="private", content_warning="Spoiler")
    draft = writing.create(author, mastodon, content)
    page = client_of(author).get(reverse("admin:draft_edit", args=[draft.pk])).text
    assert '<option value="private" selected>' in page
    assert 'name="content_warning" value="Spoiler"' in page
    assert "Visibility: Followers" in page


def test_an_authors_repost_waits_and_a_reviewers_is_made(bluesky, author, reviewer):
    draft = submitted(author, bluesky, "Worth sharing")
    work()
    form = {"account": bluesky.pk, "link": draft.parts.get().tweet_id, "change": "repost"}
    path = reverse("admin:new_request")
    assert "not a post on Bluesky" in client_of(author).post(path, form | {"link": "nonsense"}).text
    assert client_of(author).post(path, form, follow=True).status_code == 200
    assert client_of(reviewer).post(path, form | {"change": "undo_repost"}, follow=True).status_code == 200
    states = ActionRequest.objects.order_by("pk").values_list("state", flat=True)
    assert list(states) == [RequestState.PENDING, RequestState.DONE]
