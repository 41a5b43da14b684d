import re

from standardwebhooks import Webhook as Verifier

from social.models import Webhook
from tests.support.receiver import receiver  # noqa: F401
from tests.support.staff import client_of

LIST = "/admin/social/webhook/"


def secret_on(answer):
    return next(iter(re.findall(r"whsec_[^<]+", answer.text)), None)


def test_a_webhook_is_added_tested_changed_and_removed(administrator, sandbox, receiver):  # noqa: F811
    client = client_of(administrator)
    form = {
        "url": receiver.url,
        "name": "<b>Shop</b>",
        "types": ["draft.published"],
        "accounts": [sandbox.pk],
    }
    secret = secret_on(client.post(LIST, form))
    reloaded = client.post(LIST, form)
    assert (secret_on(reloaded), "has this address already" in reloaded.text) == (None, True)
    own = f"{LIST}{Webhook.objects.get().pk}/"

    page = client.post(f"{own}test/", follow=True).text
    assert Verifier(secret).verify(*receiver.requests[0])["type"] == "webhook.test"
    assert "The test was delivered" in page
    assert not any(each in page for each in (secret, "a-token", "<b>Shop"))

    renewal = {"replaces": re.search(r'name="replaces" value="(\w+)"', page)[1]}
    renewed = secret_on(client.post(f"{own}secret/", renewal))
    assert secret_on(client.post(f"{own}secret/", renewal, follow=True)) is None
    receiver.statuses = [500]
    assert "not delivered. It answered 500" in client.post(f"{own}test/", follow=True).text
    assert renewed != secret
    Verifier(renewed).verify(*receiver.requests[1])

    assert "does not exist" in client.post(f"{own}change/", {"accounts": ["x", "9" * 30]}).text
    client.post(f"{own}change/", {"name": "Shop"})
    assert Webhook.objects.values_list("types", "account_ids", "enabled").get() == ([], [], False)
    client.post(f"{own}remove/")
    assert not Webhook.objects.exists()
