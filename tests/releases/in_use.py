"""Goes on using a stored installation from the moment at which it was stored."""

from collections import Counter
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.test import Client
from standardwebhooks import Webhook as Signature

from social import api, models
from social.contract.errors import Code
from social.models import Draft
from social.workflow.action_requests import requesting
from social.workflow.core import chat_channels
from social.workflow.drafts import composing, review, scheduling
from social.workflow.events import webhooks
from social.workflow.feeds import polling
from social.workflow.gateway import vault
from social.workflow.imports.saving import import_file
from social.workflow.media import upload_links
from tests.releases import every_state, sample
from tests.releases.every_state import STORED_AT, WITH_PICTURE
from tests.support import authenticator
from tests.support.drafts import refused, run_for, texts_on
from tests.support.fake_x.records import DEFAULT_SCOPES, Grant, Keys
from tests.support.feeds import Blog
from tests.support.loopback import running
from tests.support.mcp import McpAgent
from tests.support.oauth_client import OAuthClient, agent_id_of, answer_in
from tests.support.receiver import Receiver
from tests.support.series import make_series


def check(kept):
    with every_state.fake_x_at(STORED_AT + timedelta(minutes=1)) as (x, clock):
        _as_it_was(x, kept)
        sample.allow_test_servers()
        staff, bot = api.staff("admin"), McpAgent(toolsets="all")
        assert not models.Account.objects.filter(paused_at__isnull=False), "It was taken for a restore."
        assert sample.browser_with(kept["session"]).get("/admin/").status_code == 200
        _nothing_is_made_twice(x, staff, bot)
        _vetoes_hold(bot)
        if "secrets" in kept:  # since 0.2.0
            _secrets_open(staff, kept["secrets"])
            _plans_are_known(staff, api.agent("writer"), *sample.sandboxes())
        _each_draft_goes_on(x, clock, staff, kept["review_token"])
        if "secrets" in kept:
            _plans_go_on(clock)


def _as_it_was(x, kept):
    x.user.keys = Keys(kept["keys"]["TWITTER_ACCESS_TOKEN"], kept["keys"]["TWITTER_ACCESS_SECRET"])
    every_state.use_keys(x)
    user_id, *tokens = kept["grant"]
    x.grants = [Grant(x.add_user("connected", id=user_id), x.client_id, DEFAULT_SCOPES, *tokens)]
    for post_id, author_id, text, at in kept["posts"]:
        x.add_post(x.users[author_id], text, id=post_id, created_at=datetime.fromisoformat(at))


def _draft(text):
    return Draft.objects.filter(parts__text=text).earliest("pk")


def _nothing_is_made_twice(x, staff, bot):
    drafts = Draft.objects.count()
    assert bot.data("x_post_tweet", **every_state.KEYED_POST)["id"] == x.posts[0].id
    assert bot.data("create_draft", **every_state.KEYED_DRAFT)["id"] == _draft("Being").pk
    assert import_file(staff, every_state.PLAN, "plan.csv", "example").skipped == 2
    repeats = {"example": ("Published", "PUBLISHED!", "Unconfirmed"), "connected": ("Sending", "Scheduled")}
    for account, texts in repeats.items():
        for text in texts:
            assert bot.error("x_post_tweet", text=text, account=account)["code"] == Code.DUPLICATE_TWEET, text
    assert (Draft.objects.count(), x.requests) == (drafts, [])


def _vetoes_hold(bot):
    for text in ("Rejected", "Cancelled"):
        for spelling in (text, f"{text.upper()}!"):
            again = bot.data("create_draft", text=spelling, submit=True, account="example")
            assert again["state"] == "pending", again
            bot.data("cancel_draft", draft_id=again["id"])


def _each_draft_goes_on(x, clock, staff, review_token):
    before = Counter(texts_on(x))

    def sent():
        now = Counter(texts_on(x))
        new = sorted((now - before).elements())
        before.update(new)
        return new

    run_for(clock, 3600)
    assert sent() == ["Queued"]
    for text in ("Unconfirmed", "Sending"):
        (post,) = [each for each in x.posts if each.text == text]
        assert (_draft(text).state, _draft(text).parts.get().tweet_id) == ("published", post.id)

    review.approve(staff, _draft("Pending").pk, seen=review_token)
    scheduling.resume(staff, _draft("Held").pk)
    scheduling.resume(staff, _draft("Failed").pk)
    requesting.approve(staff, models.ActionRequest.objects.earliest("pk").pk)
    run_for(clock, 600)
    assert sent() == ["Failed", "Held", "Pending"]
    assert "Posted by hand" not in texts_on(x)

    run_for(clock, 3 * 3600)  # past noon, when the stored OAuth 2.0 token has had to be renewed
    assert sent() == ["And a poll", "Scheduled", WITH_PICTURE]
    assert [media.alt_text for media in x.media.values()] == ["Alt text"]
    assert not x.calls("GET", "/2/users/me"), "The environment's keys were not recognised."
    for text, state in (("Being", "draft"), ("Rejected", "rejected"), ("Cancelled", "cancelled")):
        assert _draft(text).state == state


def _secrets_open(staff, secrets):
    """The stored addresses are of servers that are gone, so each is removed or replaced before any work."""
    mastodon = models.Credential.objects.get(account__network="mastodon")
    assert vault.unseal(mastodon.access_token) == secrets["mastodon"]

    (channel,) = chat_channels.configured()
    assert channel.address() == secrets["chat"]
    chat_channels.remove(staff, channel.row.pk)

    webhook, (url, signing_secret) = models.Webhook.objects.get(), secrets["webhook"]
    assert vault.unseal(webhook.sealed_url) == url
    with running(Receiver()) as receiver:
        webhooks.change(staff, webhook.pk, receiver.url, webhooks.Choices())
        webhooks.send_test(staff, webhook.pk)
        Signature(signing_secret).verify(*receiver.requests[0])
    webhooks.remove(staff, webhook.pk)

    key, recovery_code = secrets["two_step"]
    for code in (authenticator.code_of(key), recovery_code):
        browser = Client()
        browser.force_login(User.objects.get(pk=staff.id))
        assert browser.get("/admin/").status_code == 302
        browser.post("/admin/login/code/", {"code": code})
        assert browser.get("/admin/").status_code == 200

    issued, agent = secrets["oauth"], models.Agent.objects.get(name="notes")
    assert agent_id_of(issued) == agent.pk
    assert agent_id_of(OAuthClient(staff, issued["client_id"]).refresh(issued).json()) == agent.pk

    assert "BEGIN:VEVENT" in Client().get(f"/calendar.ics?{urlsplit(secrets['calendar']).query}").text
    assert upload_links.find(answer_in(secrets["upload"])["token"]).name == "later.png"


def _plans_are_known(staff, agent, sandbox, *others):
    drafts = Draft.objects.count()
    group = api.create_group(agent, "Everywhere", accounts=[a.handle for a in others], **sample.KEYED_GROUP)
    assert [draft.state for draft in group] == ["scheduled", "scheduled"]
    assert composing.create(staff, sandbox, *sample.FORM) == _draft("From the composer")
    assert import_file(staff, sample.MAPPED_PLAN, "mapped.csv", sandbox.handle).skipped == 1
    with refused(Code.DUPLICATE_TWEET, "the same texts and dates"):
        make_series(agent, sandbox, "Monthly", "Again", **sample.MONTHLY)
    assert Draft.objects.count() == drafts

    with running(Blog()) as blog:
        models.Feed.objects.update(url=blog.url)
        blog.publish("Old item", "Drafted item", "New item")
        (drafted,) = polling.poll(staff, models.Feed.objects.get().pk).drafts
        assert drafted.parts.get().text == blog.post("New item")

    for text in ("Returned", "Unwanted series"):
        assert api.create_draft(agent, text, account=sandbox.handle, submit=True).state == "pending", text


def _plans_go_on(clock):
    for days in (29, 4):  # the series makes its second draft between the two
        run_for(clock, days * 24 * 3600)
    published = Draft.objects.filter(account__in=sample.sandboxes(), state="published")
    texts = sorted(published.values_list("parts__text", flat=True))
    assert texts == ["Again", "Everywhere", "Everywhere", "Follow-up", "Monthly", "Parent", "Picture"], texts
    assert models.ActionRequest.objects.latest("pk").state == "done", "The planned repost was not made."
