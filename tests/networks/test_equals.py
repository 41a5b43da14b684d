"""Rules, files, exports and pages serve Bluesky and Mastodon as they serve X."""

import base64
from dataclasses import replace

import pytest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import strip_tags

from social.contract.actors import system
from social.contract.content import Content
from social.contract.networks import NETWORKS
from social.contract.policy import Action, Effect
from social.kernel import policy
from social.models import Draft, MediaFile
from social.workflow import exports
from social.workflow.accounts import creation
from social.workflow.drafts import storage, writing
from social.workflow.exports import Format, Scope
from social.workflow.imports.saving import import_file
from tests.support import media_files
from tests.support.mastodon import mastodon, mastodon_account  # noqa: F401
from tests.support.mcp import McpAgent
from tests.support.staff import client_of
from tests.support.worker import work


def sandbox_for(network):
    return creation.create_sandbox(system("tests"), network=network)


def is_denied(net, text, **conditions):
    proposal = policy.Proposal(frozenset({Action.POST}), 1, None, 0, (text,), net=net)
    return policy.decide(proposal, [policy.Rule("no", Effect.DENY, **conditions)]).effect is Effect.DENY


@pytest.mark.parametrize(
    ("listed", "text", "denied"),
    [
        ("boss@example.com", "Hi @Boss", True),
        ("boss@example.com", "Hi @boss@social.example.com", True),
        ("boss", "Hi @boss@example.com", True),
        ("boss@far.example", "Hi @boss@far.example", True),
        ("boss@far.example", "Hi @boss", False),
        ("boss", "Hi @boss@far.example", False),
    ],
)
def test_a_rule_knows_a_user_of_the_accounts_own_server_by_any_name(listed, text, denied):
    net = NETWORKS["mastodon"].at("https://social.example.com", {})
    assert is_denied(net, text, mentions=(listed,)) == denied


@pytest.mark.parametrize(
    ("network", "link", "domain"),
    [
        ("bluesky", "http://127.0.0.1/offer", "*"),
        ("bluesky", "https://shop.unlisted/offer", "shop.unlisted"),
        ("mastodon", "gemini://example.com/offer", "*"),
        ("mastodon", "gemini://example.com/offer", "example.com"),
    ],
)
def test_a_rule_sees_whatever_the_network_makes_a_link(network, link, domain):
    assert is_denied(NETWORKS[network], f"See {link}", domains=(domain,))


def test_blueskys_preview_shortens_a_link_and_still_says_where_it_leads(db):
    link = "https://example.com/" + "a" * 60

    def preview(network):
        context = {"content": Content.of(f"See {link} now"), "account": sandbox_for(network)}
        return strip_tags(render_to_string("desk/preview.html", context))

    shown = preview("bluesky")
    assert f"See example.com/{'a' * 12}... now" in shown
    assert shown.count(link) == 1
    assert f"See {link} now" in preview("mastodon")


@pytest.mark.parametrize("network", ["bluesky", "mastodon"])
def test_staff_can_brief_the_writers_of_any_account(administrator, network):
    path = reverse("admin:social_account_change", args=[sandbox_for(network).pk])
    assert 'name="brief"' in client_of(administrator).get(path).text


def test_the_options_survive_an_export_and_an_import(author, mastodon, mastodon_account):  # noqa: F811
    sky, target = sandbox_for("bluesky"), mastodon.add_post(mastodon.user, "First").id
    options = {"content_warning": '=Tea, "hot"\nmind', "visibility": "direct", "language": "pt-BR"}
    written = [
        (mastodon_account, replace(Content.of("One", "Two"), reply_to=target, **options)),
        (sky, replace(Content.of("Eins"), language="de", quote_of="at://did:plc:a/app.bsky.feed.post/3k")),
        (sandbox_for("mastodon"), replace(Content.of("Psst"), visibility="private", reply_to="12")),
    ]
    for account, content in written:
        writing.create(author, account, content)
    data = "".join(exports.drafts(author, Format.CSV, Scope())).encode()
    assert import_file(author, data, "export.csv").skipped == 3
    Draft.objects.all().delete()
    assert import_file(author, data, "export.csv").errors == []
    assert [(each.account, storage.load(each)) for each in Draft.objects.order_by("pk")] == written


def test_an_export_makes_no_query_a_draft(author, django_assert_max_num_queries):
    account = sandbox_for("mastodon")
    for number in range(8):
        writing.create(author, account, Content.of(f"Post {number}"))
    with django_assert_max_num_queries(6):
        list(exports.drafts(author, Format.CSV, Scope()))


def test_an_agents_picture_is_made_to_fit_and_keeps_an_id(mastodon, mastodon_account):  # noqa: F811
    mastodon_account.limits |= {"image_pixels": 2000}
    mastodon_account.save()
    bot, data = McpAgent(), base64.b64encode(media_files.png()).decode()
    added = bot.data("add_media", data_base64=data, alt_text="A square")
    draft = bot.data("create_draft", text="Look", media_ids=[added["media_id"]])
    [fitted] = draft["parts"][0]["media"]
    assert MediaFile.objects.get(pk=fitted["file_hash"]).width < 96
    bot.data("create_draft", text="Again", media_ids=[fitted["media_id"]], submit=True)
    work()
    [post] = mastodon.posts
    assert [each.description for each in post.media] == ["A square"]
