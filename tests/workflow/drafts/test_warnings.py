import pytest
from django.utils import timezone

from social.contract.content import Content
from social.models import Draft
from social.workflow.drafts import composing, describing, forecasts
from tests.support.drafts import configure, submitted
from tests.support.staff import client_of


def said(actor, account, *texts, **options):
    return " ".join(forecasts.dry_run(actor, account, Content(Content.of(*texts).parts, **options)).warnings)


def test_a_quote_is_offered_its_link_before_approval(agent, account, reviewer):
    offer = "end the text with https://x.com/i/status/55 instead"
    assert offer in said(agent, account, "Well put", quote_of="55")
    submitted(agent, account, "Well put", quote_of="55")
    assert offer in client_of(reviewer).get("/admin/review/").text


def test_enterprise_and_the_sandbox_may_quote(agent, account, sandbox):
    configure(account, tier="Enterprise")
    for each in (account, sandbox):
        assert "self-serve" not in said(agent, each, "Well put", quote_of="55")


@pytest.mark.parametrize(
    ("state", "counts"),
    [
        *((state, True) for state in ("pending", "scheduled", "held", "published")),
        *((state, False) for state in ("draft", "rejected", "cancelled", "failed")),
    ],
)
def test_a_second_reply_names_the_first(agent, account, state, counts):
    first = submitted(agent, account, "Thanks", reply_to="55")
    Draft.objects.update(state=state)
    assert (f"(draft {first.pk})" in said(agent, account, "And more", reply_to="55")) == counts


def test_what_is_no_second_reply(agent, account, sandbox, reviewer):
    draft = submitted(agent, account, "Thanks", "And more", reply_to="55")
    edit = composing.Composition(Content(Content.of("Thank you").parts, reply_to="55"))
    assert "second reply" not in " ".join(describing.describe(draft)["warnings"])
    assert "second reply" not in " ".join(forecasts.while_composing(reviewer, account, edit, draft).warnings)
    assert "second reply" not in said(agent, account, "Hi", reply_to="56")
    assert "second reply" not in said(agent, sandbox, "Hi", reply_to="55")
    draft.parts.update(deleted_at=timezone.now())
    assert "second reply" not in said(agent, account, "Hi", reply_to="55")


def test_the_price_of_a_link_names_it(agent, account):
    assert "This post has a link ('README.md')." in said(agent, account, "See README.md")
    assert "Parts 1, 3 have links ('a.co', 'b.co')." in said(agent, account, "a.co", "none", "b.co a.co")
