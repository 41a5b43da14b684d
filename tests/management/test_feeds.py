from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from social.models import Draft
from social.workflow.install import installation
from tests.support.feeds import blog, drafted  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def feeds(sandbox, monkeypatch):
    monkeypatch.setattr(installation, "prepare", lambda: None)

    def run(*arguments):
        call_command("feeds", *arguments, stdout=(output := StringIO()))
        return output.getvalue()

    return run


def test_add_poll_and_list(feeds, blog, sandbox):
    assert "no feeds" in feeds("list")
    blog.publish("Old")
    assert "1 item now" in feeds(
        "add", blog.url, "--account", sandbox.handle, "--template", r"{title}\n{link}"
    )
    blog.publish("One")
    assert "Made 1 draft" in feeds("poll")
    assert "Nothing is new" in feeds("poll")
    assert (drafted(), Draft.objects.get().state) == ([f"One\n{blog.home}/one"], "pending")
    blog.pages["/feed"] = (500, {}, b"")
    assert "HTTP 500" in feeds("poll")
    assert all(each in feeds("list") for each in (blog.url, sandbox.handle, "HTTP 500"))


def test_a_home_page_is_refused_with_the_address_of_its_feed(feeds, blog):
    blog.pages["/"] = (200, {}, b'<html><link rel="alternate" type="application/rss+xml" href="/feed">')
    with pytest.raises(CommandError, match=f"advertises {blog.url}"):
        feeds("add", blog.home)
