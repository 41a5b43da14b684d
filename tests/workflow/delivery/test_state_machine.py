"""Any order of edits, approvals, deliveries, crashes and faults keeps the first three rules.

The machine keeps its own notes of what reviewers approved, and judges by what reaches the fake X.
"""

from collections import Counter
from contextlib import suppress
from itertools import count
from unittest.mock import patch

from django.db import transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.contract.states import State
from social.models import Draft
from social.workflow.delivery import attempts, sending, settling
from social.workflow.drafts import review, scheduling, writing
from social.workflow.manage import pausing
from tests.support.drafts import CREATE, TIMELINE, configure, fresh, later, run_for
from tests.support.fake_x import Drop, Late, answers
from tests.support.worker import take_tasks

FAULTS = {
    "dropped": lambda: (CREATE, Drop(stored=False)),
    "stored and dropped": lambda: (CREATE, Drop(stored=True)),
    "stored with 504": lambda: (CREATE, answers.GATEWAY_TIMEOUT.after_storing()),
    "late on the timeline": lambda: (CREATE, Late(40, then=Drop())),
    "503": lambda: (CREATE, answers.UNAVAILABLE),
    "429": lambda: (CREATE, answers.rate_limited(reset_in=100)),
    "402": lambda: (CREATE, answers.CREDITS_DEPLETED),
    "403": lambda: (CREATE, answers.NOT_PERMITTED),
    "timeline down": lambda: (TIMELINE, answers.UNAVAILABLE),
}
CRASHES = {"before the attempt": "open_attempt", "before the call": "refuse_if_stale", "after": "record_post"}
any_draft, any_agent = st.integers(0, 3), st.integers(0, 1)


class Killed(BaseException):
    pass


class Desk(RuleBasedStateMachine):
    def __init__(self, account, agents, reviewer, x, clock, seen):
        super().__init__()
        self.account, self.agents, self.reviewer, self.x, self.clock = account, agents, reviewer, x, clock
        self.seen = seen
        self.rollback = transaction.atomic()
        self.rollback.__enter__()
        x.reset()
        x.accept_duplicates, x.on_request = True, self.watch
        self.numbers = count()
        self.texts = {}  # by draft id
        self.authors = {}  # by draft id
        self.approved = {}  # by draft id: the texts that a reviewer's approval still covers
        self.given_up = set()  # the texts that were in doubt when staff cancelled their drafts
        self.unapproved_posts = []
        self.delivered = []

    def watch(self, request):
        if request.method == "POST" and not any(request.json["text"] in t for t in self.approved.values()):
            self.unapproved_posts.append(request.json["text"])

    def pick(self, number):
        return list(self.texts)[number % len(self.texts)]

    def new_texts(self, parts):
        return [f"Post {next(self.numbers)}" for _ in range(parts)]

    def queue_fault(self, fault, after):
        route, answer = FAULTS[fault]()
        self.x.fail(*route, answer, after=after)

    @initialize(
        parts=st.lists(st.integers(1, 3), min_size=2, max_size=2), faults=st.permutations(list(FAULTS))
    )
    def begin_with_approved_drafts(self, parts, faults):
        for after, fault in enumerate(faults[:2]):
            self.queue_fault(fault, after)
        for number, size in enumerate(parts):
            self.write(size, number)
            self.approve(number)

    @rule(parts=st.integers(1, 3), agent=any_agent)
    def write(self, parts, agent):
        self.submit_new(self.agents[agent], self.new_texts(parts))

    def submit_new(self, agent, texts):
        pk = writing.create(agent, self.account, Content.of(*texts), submit=True).pk
        self.texts[pk], self.authors[pk] = texts, agent
        return pk

    def cancel_as_staff(self, pk):
        draft = Draft.objects.get(pk=pk)
        if draft.state == State.UNCONFIRMED:
            self.given_up.add(draft.parts.filter(tweet_id="").first().text)
            self.seen.add("cancelled in doubt")
        review.cancel(self.reviewer, pk)
        self.approved.pop(pk, None)

    def in_doubt(self, number):
        drafts = list(Draft.objects.filter(state=State.UNCONFIRMED).order_by("pk"))
        return drafts[number % len(drafts)] if drafts else None

    @rule(number=any_draft, longer=st.booleans())
    def cancel_and_reopen(self, number, longer):
        draft = self.in_doubt(number)
        pk = draft.pk if draft else self.pick(number)
        texts = self.texts[pk] + self.new_texts(longer)
        with suppress(PostdeskError):
            self.cancel_as_staff(pk)
            writing.edit(self.authors[pk], pk, Content.of(*texts), reopen=True)
            self.texts[pk] = texts
            review.approve(self.reviewer, pk, allow_repeat=True)
            self.approved[pk] = texts

    @rule(number=any_draft, cancel=st.booleans(), shout=st.booleans())
    def the_other_agent_writes_what_may_be_live(self, number, cancel, shout):
        if draft := self.in_doubt(number):
            text = draft.parts.filter(tweet_id="").first().text
            other = next(agent for agent in self.agents if agent != self.authors[draft.pk])
            if cancel:
                self.cancel_as_staff(draft.pk)
            self.seen.add("written anew")
            with suppress(PostdeskError):
                pk = self.submit_new(other, [text.upper() if shout else text, *self.new_texts(1)])
                review.approve(self.reviewer, pk, allow_repeat=True)
                self.approved[pk] = self.texts[pk]

    @rule(number=any_draft, keep=st.integers(0, 2))
    def edit(self, number, keep):
        pk = self.pick(number)
        texts = self.texts[pk][:keep] + self.new_texts(1)
        with suppress(PostdeskError):
            writing.edit(self.authors[pk], pk, Content.of(*texts))
            self.texts[pk] = texts
            self.approved.pop(pk, None)
            review.submit(self.authors[pk], pk)

    @rule(number=any_draft)
    def approve(self, number):
        pk = self.pick(number)
        with suppress(PostdeskError):
            review.approve(self.reviewer, pk)
            self.approved[pk] = self.texts[pk]

    @rule(number=any_draft, minutes=st.sampled_from([0, 1, 90]), by_agent=st.booleans())
    def reschedule(self, number, minutes, by_agent):
        actor = self.authors[self.pick(number)] if by_agent else self.reviewer
        with suppress(PostdeskError):
            scheduling.schedule(actor, self.pick(number), later(minutes=minutes) if minutes else "now")

    @rule(number=any_draft)
    def cancel(self, number):
        with suppress(PostdeskError):
            review.cancel(self.authors[self.pick(number)], self.pick(number))
            self.approved.pop(self.pick(number), None)

    @rule(number=any_draft)
    def resume(self, number):
        pausing.resume(self.reviewer, self.account.pk)
        with suppress(PostdeskError):
            scheduling.resume(self.reviewer, self.pick(number))

    @rule(number=any_draft)
    def send_again_what_staff_cannot_see_on_x(self, number):
        draft = Draft.objects.get(pk=self.pick(number))
        part = draft.parts.filter(tweet_id="").first()
        if part and part.text not in [post.text for post in self.x.posts]:
            with suppress(PostdeskError):
                settling.send_again(self.reviewer, draft.pk)
                self.approved[draft.pk] = self.texts[draft.pk]

    @rule()
    def sweep(self):
        self.delivered += take_tasks()

    @rule(number=st.integers(1, 4))
    def redeliver(self, number):
        if self.delivered:
            self.delivered[-number % len(self.delivered)]()

    @rule(fault=st.sampled_from([None, *FAULTS]), after=st.integers(0, 1))
    def deliver(self, fault, after):
        if fault:
            self.queue_fault(fault, after)
        for task in take_tasks():
            self.delivered.append(task)
            task()

    @rule(moment=st.sampled_from(list(CRASHES)))
    def crash(self, moment):
        """A killed process tidies nothing up."""
        with patch.object(attempts, CRASHES[moment], side_effect=Killed), patch.object(sending, "_stop"):
            for task in take_tasks():
                self.delivered.append(task)
                with suppress(Killed):
                    task()

    @rule(seconds=st.sampled_from([11, 61, 7200]))
    def wait(self, seconds):
        self.clock.shift(seconds)

    @invariant()
    def never_twice(self):
        assert all(times == 1 for times in Counter(post.text.lower() for post in self.x.posts).values())

    @invariant()
    def only_what_was_approved(self):
        assert self.unapproved_posts == []

    @invariant()
    def never_silently_lost(self):
        on_x = {post.id: post.text for post in self.x.posts}
        for draft in Draft.objects.prefetch_related("parts"):
            self.seen.add(draft.state)
            parts = list(draft.parts.all())
            assert all(on_x[part.tweet_id] == part.text for part in parts if part.tweet_id)
            assert (draft.state == State.PUBLISHED) == all(part.tweet_id for part in parts)
            if draft.pk in self.approved and draft.state != State.PUBLISHED:
                waits_for_a_person = draft.state in ("held", "failed", "unconfirmed", "pending")
                assert draft.wake_at or (waits_for_a_person and draft.reason)

    def teardown(self):
        try:
            run_for(self.clock, 7200)
            self.never_twice()
            self.only_what_was_approved()
            self.never_silently_lost()
            assert not Draft.objects.filter(state__in=["scheduled", "queued", "sending"]).exists()
            recorded = set(Draft.objects.values_list("parts__tweet_id", flat=True))
            assert {post.id for post in self.x.posts if post.text not in self.given_up} <= recorded
        finally:
            transaction.set_rollback(True)
            self.rollback.__exit__(None, None, None)


def test_the_first_three_rules_hold_in_any_order(account, make_agent, reviewer, x, clock):
    configure(account, review_mode="all", daily_limit=0)
    agents, seen = [make_agent("first"), make_agent("second")], set()
    run_state_machine_as_test(
        lambda: Desk(fresh(account), agents, reviewer, x, clock, seen),
        settings=settings(
            max_examples=40,
            stateful_step_count=25,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert seen >= {*State, "cancelled in doubt", "written anew"} - {State.REJECTED}
