"""The people in a chaos run: who write and approve beforehand, step in when asked, and check afterwards."""

import random
from collections import Counter
from contextlib import suppress

from django.contrib.auth.models import User
from django.db.models import Min

from social.contract.actors import Profile
from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.contract.states import STOPPED, WAITING_TO_GO, State
from social.models import Agent, AuditLog, Draft, Part
from social.workflow.core.actors import agent_actor, staff_actor
from social.workflow.delivery import settling
from social.workflow.drafts import review, scheduling, writing

ENDINGS = ("", " Q&A <now>", " example.com/a?b=1&c=2", " 日本語 🧑‍🔧", "\nSecond line")


class Desk:
    def __init__(self, x, counts):
        self.x, self.counts = x, counts
        self.agent = agent_actor(Agent.objects.create(name="writer"), Profile.WRITE)
        self.reviewer = staff_actor(User.objects.create_superuser("reviewer"))
        self.approved = {}  # by draft id: the X user id and the texts
        self.unexplained = set()
        self.to_edit = []  # approved drafts that an agent edits as their turn comes

    def write(self, accounts, drafts, seed):
        """Returns how many posts should come of it."""
        chance = random.Random(seed)
        for number in range(drafts):
            account = chance.choice(accounts)
            size = chance.randint(2, 4) if number % 3 == 0 else 1
            texts = [f"Draft {number} part {index}{chance.choice(ENDINGS)}" for index in range(size)]
            draft = writing.create(self.agent, account, Content.of(*texts), submit=True)
            review.approve(self.reviewer, draft.pk)
            self.approved[draft.pk] = (account.x_user_id, texts)
            self.counts.threads += size > 1
            if number % 10 == 0:
                self._write_unapproved(account, number // 10)
                draft = writing.create(self.agent, account, Content.of(f"Raced {number}"), submit=True)
                self.to_edit.append(review.approve(self.reviewer, draft.pk).pk)
                self.approved[draft.pk] = (account.x_user_id, [f"Raced {number}"])
        self.counts.approved = drafts
        return sum(len(texts) for _, texts in self.approved.values()) - len(self.to_edit)

    def _write_unapproved(self, account, number):
        pk = writing.create(self.agent, account, Content.of(f"Never {number}"), submit=True).pk
        if number % 4 == 1:
            review.reject(self.reviewer, pk)
        elif number % 4 == 2:
            review.cancel(self.agent, review.approve(self.reviewer, pk).pk)
        elif number % 4 == 3:
            writing.edit(self.agent, review.approve(self.reviewer, pk).pk, Content.of(f"Edited {number}"))
        self.counts.never_approved += 1

    def race_the_workers(self):
        """Edits drafts that are next in line. If the edit is accepted, neither text may be posted."""
        waiting = Draft.objects.filter(state__in=WAITING_TO_GO).values("account").annotate(first=Min("pk"))
        for pk in set(waiting.values_list("first", flat=True)).intersection(self.to_edit):
            self.to_edit.remove(pk)
            with suppress(PostdeskError):
                writing.edit(self.agent, pk, Content.of(f"Edited too late for {pk}"))
                del self.approved[pk]
                self.counts.raced += 1

    def unfinished(self):
        return Draft.objects.exclude(approved_hash="").exclude(state=State.PUBLISHED)

    def step_in(self):
        """Does what a draft's reason asks of staff, and only once Postdesk has stopped trying."""
        for draft in self.unfinished().filter(wake_at=None):
            if not draft.reason or draft.state not in (State.UNCONFIRMED, *STOPPED):
                self.unexplained.add(draft.pk)
                continue
            try:
                self._answer(draft)
            except PostdeskError:
                continue  # X is faulty for staff too; they try again

    def _answer(self, draft):
        if draft.state in STOPPED:
            scheduling.resume(self.reviewer, draft.pk)
            self.counts.resumed += 1
            return
        text = draft.parts.filter(tweet_id="").first().text
        if on_x := next((post for post in list(self.x.posts) if post.text == text), None):
            settling.mark_published(self.reviewer, draft.pk, on_x.id)
        else:
            settling.send_again(self.reviewer, draft.pk)
            self.counts.sent_again += 1

    def check(self):
        """Judges by what the fake X holds, not by what Postdesk believes."""
        counts, posts = self.counts, {post.id: post for post in self.x.posts}
        allowed = {(user_id, text) for user_id, texts in self.approved.values() for text in texts}
        counts.posts = len(posts)
        counts.duplicates = sum(times - 1 for times in Counter(post.text for post in posts.values()).values())
        counts.unapproved = sum((post.author_id, post.text) not in allowed for post in posts.values())
        published = set(Draft.objects.filter(state=State.PUBLISHED).values_list("pk", flat=True))
        counts.stuck = len(self.unexplained | (self.approved.keys() - published))
        ids = {(part.draft_id, part.index): part.tweet_id for part in Part.objects.exclude(tweet_id="")}
        for pk in published & self.approved.keys():
            for index, text in enumerate(self.approved[pk][1]):
                post = posts.get(ids.get((pk, index)))
                counts.wrong += not post or (post.text, post.reply_to or None) != (
                    text,
                    ids.get((pk, index - 1)),
                )
        verbs = dict(AuditLog.objects.exclude(tweet_id="").values_list("tweet_id", "verb"))
        counts.unanswered = sum(verbs.get(post_id) != "publish" for post_id in posts)
        counts.adopted = sum(verbs.get(post_id) == "adopt" for post_id in posts)
