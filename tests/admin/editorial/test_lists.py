import pytest
from django.utils import timezone

from social.contract.content import Content
from social.models import AuditLog
from social.workflow.action_requests import deleting
from social.workflow.drafts import review, writing
from tests.admin.editorial.pages import DRAFTS, REVIEW, page_of

AUDIT = "/admin/social/auditlog/"
REQUESTS = "/admin/social/actionrequest/"


def rows(client, path, **query):
    return client.get(path, query).context["page"].rows


def test_drafts_are_filtered_and_searched(desk, author, account, sandbox, waiting, sent, x):
    thread, out = waiting("Start", "100% الحمد needle"), sent("Out")
    own = writing.create(author, sandbox, Content.of("Mine"))
    assert rows(desk, DRAFTS) == [own, out, thread]
    assert rows(desk, DRAFTS, state__exact="pending") == [thread]
    assert rows(desk, DRAFTS, state__exact="held") == []
    assert rows(desk, DRAFTS, account__id__exact=sandbox.pk) == [own]
    assert rows(desk, DRAFTS, author=f"user-{author.id}") == [own]
    assert rows(desk, DRAFTS, q="% الحمد NEEDLE") == [thread]
    assert rows(desk, DRAFTS, q=f"https://x.com/example/status/{x.posts[0].id}") == [out]
    assert own in rows(desk, DRAFTS, q=own.pk)


def test_a_common_word_finds_each_of_its_drafts_once(desk, agent, account):
    thread = writing.create(agent, account, Content.of(*(f"Launch {number}" for number in range(60))))
    writing.create(agent, account, Content.of("Something else"))
    assert rows(desk, DRAFTS, q="launch") == [thread]


def test_scheduled_drafts_come_soonest_first_in_their_zone(desk, in_berlin, agent, account):
    sooner, later = (
        writing.create(agent, account, Content.of(when), when=when, submit=True)
        for when in ("2090-01-01T08:00Z", "2091-01-01T08:00Z")
    )
    page = desk.get(DRAFTS, {"state__exact": "scheduled"})
    assert page.context["page"].rows == [sooner, later]
    assert '1 Jan 2090, 09:00</time> <span class="zone">Europe/Berlin' in page.text


@pytest.mark.parametrize(
    "address",
    [
        f"{DRAFTS}?state__exact=nonsense",
        f"{DRAFTS}?q=%00",
        f"{DRAFTS}?author=user-x&account__id__exact=99999999999999999999",
        f"{REQUESTS}?state__exact=held",
        f"{AUDIT}?since=yesterday",
        f"{AUDIT}?until=9999-12-31",
    ],
)
def test_a_bad_filter_is_named_and_matches_nothing(desk, waiting, address):
    waiting("Hello")
    page = desk.get(address)
    assert page.context["page"].rows == []
    assert 'class="notice error" role="alert"' in page.text


def test_pages_hold_every_row_once(desk):
    AuditLog.objects.bulk_create(AuditLog(actor="agent:busy", action="read") for _ in range(101))
    pages = [desk.get(AUDIT, {"action": "read", "page": number}).context["page"] for number in (1, 2, 3)]
    assert [(page.previous, page.next) for page in pages] == [(None, 2), (1, 3), (2, None)]
    assert len({row.pk for page in pages for row in page.rows}) == 101
    assert rows(desk, AUDIT, action="read", page="-1") == pages[0].rows


def test_the_audit_log_is_filtered(desk, reviewer, waiting):
    first, _ = waiting("One"), waiting("Two")
    review.reject(reviewer, first.pk, "No")
    today = timezone.now().date()
    rejection = AuditLog.objects.get(verb="reject")
    assert rows(desk, AUDIT, actor="staff:reviewer") == rows(desk, AUDIT, action="reject") == [rejection]
    assert len(rows(desk, AUDIT, status="pending_approval")) == 2
    assert len(rows(desk, AUDIT, object_type="draft", object_id=first.pk)) == 3
    assert rejection in rows(desk, AUDIT, since=rejection.at.date(), until=today)
    assert rows(desk, AUDIT, until="2001-01-01") == []


def test_a_range_of_days_holds_both_ends_even_if_written_out_of_order(desk):
    times = ["01T12:00", "10T00:00", "09T23:59", "12T00:00", "11T23:59", "20T12:00"]
    entries = [AuditLog.objects.create(at=f"2020-03-{time}Z") for time in times]
    assert rows(desk, AUDIT, since="2020-03-10", until="2020-03-11") == [entries[4], entries[1]]


def test_an_export_takes_the_lists_filters(desk, account):
    page = desk.get(DRAFTS, {"state__exact": "held", "account__id__exact": account.pk})
    assert f"?format=csv&amp;state=held&amp;account={account.pk}" in page.text


def test_what_people_wrote_stays_text_on_every_page(desk, reviewer, waiting, sent, account, x):
    markup = "<img src=x onerror=alert(1)>"
    out = sent(f"Out {markup}")
    draft, rejected = waiting(markup, quote_of=x.posts[0].id), waiting(f"Again {markup}")
    review.reject(reviewer, rejected.pk, markup)
    request = deleting.delete_post(waiting.agent, account, x.posts[0].id)
    details = map(page_of, (out, draft, rejected, request, AuditLog.objects.get(verb="reject")))
    pages = [desk.get(path) for path in ("/admin/", DRAFTS, f"{DRAFTS}?q={markup}", REVIEW, AUDIT, *details)]
    pages.append(desk.post(f"{DRAFTS}bulk/", {"action": "approve", "id": draft.pk}))
    for page in pages:
        assert "&lt;img src=x" in page.text
        assert "<img src=x" not in page.text
