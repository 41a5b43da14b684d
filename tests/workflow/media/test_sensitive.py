from decimal import Decimal
from types import SimpleNamespace

import pytest

from social.contract.content import Content, PartContent
from social.kernel.pricing import estimate
from social.provider.protocols import Provider
from social.workflow.delivery.immediate import post_now
from social.workflow.drafts import review, writing
from social.workflow.gateway import providers, spend
from tests.support import media_files as files
from tests.support.drafts import later
from tests.support.media import stored
from tests.support.worker import work


@pytest.fixture
def approve(account, agent, reviewer):
    def approve(media, **options):
        content = Content((PartContent("Marked", (media,)),), sensitive=True)
        review.approve(reviewer, writing.create(agent, account, content, submit=True, **options).pk)
        return content

    return approve


def sent(x):
    return [x.media[post.media_ids[0]] for post in x.posts]


def test_only_the_marked_post_gets_the_warning(account, agent, x, approve):
    media = stored(account, files.png(), "A chart")
    post_now(agent, account, Content((PartContent("Before", (media,)),)))
    approve(media)
    work()
    post_now(agent, account, Content((PartContent("After", (media,)),)))

    warning = {"adult_content": False, "graphic_violence": False, "other": True}
    assert [each.sensitive_media_warning for each in sent(x)] == [None, warning, None]
    assert ({each.alt_text for each in sent(x)}, len(x.media)) == ({"A chart"}, 2)


def test_the_warning_is_set_ahead_and_costs_what_was_shown(clock, account, x, approve):
    content = approve(stored(account, files.png()), when=later(minutes=10))
    work()
    assert [bool(each.sensitive_media_warning) for each in x.media.values()] == [True]
    clock.shift(601)
    work()

    assert sent(x) == list(x.media.values())
    charged = sum(account.charges.values_list("usd", flat=True))
    assert charged == estimate(content.parts, spend.prices(), sensitive=True) == Decimal("0.035")


def test_a_backend_that_cannot_mark_still_posts(account, x, approve, monkeypatch):
    build = providers.x_provider

    def without_marking(*arguments):
        backend = build(*arguments)
        names = [name for name in dir(Provider) if not name.startswith("_")]
        return SimpleNamespace(**{name: getattr(backend, name) for name in names})

    monkeypatch.setattr(providers, "x_provider", without_marking)
    approve(stored(account, files.png(), "A chart"))
    work()
    assert [(each.alt_text, each.sensitive_media_warning) for each in sent(x)] == [("A chart", None)]
