import pytest

from tests.support.feeds import blog  # noqa: F401
from tests.support.processes import Installation, wait_for

pytestmark = pytest.mark.slow

_LOADED = """
import sys, config.urls, social.workflow.worker.broker
from django.utils import timezone
from social.models import Feed
Feed.objects.update(poll_at=timezone.now())
print("feedparser" in sys.modules)
"""
_POST = """
from social.contract.actors import system
from social.contract.content import Content
from social.models import Account
from social.workflow.drafts import writing
writing.create(system("tests"), Account.objects.get(), Content.of("On time"), submit=True)
"""


def test_a_silent_site_delays_no_post_even_with_one_worker(blog, x):  # noqa: F811
    with Installation(x, POSTDESK_WORKERS=1, POSTDESK_ALLOW_PRIVATE_URLS="true") as desk:
        desk.run("feeds", "add", blog.url, "--no-review")
        assert desk.python(_LOADED) == "False"
        blog.publish("One")
        blog.asked.clear()
        blog.may_answer.clear()
        desk.qcluster()
        wait_for(blog.asked.is_set, "the worker to ask for the feed")
        desk.python(_POST)
        wait_for(lambda: x.posts, "the post")
        blog.may_answer.set()
        wait_for(lambda: len(x.posts) == 2, "the feed's post")
        assert [post.text for post in x.posts] == ["On time", blog.post("One")]
