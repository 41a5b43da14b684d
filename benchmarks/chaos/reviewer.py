"""A reviewer who knows only what the admin's pages say, and what anyone can see on X."""

import re
import time

from django.conf import settings
from django.test import Client

from benchmarks.chaos.sight import Sight

PROBABLY_NOT_POSTED = "probably not posted"


class Reviewer:
    def __init__(self, user, x, counts):
        self.x, self.counts = x, counts
        self.browser = Client(SERVER_NAME="localhost", raise_request_exception=False)
        self.browser.force_login(user, settings.AUTHENTICATION_BACKENDS[-1])

    def resume_accounts(self):
        """Whether the page asks for a larger budget first."""
        return (
            b"Raise the budget" in self.browser.post("/admin/social/account/resume-all/", follow=True).content
        )

    def answer(self, draft):
        """Does what the draft's page asks. False if the page gives no reason or offers no way on."""
        path = f"/admin/social/draft/{draft.pk}/change/"
        page = self.browser.get(path)
        if page.status_code != 200:  # as while a frozen process holds SQLite's lock
            return True
        html = page.content.decode()
        buttons = set(re.findall(r'name="action" value="(\w+)"', html))
        seen = next(iter(re.findall(r'name="seen" value="([^"]*)"', html)), "")

        def press(action, **fields):
            return self.browser.post(path, {"action": action, "seen": seen, **fields}).status_code == 302

        if "send_again" in buttons:
            if PROBABLY_NOT_POSTED not in html and (post := self._on_the_profile(draft)):
                self.counts.marked += press("mark_published", link=post.id)
            else:
                self.counts.sent_again += press("send_again")
        elif "resume" in buttons:
            self.counts.resumed += press("resume")
        return bool(draft.reason and buttons)

    def _on_the_profile(self, draft):
        """The unsent part, if the account's page on X shows it by now."""
        index = draft.parts.exclude(tweet_id="").count()
        wanted = Sight.of_content(draft.account, draft.content())[index:]
        shown = (post for post in list(self.x.posts) if post.on_timelines_at <= time.time())
        return next((post for post in shown if [Sight.of_post(self.x, post)] == wanted[:1]), None)
