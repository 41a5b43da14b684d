import json
from datetime import timedelta

import pytest
from cryptography.fernet import Fernet
from standardwebhooks import Webhook as Verifier

from social.contract.actors import system
from social.contract.errors import Code
from social.models import AuditLog, Webhook, WebhookDelivery
from social.provider import webhook as provider
from social.workflow.accounts import creation
from social.workflow.events import sending, webhooks
from social.workflow.events.webhooks import Choices
from social.workflow.gateway import vault
from social.workflow.worker.couriers import Couriers
from tests.support.drafts import fresh, refused, submitted
from tests.support.processes import wait_for
from tests.support.receiver import receiver  # noqa: F401
from tests.support.worker import work

ADMIN = system("tests")


@pytest.fixture
def site(db, receiver):  # noqa: F811
    return receiver


def deliver():
    for webhook_id in sending.webhooks_due():
        sending.send_due(webhook_id)


def test_a_published_thread_arrives_signed_with_its_posts(site, account, x, agent):
    _, secret = webhooks.add(ADMIN, site.url, Choices())
    draft = submitted(agent, account, 'Caf\u00e9 "one"', "Two")
    work()
    deliver()
    assert site.types() == ["draft.submitted", "draft.approved", "draft.published"]
    data = [Verifier(secret).verify(*request) for request in site.requests][-1]["data"]
    assert (data["draft_id"], data["account"], "sandbox" in data) == (draft.pk, account.handle, False)
    assert data["posts"] == [
        {"id": post.id, "url": f"https://x.com/{account.handle}/status/{post.id}", "text": post.text}
        for post in x.posts
    ]
    assert len({headers["webhook-id"] for _, headers in site.requests}) == 3


def test_it_gets_only_what_was_chosen_and_nothing_earlier(site, sandbox, agent):
    submitted(agent, sandbox, "Earlier")
    webhooks.add(ADMIN, site.url, Choices(types=["draft.approved"], account_ids=[sandbox.pk]))
    submitted(agent, creation.create_sandbox(ADMIN, "other"), "Elsewhere")
    draft = submitted(agent, sandbox, "Here")
    deliver()
    (data,) = (json.loads(body)["data"] for body, _ in site.requests)
    assert (data["type"], data["draft_id"], data["sandbox"]) == ("draft.approved", draft.pk, True)


def test_retries_keep_the_id_are_signed_afresh_and_end(clock, site, sandbox, agent):
    webhook, secret = webhooks.add(ADMIN, site.url, Choices())
    site.statuses = [302] + [500] * (sending.MAX_TRIES - 1)
    submitted(agent, sandbox, "Hi", sensitive=True)
    for tries in range(1, sending.MAX_TRIES + 1):
        deliver()
        assert len(site.requests) == tries
        Verifier(secret).verify(*site.requests[-1])
        clock.shift(timedelta(days=1, seconds=1))
    deliver()
    assert WebhookDelivery.objects.values_list("wake_at", "outcome").get() == (None, "It answered 500.")
    assert webhooks.send_again(ADMIN, webhook.pk) == 1
    deliver()
    assert WebhookDelivery.objects.get().delivered_at
    assert len({(body, headers["webhook-id"]) for body, headers in site.requests}) == 1


def test_gone_turns_it_off(site, sandbox, agent):
    webhook, _ = webhooks.add(ADMIN, site.url, Choices())
    site.statuses = [410]
    for text in ("One", "Two"):
        submitted(agent, sandbox, text)
        deliver()
    assert (len(site.requests), fresh(webhook).enabled) == (1, False)
    assert list(WebhookDelivery.objects.values_list("wake_at", flat=True)) == [None, None]


def test_a_private_address_is_refused_when_added_and_when_sent_to(site, settings):
    webhook, _ = webhooks.add(ADMIN, site.url, Choices())
    settings.POSTDESK_ALLOW_PRIVATE_URLS = False
    with refused(Code.INVALID_INPUT, "private or local"):
        webhooks.add(ADMIN, f"{site.url}2", Choices())
    assert "private or local" in webhooks.send_test(ADMIN, webhook.pk).outcome
    assert site.requests == []


def test_bad_input_and_the_wrong_person_are_refused(site, reviewer):
    for url in (
        "",
        "hook",
        site.url.replace("http", "ftp"),
        f"{site.url} x",
        "http://[",
        site.url + "x" * 2000,
    ):
        with refused(Code.INVALID_INPUT, "address"):
            webhooks.add(ADMIN, url, Choices())
    for choices in (Choices(types=["draft.nope"]), Choices(account_ids=[999_999]), Choices(name=site.url)):
        with refused(Code.INVALID_INPUT):
            webhooks.add(ADMIN, site.url, choices)
    with refused(Code.PERMISSION_DENIED):
        webhooks.add(reviewer, site.url, Choices())
    assert not Webhook.objects.exists()


def test_a_receiver_that_never_answers_is_left(site, monkeypatch):
    monkeypatch.setattr(provider, "DEADLINE_SECONDS", 0.2)
    webhook, _ = webhooks.add(ADMIN, site.url, Choices())
    site.open.clear()
    assert "did not answer" in webhooks.send_test(ADMIN, webhook.pk).outcome


def test_secrets_are_stored_sealed_and_survive_a_new_key(site, settings):
    webhook, secret = webhooks.add(ADMIN, site.url, Choices())
    stored = str([*Webhook.objects.values(), *AuditLog.objects.values()])
    assert (secret in stored, "a-token" in stored) == (False, False)
    old, new = settings.POSTDESK_ENCRYPTION_KEYS, [Fernet.generate_key().decode()]
    settings.POSTDESK_ENCRYPTION_KEYS = new
    assert "cannot be decrypted" in webhooks.send_test(ADMIN, webhook.pk).outcome
    settings.POSTDESK_ENCRYPTION_KEYS = [*new, *old]
    vault.rotate(ADMIN)
    settings.POSTDESK_ENCRYPTION_KEYS = new
    webhooks.send_test(ADMIN, webhook.pk)
    assert Verifier(secret).verify(*site.requests[0])["type"] == "webhook.test"


def test_a_stalled_receiver_holds_up_no_post(transactional_db, site, sandbox, agent):
    webhooks.add(ADMIN, site.url, Choices())
    site.open.clear()
    couriers, draft = Couriers(), submitted(agent, sandbox, "Hi")
    couriers.start_due()
    wait_for(lambda: site.requests)
    work()
    couriers.start_due()
    assert (fresh(draft).state, len(site.requests)) == ("published", 1)
    site.open.set()
    wait_for(lambda: not WebhookDelivery.objects.filter(delivered_at=None).exists())
    assert site.types() == ["draft.submitted", "draft.approved", "draft.published"]
