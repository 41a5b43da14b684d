"""A desk with no account on X does not speak of X, or of what posts cost."""

import html
import re
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from social.admin.urls import site
from social.contract.content import Content
from social.contract.states import State
from social.models import Account, Draft, Part
from social.workflow.accounts import creation
from social.workflow.action_requests import deleting
from social.workflow.drafts import finding, writing
from social.workflow.media import library
from tests.admin.test_access import named
from tests.support.media_files import png
from tests.support.staff import client_of
from tests.support.worker import work

# Where a network is chosen, and X's own price list.
ABOUT_X = re.compile("connect|sandbox|price")


@pytest.fixture
def accounts(administrator):
    made = [creation.create_sandbox(administrator, network=name) for name in ("bluesky", "mastodon")]
    Account.objects.update(review_mode=Account.ReviewMode.STANDARD)
    return list(Account.objects.filter(pk__in=[each.pk for each in made]))


def words_of(page):
    shown = re.sub(r"<(script|style|pre)\b.*?</\1>", "", page, flags=re.S)
    spoken = re.findall(r'(?:title|alt|aria-label|placeholder)="([^"]*)"', shown)
    return html.unescape(" ".join([*re.sub(r"<[^>]*>", " ", shown).split(), *spoken]))


def plain_addresses():
    for pattern in named(site.get_urls()):
        if not (ABOUT_X.search(pattern.name) or pattern.pattern.regex.groups):
            yield reverse(f"admin:{pattern.name}")


def test_no_page_says_x_or_shows_a_cost(accounts, administrator, make_agent):
    agent, of_work, of_settings = make_agent(), [], []
    for account in accounts:
        states = (State.PUBLISHED, State.UNCONFIRMED, State.FAILED)
        for state in states:
            draft = writing.create(agent, account, Content.of(f"Once {state}"), submit=True)
            work()
            if state != State.PUBLISHED:
                Draft.objects.filter(pk=draft.pk).update(state=state)
                draft.parts.update(tweet_id="")
        writing.create(agent, account, replace(Content.of("See example.com"), reply_to="7"), submit=True)
        request = deleting.delete_post(agent, account, account.drafts.earliest("pk").parts.get().tweet_id)
        file = library.add_upload(administrator, account, SimpleUploadedFile("a.png", png()))
        of_work += [reverse("admin:social_draft_change", args=[each.pk]) for each in account.drafts.all()]
        of_work += [
            reverse("admin:draft_edit", args=[account.drafts.latest("pk").pk]),
            reverse("admin:social_actionrequest_change", args=[request.pk]),
            reverse("admin:social_account_change", args=[account.pk]),
            f"{reverse('admin:results')}?account={account.pk}",
        ]
    of_work += [reverse("admin:index"), reverse("admin:review")]
    of_settings += [
        reverse("admin:social_mediafile_change", args=[file.pk]),
        reverse("admin:social_agent_change", args=[agent.id]),
    ]
    client, stray, read = client_of(administrator), [], set()
    for address in dict.fromkeys([*of_work, *of_settings, *plain_addresses()]):
        answer = client.get(address)
        if answer.status_code == 200 and answer["Content-Type"].startswith("text/html"):
            read.add(address)
            unwanted = r"\bX\b|\$\d|[Bb]udget" if address in of_work else r"\bX\b"
            found = re.findall(rf".{{0,40}}(?:{unwanted}).{{0,40}}", words_of(answer.text))
            stray += [f"{address}: {each}" for each in found]
    assert read > {*of_work, *of_settings}
    assert not stray, "\n".join(stray)


def test_search_knows_each_networks_links(accounts, author):
    bluesky, mastodon = sorted(accounts, key=lambda each: each.network)
    Account.objects.filter(pk=bluesky.pk).update(x_user_id="did:plc:abc")
    Account.objects.filter(pk=mastodon.pk).update(server="https://toots.example")
    first, second = (writing.create(author, each, Content.of("Hello")) for each in (bluesky, mastodon))
    Part.objects.filter(draft=first).update(tweet_id="at://did:plc:abc/app.bsky.feed.post/3kxyz")
    Part.objects.filter(draft=second).update(tweet_id="1099")
    links = {
        f"https://bsky.app/profile/{bluesky.handle}/post/3kxyz": [first],
        "https://bsky.app/profile/did:plc:abc/post/3kxyz": [first],
        "https://toots.example/@sandbox/1099": [second],
        "https://other.example/@sandbox/1099": [],
    }
    assert {link: list(finding.search(Draft.objects.all(), link)) for link in links} == links
