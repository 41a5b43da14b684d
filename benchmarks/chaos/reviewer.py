"""A reviewer who knows only what the admin's pages say, and what anyone can see on the network.

The account's owner tells them which posts were deleted by hand.
"""

import re
import time

from django.conf import settings
from django.test import Client

from benchmarks.chaos.sight import Sight

PROBABLY_NOT_POSTED = "probably not posted"
A_REPEAT = "has the same content"
CANCEL_IF_POSTED = "If it is, cancel the draft"


class Reviewer:
    def __init__(self, user, stage, counts):
        self.stage, self.counts = stage, counts
        self.judged = set()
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

        if draft.state == "held" and A_REPEAT in draft.reason:  # the agent asked twice during a pause
            self.counts.repeats_cancelled += press("cancel")
            return True
        if self.stage.needs_no_staff and not self._judge(draft):
            return True
        post = self._on_the_profile(draft)
        if post and post.deleted:
            self.counts.cancelled += press("cancel")
        elif post and CANCEL_IF_POSTED in draft.reason:  # it was resumed after the backup
            self.counts.repeats_cancelled += press("cancel")
        elif "send_again" in buttons:
            if PROBABLY_NOT_POSTED not in html and post:
                self.counts.marked += press("mark_published", link=post.id)
            else:
                self.counts.sent_again += press("send_again")
        elif "resume" in buttons:
            self.counts.resumed += press("resume")
        return bool(draft.reason and buttons)

    def _judge(self, draft):
        """Counts each time that a draft comes to staff, by what the server's record says of the cause.

        False if a late answer has moved it on meanwhile.
        """
        if (case := (draft.pk, draft.updated_at)) in self.judged:
            return True
        count = self.stage.excuse(draft)
        if not type(draft).objects.filter(pk=draft.pk, updated_at=draft.updated_at).exists():
            return False
        self.judged.add(case)
        setattr(self.counts, count, getattr(self.counts, count) + 1)
        if count == "left_to_staff":
            self.counts.stuck_drafts.append(f"{draft} was left to staff as {draft.state}: {draft.reason}")
        return True

    def _on_the_profile(self, draft):
        """The unsent part, if the account's page shows it by now, or did."""
        index = draft.parts.exclude(tweet_id="").count()
        wanted = Sight.of_content(draft.account, draft.content())[index:]
        shown = (
            post for post in self.stage.profile(draft.account.x_user_id) if post.shown_from <= time.time()
        )
        return next((post for post in shown if [post.sight] == wanted[:1]), None)
