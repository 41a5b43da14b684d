import pytest

from social.contract.content import Content
from social.contract.errors import Code
from social.models import Attempt, Draft, Event, Part
from social.workflow.delivery import immediate
from social.workflow.manage import pausing
from tests.support.drafts import fresh, refused
from tests.workflow.restore.test_timeline_check import restore


@pytest.mark.parametrize(
    "text",
    ["Read http://127.0.0.1:9/a/rather/long/path/to/a/page?from=feed #Tea & more", "Thanks, @{handle}"],
)
def test_what_a_restored_database_lacks_is_a_repeat_on_every_network(stage, agent, reviewer, text):
    content = Content.of(text.format(handle=stage.account.handle))
    immediate.post_now(agent, stage.account, content)
    for model in (Event, Attempt, Part, Draft):
        model.objects.all().delete()
    restore()
    pausing.resume(reviewer, stage.account.pk)
    with refused(Code.DUPLICATE_TWEET, "found on the timeline"):
        immediate.post_now(agent, fresh(stage.account), content)
