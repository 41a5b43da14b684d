"""The people in a chaos run: who write and approve beforehand, step in when asked, and check afterwards."""

import itertools
import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F, Min

from benchmarks.chaos.reviewer import Reviewer
from benchmarks.chaos.sight import Sight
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

ENDINGS = ("", " Q&A <now>", " {link}", " 日本語 🧑‍🔧", "\nSecond line")
# Where calls cost money, one account has this. Its owner posts a great deal by hand, so looking is dear.
SMALL_BUDGET = Decimal("0.30")
BY_HAND_A_ROUND = 2


class Desk:
    def __init__(self, stage, counts, accounts):
        self.stage, self.counts, self.accounts = stage, counts, accounts
        self.agent = agent_actor(Agent.objects.create(name="writer", always_review=True), Profile.WRITE)
        user = User.objects.create_superuser("reviewer")
        self.staff, self.reviewer = staff_actor(user), Reviewer(user, stage, counts)
        self.thrifty = accounts[0] if stage.bill else None
        if self.thrifty:
            Account.objects.filter(pk=self.thrifty.pk).update(monthly_budget=SMALL_BUDGET)
        self.approved = {}  # by draft id: the sight of each part
        self.immediate = []  # the sights of posts that an agent asks for at once
        self.unexplained = set()
        self.to_edit = []  # approved drafts that an agent edits as their turn comes
        self.never_submitted = []
        self.numbers = itertools.count()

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
        self.stage.deletable = {sights[-1] for pk, sights in self.approved.items() if pk not in self.to_edit}
        poor = self.thrifty and self.thrifty.x_user_id
        funded = [sights for sights in self.approved.values() if sights[0].author_id != poor]
        return sum(map(len, funded)) - len(self.to_edit)

    def immediate_calls(self, number, seed):
        """The arguments of the stage's tool."""
        chance, calls = random.Random(seed), []
        for index in range(number):
            account = chance.choice(self.accounts)
            texts = [f"At once {index} part {part}" for part in range(chance.choice((1, 1, 2)))]
            key = {"idempotency_key": f"key-{index}"} if index % 2 else {}
            calls.append({"tweets": texts, "account": account.handle, **key, **self.stage.tool_arguments})
            self.immediate += Sight.of_content(account, Content.of(*texts))
        self.counts.immediate = number
        return calls

    def _content(self, account, number, chance):
        size = chance.randint(2, 4) if number % 3 == 0 else 1
        endings = [chance.choice(ENDINGS).format(link=self.stage.link) for _ in range(size)]
        parts = [PartContent(f"Draft {number} part {index}{end}") for index, end in enumerate(endings)]
        if number % 5 == 1:
            file = library.add_upload(self.staff, account, SimpleUploadedFile("a.png", png(number)))
            parts[0] = PartContent(chance.choice(("", parts[0].text)), (library.media_of(file.sha256),))
        elif number % 5 == 2 and self.stage.has_polls:
            parts[0] = PartContent(parts[0].text, poll=Poll(("Yes", "No")))
        self.counts.threads += size > 1
        self.counts.pictures_and_polls += bool(parts[0].media or parts[0].poll)
        warning = self.stage.warnings[number // 2 % len(self.stage.warnings)] if parts[0].text else ""
        return Content(tuple(parts), content_warning=warning)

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
        for _ in range(BY_HAND_A_ROUND if self.thrifty else 0):
            self.stage.post_by_hand(self.thrifty.x_user_id, f"By hand {next(self.numbers)}")

    def post_the_words_of_unsubmitted_drafts(self):
        """Between the backup and the restore, whose check must not take these posts for those drafts."""
        for account, text in self.never_submitted:
            self.stage.post_by_hand(account.x_user_id, text)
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
        on_their_way = Draft.objects.exclude(approved_hash="").exclude(
            state__in=(State.PUBLISHED, State.CANCELLED)
        )
        no_money = {"account": self.thrifty, "state": State.HELD, "hold_cause": Draft.HoldCause.BUDGET}
        return on_their_way.exclude(**no_money).exclude(state=State.FAILED, immediate=True, begun=False)

    def step_in(self):
        """Only once Postdesk has stopped trying. Staff meet faults too, so they may have to come back."""
        if Account.objects.exclude(paused_at=None).exists() and self.reviewer.resume_accounts():
            Account.objects.filter(pk=self.thrifty.pk).update(
                monthly_budget=F("monthly_budget") + SMALL_BUDGET
            )
            self.counts.budget_raises += 1
        for draft in self.unfinished().filter(wake_at=None, account__paused_at=None):
            if not self.reviewer.answer(draft):
                self.unexplained.add(draft.pk)

    def check(self):
        """Judges by what the server holds, not by what Postdesk believes."""
        counts = self.counts
        posts = [post for post in self.stage.posts() if not post.by_hand]
        ours, times = {post.id: post for post in posts}, Counter(post.sight for post in posts)
        deleted = {post.sight for post in posts if post.deleted}
        allowed = {*self.immediate, *(sight for sights in self.approved.values() for sight in sights)}
        counts.posts, counts.deleted = len(posts), len(deleted)
        counts.duplicates = len(posts) - len(times)
        counts.revived = sum(times[sight] - 1 for sight in deleted)
        counts.unapproved = sum(post.sight not in allowed for post in posts)
        no_money = set(Draft.objects.filter(hold_cause=Draft.HoldCause.BUDGET).values_list("pk", flat=True))
        counts.held_for_money = len(no_money)
        counts.lost = sum(
            sight not in times for pk in self.approved.keys() - no_money for sight in self.approved[pk]
        )
        stuck = self.unexplained | set(self.unfinished().values_list("pk", flat=True))
        counts.stuck = len(stuck)
        counts.stuck_drafts += [
            f"{each} of {each.account} is {each.state}: {each.reason}"
            for each in Draft.objects.filter(pk__in=stuck)
        ]
        for draft in Draft.objects.filter(begun=True).select_related("account"):
            parent = ""
            for part, sight in zip(
                draft.parts.all(), Sight.of_content(draft.account, draft.content()), strict=True
            ):
                if part.tweet_id:
                    post = ours.get(part.tweet_id)
                    counts.wrong += not post or (post.sight, post.reply_to) != (sight, parent)
                    parent = part.tweet_id
        if self.thrifty:
            allowed_spend = SMALL_BUDGET * (1 + counts.budget_raises) + LOOKING_ALLOWANCE
            spent = self.stage.bill.of(self.thrifty.x_user_id)
            counts.overspent_cents = max(0, round((spent - allowed_spend) * 100))
        live = [post.id for post in posts if not post.deleted]
        verbs = dict(AuditLog.objects.exclude(tweet_id="").values_list("tweet_id", "verb"))
        counts.unanswered = sum(verbs.get(post_id) != "publish" for post_id in live)
        counts.adopted = sum(verbs.get(post_id) == "adopt" for post_id in live)
