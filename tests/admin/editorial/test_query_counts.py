"""benchmarks/pages.py times these pages on a full database."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from social.models import ActionRequest, Draft
from social.workflow.action_requests import deleting
from social.workflow.worker import tasks
from tests.admin.editorial.pages import DRAFTS, REVIEW, page_of


def test_queries_do_not_grow_with_rows_and_none_counts_a_whole_table(desk, waiting, sent, account, x):
    def add(number):
        sent(f"Out {number}", f"More {number}")
        waiting(f"Waits {number}", f"More {number}", reply_to=x.posts[-1].id)
        deleting.delete_post(waiting.agent, account, x.posts[-1].id)

    def queries(path):
        tasks.write_heartbeat()  # the banner asks more of a live worker
        with CaptureQueriesContext(connection) as captured:
            assert desk.get(path).status_code == 200
        for query in captured:
            if "COUNT(" in query["sql"] and "LIMIT" not in query["sql"]:
                pytest.fail(f"{path} counts without a limit: {query['sql']}")
        return len(captured)

    add(0)
    most = {
        "/admin/": 38,
        REVIEW: 40,
        DRAFTS: 23,
        page_of(Draft.objects.get(state="published")): 28,
        "/admin/social/actionrequest/": 19,
        page_of(ActionRequest.objects.get()): 21,
        "/admin/social/auditlog/": 21,
    }
    counts = {path: queries(path) for path in most}
    assert {path: count for path, count in counts.items() if count > most[path]} == {}
    for number in range(1, 4):
        add(number)
    assert {path: queries(path) for path in most} == counts
