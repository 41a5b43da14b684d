"""Everything that is checked before a post goes on its way. It makes no call to a network and writes nothing.

A forecast shows the findings and a verb acts on them, so the two cannot disagree. Reading a long thread is
slow, so a verb calls `read_ahead` before it takes the account's lock, and passes that as `earlier` to the
`locked` check. The check reads the database afresh, and the words again only if a fact has changed.
The verb is `remembering`, so whatever else it asks about the text under the lock is answered already.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.endpoints import CREATE_POST, UPLOAD_IMAGE
from social.contract.errors import PostdeskError, invalid, noting
from social.contract.networks import Network
from social.contract.policy import Verdict
from social.kernel.fingerprint import approval_hash, part_hash, words_hash
from social.kernel.policy import posts_named_by
from social.kernel.validation import MAX_DRAFT_SIZE, MAX_TEXT_SIZE, check_size, normalise, validate
from social.models import Account, Draft
from social.workflow.core.actors import check_hourly_limit
from social.workflow.core.authorship import authored_by
from social.workflow.drafts import (
    answers,
    crowding,
    follow_ups,
    found_posts,
    parents,
    repeats,
    resolving,
    storage,
    timing,
    verdicts,
)
from social.workflow.drafts.room import Room, room_for
from social.workflow.drafts.warnings import Context
from social.workflow.gateway import access, rate_windows, spend
from social.workflow.media.copies import other_forms
from social.workflow.media.limits import check_files, check_videos


@dataclass
class Findings:
    """What a verb has no use for, such as the warnings, is worked out only when it is asked for."""

    actor: Actor
    account: Account
    draft: Draft | None
    content: Content  # as it is stored and sent, or as much as can be shown if it is invalid
    named_posts: list[str] = field(default_factory=list)
    facts: verdicts.Facts | None = None
    verdict: Verdict | None = None  # None if the content is invalid
    obstacles: list[PostdeskError] = field(default_factory=list)  # each stops it from being submitted
    twin: Draft | None = None  # has the same content, and is out or on its way too close to it
    when: datetime | None = None
    answer: Draft | None = None  # already answers the mention that this replies to

    def require(self) -> Verdict:
        """The verdict on a post that may go on. For any other, raises the refusal."""
        if self.verdict:
            verdicts.refuse_if_denied(self.verdict)
        if self.obstacles or not self.verdict:
            raise self.obstacles[0]
        return self.verdict

    @cached_property
    def room(self) -> Room:
        draft = self.draft
        sent = draft.parts.exclude(tweet_id="").count() if draft and draft.begun else 0
        return room_for(self.account, (draft.payer_id if draft else self.actor.agent_id), self.content, sent)

    @cached_property
    def delays(self) -> list[PostdeskError]:
        """What would keep it from going out right now. It can be submitted all the same."""
        found = list(self.room.shortages)
        if self.account.pk:
            with noting(found):
                rate_windows.check(self.account, CREATE_POST.route)
        return found

    @cached_property
    def unreachable(self) -> PostdeskError | None:
        """Why this very process could not send it."""
        return access.obstacle_here(self.account, CREATE_POST)

    @cached_property
    def warnings(self) -> list[str]:
        found = self._context.warnings(self.account, self.content, self.draft)
        words = words_hash(self.content)
        if self.account.pk and not self.twin and repeats.others_have(words, self.draft):
            pk = self.draft.pk if self.draft else None
            found += repeats.warnings([Draft(pk=pk, account=self.account, words_hash=words)])[0]
        if self.content.after_draft_id:  # it is meant to come close to its parent
            return found
        if self.when or not (self.obstacles or self.delays):  # it has its own time, or goes now
            found += crowding.warnings(self.account, self.when, self.draft)
        return found

    @cached_property
    def cost(self) -> Decimal:
        return self._context.cost(self.account, self.content)

    @cached_property
    def _context(self) -> Context:
        return Context.of([self.content], spend.prices(self.account))


def check(
    actor: Actor,
    account: Account,
    content: Content,
    draft: Draft | None = None,
    *,
    when: datetime | None = None,
    in_slot: bool = False,
    allow_repeat: bool = False,
    approving: bool = False,
    review: bool = False,
    locked: bool = False,
    earlier: Findings | None = None,
) -> Findings:
    """What submitting or approving this content would meet, as `draft` or as a new one, to go out `when`."""
    found = _judged(actor, account, content, draft, when, review=review, earlier=earlier)
    if found.verdict and account.pk:  # a dry run needs no account
        _find_obstacles(found, is_saved=locked or bool(draft and _is_stored(draft, found.content)))
        if draft and when and when == draft.past_time:
            found.obstacles.append(timing.in_the_past(account, when))
        _find_repeats(found, when, in_slot=in_slot, allow_repeat=allow_repeat)
        if not approving:
            with noting(found.obstacles):
                check_hourly_limit(actor, lock=locked, editors=draft.editors if draft else ())
    return found


def read_ahead(
    actor: Actor,
    account: Account,
    content: Content,
    draft: Draft | None = None,
    *,
    when: datetime | None = None,
    review: bool = False,
) -> Findings:
    """The slow work of `check`. Its only obstacle is invalid content, so nothing may go on by it alone."""
    found = _judged(actor, account, content, draft, when, review=review)
    if found.verdict:
        storage.hashes(account.pk, found.content)
        for part in found.content.parts:
            part_hash(part)
    return found


def _judged(
    actor: Actor,
    account: Account,
    content: Content,
    draft: Draft | None,
    when: datetime | None,
    *,
    review: bool,
    earlier: Findings | None = None,
) -> Findings:
    if earlier and earlier.verdict and (earlier.content, earlier.account.net) == (content, account.net):
        found = Findings(actor, account, draft, content, earlier.named_posts, earlier.facts, earlier.verdict)
    else:
        try:
            content = checked(account, content, draft)
        except PostdeskError as error:
            return Findings(
                actor, account, draft, _presentable(content, account.net), obstacles=[error], when=when
            )
        found = Findings(actor, account, draft, content, posts_named_by(content, account.net))
    found.when = when
    facts = verdicts.facts_of_post(actor, account, content, found.named_posts, draft, when, review=review)
    if facts != found.facts:
        found.facts, found.verdict = facts, facts.decide(content)
    return found


def checked(account: Account, content: Content, draft: Draft | None = None) -> Content:
    """The content as it is stored, hashed and sent."""
    content = normalise(content, account.net)
    try:
        check_size(content)
    except PostdeskError:
        if not (draft and _is_stored(draft, content)):  # 0.1.0 had no limit, and its drafts go on
            raise
    validate(content, account.max_length, account.net)
    return content


def _is_stored(draft: Draft, content: Content) -> bool:
    return draft.content_hash == approval_hash(draft.account_id, content)


def _find_obstacles(found: Findings, *, is_saved: bool) -> None:
    account, content, draft, obstacles = found.account, found.content, found.draft, found.obstacles
    has_media = any(part.media for part in content.parts)
    if error := access.obstacle(account, CREATE_POST) or (
        has_media and access.obstacle(account, UPLOAD_IMAGE)
    ):
        obstacles.append(error)
    with noting(obstacles):
        check_videos(account, content)
        check_files(account, content, fitted=is_saved)
        if is_saved:
            resolving.require(account, content)
    if account.daily_limit and len(content.parts) > account.daily_limit:
        size = (
            f"The thread has {len(content.parts)} parts, and {account} may post {account.daily_limit} a day."
        )
        obstacles.append(invalid(f"{size} Shorten it, or ask an administrator to raise the daily limit."))
    if draft and draft.begun and draft.parts.filter(deleted_at__isnull=False).exists():
        why = f"A posted part of {draft} was deleted, so the rest cannot follow. Write a new draft."
        obstacles.append(invalid(why))
    may_be_orphaned = not draft.begun if draft else bool(content.after_draft_id)
    if may_be_orphaned and (gone := follow_ups.obstacle(account, content)):
        obstacles.append(gone)
    if exposed := answers.too_public(account, content):
        obstacles.append(exposed)


def _find_repeats(found: Findings, when: datetime | None, *, in_slot: bool, allow_repeat: bool) -> None:
    content, draft = found.content, found.draft
    hashes = storage.hashes(found.account.pk, content)
    sent = draft.parts.exclude(tweet_id="").count() if draft and draft.begun else 0
    author = draft.author if draft else authored_by(found.actor)["author"]
    others = other_forms(content)
    candidate = repeats.Candidate(
        found.account.pk,
        hashes["words_hash"],
        [part_hash(part) for form in (content, *others) for part in form.parts[sent:]],
        draft,
        when,
        slot_taker=author if in_slot else "",
    )
    if attempt := repeats.attempt_in_doubt(candidate):
        found.obstacles.append(repeats.MayBeLive(attempt))
    elif not (draft and draft.repeat_allowed and _is_stored(draft, content)):
        forms = (*others, *parents.other_forms(found.account, content))
        alike = (candidate, *(replace(candidate, words_hash=words_hash(form)) for form in forms))
        found.twin = next(filter(None, map(repeats.twin_of, alike)), None)
        if found.twin and not allow_repeat:
            found.obstacles.append(repeats.refusal(found.twin))
        found.answer = answers.rival(found.account, content, draft)
        if found.answer and not allow_repeat:
            found.obstacles.append(answers.refusal(found.answer))
        if not allow_repeat:
            found.obstacles += found_posts.refusals(found.account, content, draft)


def _presentable(content: Content, net: Network) -> Content:
    """Normalised, without a half-typed target or more text than is ever examined."""
    parts, left = [], MAX_DRAFT_SIZE
    for part in content.parts:
        parts.append(replace(part, text=part.text[: min(left, MAX_TEXT_SIZE)]))
        left -= len(parts[-1].text)
    return normalise(
        replace(
            content,
            parts=tuple(parts),
            reply_to=_id_in(content.reply_to, net),
            quote_of=_id_in(content.quote_of, net),
        ),
        net,
    )


def _id_in(target: str, net: Network) -> str:
    with suppress(PostdeskError):
        return net.parse_post_id(target)
    return ""
