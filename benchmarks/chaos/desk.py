"""The people in a chaos run: who write and approve beforehand, step in when asked, and check afterwards."""

import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F, Min

from benchmarks.chaos.reviewer import Reviewer
from benchmarks.chaos.sight import Sight, is_by_hand
from social.contract.actors import Profile
from social.contract.content import Content, PartContent, Poll
from social.contract.errors import PostdeskError
from social.contract.states import WAITING_TO_GO, State
from social.models import Account, Agent, AuditLog, Draft
from social.workflow.core.actors import agent_actor, staff_actor
from social.workflow.delivery.settling import LOOKING_ALLOWANCE
from social.workflow.drafts import review, writing
from social.workflow.media import library
from tests.support.media_files import png

ENDINGS = ("", " Q&A <now>", " example.com/a?b=1&c=2", " 日本語 🧑‍🔧", "\nSecond line")
# Of one account, whose owner also posts a great deal by hand, so that looking for a lost post is dear.
SMALL_BUDGET = Decimal("0.30")
BY_HAND_A_ROUND = 2


class Desk:
    def __init__(self, x, counts, accounts):
        self.x, self.counts, self.accounts = x, counts, accounts
        self.agent = agent_actor(Agent.objects.create(name="writer", always_review=True), Profile.WRITE)
        user = User.objects.create_superuser("reviewer")
        self.staff, self.reviewer = staff_actor(user), Reviewer(user, x, counts)
        self.thrifty = accounts[0]
        Account.objects.filter(pk=self.thrifty.pk).update(monthly_budget=SMALL_BUDGET)
        self.approved = {}  # by draft id: the sight of each part
        self.immediate = []  # the sights of posts that an agent asks for at once
        self.unexplained = set()
        self.to_edit = []  # approved drafts that an agent edits as their turn comes
        self.never_submitted = []

    def write(self, drafts, seed):
        """Returns how many posts should come of it."""
        chance = random.Random(seed)
        for number in range(drafts):
            account = chance.choice(self.accounts)
            self._approve(account, self._content(account, number, chance))
            if number % 10 == 0:
                self._write_unapproved(account, number // 10)
                self.to_edit.append(self._approve(account, Content.of(f"Raced {number}")))
        self.counts.approved = drafts
        funded = [
            sights for sights in self.approved.values() if sights[0].author_id != self.thrifty.x_user_id
        ]
        return sum(map(len, funded)) - len(self.to_edit)

    def immediate_calls(self, number, seed):
        """The arguments of `x_post_thread`."""
        chance, calls = random.Random(seed), []
        for index in range(number):
            account = chance.choice(self.accounts)
            texts = [f"At once {index} part {part}" for part in range(chance.choice((1, 1, 2)))]
            key = {"idempotency_key": f"key-{index}"} if index % 2 else {}
            calls.append({"tweets": texts, "account": account.handle, **key})
            self.immediate += Sight.of_content(account, Content.of(*texts))
        self.counts.immediate = number
        return calls

    def _content(self, account, number, chance):
        size = chance.randint(2, 4) if number % 3 == 0 else 1
        parts = [PartContent(f"Draft {number} part {index}{chance.choice(ENDINGS)}") for index in range(size)]
        if number % 5 == 1:
            file = library.add_upload(self.staff, account, SimpleUploadedFile("a.png", png(number)))
            parts[0] = PartContent(chance.choice(("", parts[0].text)), (library.media_of(file.sha256),))
        elif number % 5 == 2:
            parts[0] = PartContent(parts[0].text, poll=Poll(("Yes", "No")))
        self.counts.threads += size > 1
        self.counts.pictures_and_polls += number % 5 in (1, 2)
        return Content(tuple(parts))

    def _approve(self, account, content):
        draft = review.approve(self.staff, writing.create(self.agent, account, content, submit=True).pk)
        self.approved[draft.pk] = Sight.of_content(account, content)
        return draft.pk

    def _write_unapproved(self, account, number):
        self.counts.never_approved += 1
        if number % 5 == 4:
            self.never_submitted.append((account, f"Never {number}"))
        pk = writing.create(self.agent, account, Content.of(f"Never {number}"), submit=number % 5 != 4).pk
        if number % 5 == 1:
            review.reject(self.staff, pk)
        elif number % 5 == 2:
            review.cancel(self.agent, review.approve(self.staff, pk).pk)
        elif number % 5 == 3:
            writing.edit(self.agent, review.approve(self.staff, pk).pk, Content.of(f"Edited {number}"))

    def post_by_hand(self):
        for _ in range(BY_HAND_A_ROUND):
            self.x.add_post(self.x.users[self.thrifty.x_user_id], f"By hand {len(self.x.posts)}")

    def post_the_words_of_unsubmitted_drafts(self):
        """Between the backup and the restore, whose check must not take these posts for those drafts."""
        for account, text in self.never_submitted:
            self.x.add_post(self.x.users[account.x_user_id], text)
            self.counts.look_alikes += 1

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
        """A post that waits for money is finished here, as is one whose caller was told that it failed."""
        on_their_way = Draft.objects.exclude(approved_hash="").exclude(state=State.PUBLISHED)
        no_money = {"account": self.thrifty, "state": State.HELD, "hold_cause": Draft.HoldCause.BUDGET}
        return on_their_way.exclude(**no_money).exclude(state=State.FAILED, immediate=True, begun=False)

    def step_in(self):
        """Only once Postdesk has stopped trying. X is faulty for staff too, so they may have to come back."""
        if Account.objects.exclude(paused_at=None).exists() and self.reviewer.resume_accounts():
            Account.objects.filter(pk=self.thrifty.pk).update(
                monthly_budget=F("monthly_budget") + SMALL_BUDGET
            )
            self.counts.budget_raises += 1
        for draft in self.unfinished().filter(wake_at=None, account__paused_at=None):
            if not self.reviewer.answer(draft):
                self.unexplained.add(draft.pk)

    def check(self, bill):
        """Judges by what the fake X holds, not by what Postdesk believes."""
        counts, x = self.counts, self.x
        ours = {post.id: Sight.of_post(x, post) for post in x.posts if not is_by_hand(post)}
        allowed = {*self.immediate, *(sight for sights in self.approved.values() for sight in sights)}
        counts.posts = len(ours)
        counts.duplicates = sum(times - 1 for times in Counter(ours.values()).values())
        counts.unapproved = sum(sight not in allowed for sight in ours.values())
        lost = self.approved.keys() - set(
            Draft.objects.exclude(approved_hash="").values_list("pk", flat=True)
        )
        stuck = self.unexplained | lost | set(self.unfinished().values_list("pk", flat=True))
        counts.stuck = len(stuck)
        counts.stuck_drafts = [
            f"{each} of {each.account} is {each.state}: {each.reason}"
            for each in Draft.objects.filter(pk__in=stuck)
        ]
        for draft in Draft.objects.filter(begun=True).select_related("account"):
            parent = None
            for part, sight in zip(
                draft.parts.all(), Sight.of_content(draft.account, draft.content()), strict=True
            ):
                if part.tweet_id:
                    counts.wrong += (
                        ours.get(part.tweet_id) != sight or x.posts_by_id[part.tweet_id].reply_to != parent
                    )
                    parent = part.tweet_id
        allowed_spend = SMALL_BUDGET * (1 + counts.budget_raises) + LOOKING_ALLOWANCE
        counts.overspent_cents = max(0, round((bill.of(self.thrifty.x_user_id) - allowed_spend) * 100))
        counts.held_for_money = Draft.objects.filter(hold_cause=Draft.HoldCause.BUDGET).count()
        verbs = dict(AuditLog.objects.exclude(tweet_id="").values_list("tweet_id", "verb"))
        counts.unanswered = sum(verbs.get(post_id) != "publish" for post_id in ours)
        counts.adopted = sum(verbs.get(post_id) == "adopt" for post_id in ours)
