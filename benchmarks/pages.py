"""Times the admin's pages, served by `serve`, with 100,000 drafts and 1,000,000 audit rows.

Run it from the project's root: python -m benchmarks.pages
It uses SQLite, or the PostgreSQL server at POSTDESK_TEST_DATABASE_URL.
"""

import statistics
from datetime import UTC, datetime, timedelta

import psutil

from benchmarks.table import HEADER, Row
from tests.support.processes import Installation

DRAFTS = 100_000
AUDIT_ROWS = 1_000_000
TARGET_MS = 150
REPEATS = 5

FILL = f"from benchmarks.filling import fill; print(*fill({DRAFTS}, {AUDIT_ROWS}))"


def pages(draft_id, waiting_id, agent_id):
    drafts, audit = "social/draft/", "social/auditlog/"
    last_year = datetime.now(UTC).date() - timedelta(days=365)
    return {
        "Home": "",
        "Review": "review/",
        "Calendar, month": "calendar/",
        "Calendar, week": "calendar/?view=week",
        "Results": "results/",
        "Results, 90 days": "results/?days=90",
        "Results, all accounts, 90 days": "results/?account=all&days=90",
        "Drafts": drafts,
        "Drafts, page 1,000": f"{drafts}?page=1000",
        "Drafts, published": f"{drafts}?state__exact=published",
        "Drafts, held": f"{drafts}?state__exact=held",
        "Drafts, held on one account": f"{drafts}?state__exact=held&account__id__exact=1",
        "Drafts, one author's published": f"{drafts}?state__exact=published&author=agent-{agent_id}",
        "Drafts, a common word": f"{drafts}?q=offline",
        "Drafts, a word that none has": f"{drafts}?q=absent",
        "Drafts, a common tag": f"{drafts}?tag=Topic+3",
        "Drafts, an old campaign's tag": f"{drafts}?tag=Campaign+3",
        "Drafts, a tag that none has": f"{drafts}?tag=absent",
        "A draft": f"{drafts}{draft_id}/change/",
        "The composer": f"{drafts}add/",
        "The composer, editing": f"{drafts}{waiting_id}/edit/",
        "Series": "social/series/",
        "A series": "social/series/1/change/",
        "Inbox": "inbox/",
        "Feeds": "social/feed/",
        "A feed": "social/feed/1/change/",
        "Webhooks": "social/webhook/",
        "A webhook": "social/webhook/1/change/",
        "Requests": "social/actionrequest/",
        "Media": "social/mediafile/",
        "Accounts": "social/account/",
        "An account": "social/account/1/change/",
        "Agents": "social/agent/",
        "Audit log": audit,
        "Audit log, one actor": f"{audit}?actor=staff:admin",
        "Audit log, one action's errors": f"{audit}?action=publish&status=error",
        "Audit log, one account a year ago": f"{audit}?account__id__exact=1&until={last_year}",
        "Audit log, one action a year ago": f"{audit}?action=publish&until={last_year}",
        "Audit log, one draft": f"{audit}?object_type=draft&object_id={draft_id}",
    }


def measure():
    with Installation() as desk:
        server = psutil.Process(desk.serve("--no-worker").pid)
        filling = desk.start("shell", "--no-imports", "--command", FILL)
        assert filling.wait() == 0, filling.output
        ids = filling.output.split()[-3:]
        session = desk.sign_in()
        for name, path in pages(*ids).items():
            url = f"{desk.url}/admin/{path}"
            first = session.get(url, allow_redirects=False)
            assert first.status_code == 200, f"{name} answered {first.status_code}:\n{first.text[:500]}"
            before = sum(server.cpu_times()[:2])
            ms = 1000 * statistics.median(session.get(url).elapsed.total_seconds() for _ in range(REPEATS))
            cpu = 1000 * (sum(server.cpu_times()[:2]) - before) / REPEATS
            yield Row(
                name, f"{ms:.0f} ms ({cpu:.0f} ms of serve's CPU)", f"under {TARGET_MS} ms", ms < TARGET_MS
            )


if __name__ == "__main__":
    print(HEADER)
    for row in measure():
        print(row, flush=True)
