"""Sends a claimed draft, part by part. The worker and an immediate post both run this."""

import logging
import time
import uuid
from contextlib import suppress
from functools import partial

from django.conf import settings

from social.contract.actors import Actor
from social.contract.content import Media, MediaKind
from social.contract.endpoints import CREATE_POST
from social.contract.errors import Code, PostdeskError
from social.contract.faults import Fault, ProviderError, fault_of
from social.contract.records import Attached, NewPost
from social.contract.states import State
from social.kernel.backoff import MAX_TRIES
from social.kernel.networks import rules
from social.models import Attempt, MediaFile, Part
from social.provider.protocols import IdempotentWriter, KeyedWriter
from social.workflow.accounts import identity
from social.workflow.core import audit, locks
from social.workflow.delivery import attempts, claims, keyed_sending, likes, outages, stopping
from social.workflow.drafts.moves import Moved
from social.workflow.gateway import spend
from social.workflow.gateway.guard import GuardedCall, pause_for
from social.workflow.media import uploads

log = logging.getLogger(__name__)

_PARENT_WAITS = 3
_TIMES_OVERTAKEN = 3
_SAVE_TRIES_WITH_NOTHING_SENT = 3


def send_if_due(actor: Actor, account_id: int, draft_id: int) -> None:
    if claim := claims.take(actor, account_id, draft_id):
        send(claim)


def send(claim: claims.Claim) -> None:
    """Never raises for a fault of the draft or of X: the outcome is on the draft."""
    try:
        _Sender(claim).run()
    except Moved:
        log.info("The claim on %s is no longer ours", claim.draft)
    except PostdeskError as error:
        _stop(claim, error)
    except locks.DATABASE_FAULTS as error:
        log.warning("The database stopped the sending of %s: %s", claim.draft, error)
        _stop(claim, PostdeskError(Code.X_UNAVAILABLE, "Postdesk's database was locked or out of reach."))
    except BaseException as error:  # django-q2's timeout is a SystemExit
        log.exception("Sending %s broke off", claim.draft)
        message = f"Postdesk broke off with {type(error).__name__}. The log has the details."
        _stop(claim, PostdeskError(Code.API_ERROR, message))
        if not isinstance(error, Exception):
            raise
    if claim.room.near_budget:
        spend.alert_if_nearly_spent(claim.account, claim.draft.payer_id)


def _stop(claim: claims.Claim, error: PostdeskError) -> None:
    """An attempt that is still open decides it, whatever the error was."""

    def save() -> None:
        with suppress(Moved), claim.held() as draft:
            if draft.attempts.filter(outcome__in=Attempt.UNSETTLED).exists():
                if fault_of(error) is Fault.NO_ANSWER:
                    outages.note_unanswered(draft.account)
                stopping.unconfirm(claim.actor, draft, error.message)
            else:
                stopping.stop(claim.actor, draft, error)

    # With nothing sent there is nothing to lose, so a caller is not kept waiting. The lease ends the claim.
    brief = claim.draft.immediate and not claim.attempted
    tries = _SAVE_TRIES_WITH_NOTHING_SENT if brief else locks.SAVE_TRIES
    locks.retry_save(save, f"Sending {claim.draft} stopped", tries)


class _Sender:
    def __init__(self, claim: claims.Claim) -> None:
        self.claim = claim
        self.media_ids: dict[int, tuple[str, ...]] = {}
        self.card_images: dict[int, Attached] = {}

    def run(self) -> None:
        claim = self.claim
        unsent = [part for part in claim.parts if not part.tweet_id]
        try:
            identity.identify(claim.actor, claim.account, tries=1)
            outages.require_answer(claim.actor, claim.draft, claim.renew)
            if not likes.are_enough(claim):
                return
            # All the media first, so that a thread does not begin if one of its files cannot follow.
            for part in unsent:
                self._make_media_ready(part)
        except ProviderError as error:
            pause_for(claim.account, error)
            raise
        for part in unsent:
            if uploads.are_used_up(claim.account, self.media_ids[part.index]):  # by an earlier part
                self._make_media_ready(part)
            self._send_part(part)

    def _make_media_ready(self, part: Part) -> None:
        content = self.claim.content.parts[part.index]
        self.media_ids[part.index] = tuple(map(self._ready_id, content.media))
        if content.card and content.card.image:
            self._make_card_ready(part, Media(content.card.image, MediaKind.IMAGE))

    def _ready_id(self, media: Media) -> str:
        claim = self.claim
        return uploads.ready_id(
            claim.actor,
            claim.account,
            media,
            agent_id=claim.draft.payer_id,
            wait=claim.draft.immediate,
            keep_alive=claim.renew,
            sensitive=claim.content.sensitive,
        )

    def _make_card_ready(self, part: Part, picture: Media) -> None:
        """A card's picture is worth waiting for, but never the post."""
        draft = self.claim.draft
        try:
            self.card_images[part.index] = _attached(picture, self._ready_id(picture))
        except PostdeskError as error:
            may_pass = error.retry_after_ms is not None or error.code is Code.X_UNAVAILABLE
            if may_pass and not draft.immediate and draft.tries + 1 < MAX_TRIES:
                raise
            self._drop_card_image(part, error)

    def _drop_card_image(self, part: Part, error: PostdeskError) -> None:
        self.card_images.pop(part.index, None)
        note = f"The link card of part {part.index + 1} goes without its picture. {error.message}"
        audit.record(
            self.claim.actor, "upload", self.claim.draft, note=note, error_code=error.code, step=True
        )

    def _uploaded(self, part: Part) -> tuple[str, ...]:
        card_image = self.card_images.get(part.index)
        return (card_image.media_id,) if card_image else self.media_ids[part.index]

    def _send_part(self, part: Part) -> None:
        guard = GuardedCall(self.claim.account, CREATE_POST)
        parent_waits, overtaken, uploaded_again = 0, 0, False
        follows_own = bool(part.index or self.claim.content.after_draft_id)
        while not part.tweet_id:
            try:
                self._attempt(guard, part)
            except ProviderError as error:
                if guard.worth_repeating:
                    continue
                if error.fault is Fault.MEDIA_REFUSED and self._uploaded(part) and not uploaded_again:
                    uploaded_again = True
                    uploads.discard(self.claim.account, self._uploaded(part))
                    self._make_media_ready(part)
                elif error.fault is Fault.MEDIA_REFUSED and part.index in self.card_images:
                    self._drop_card_image(part, error)
                elif error.fault is Fault.OVERTAKEN and overtaken < _TIMES_OVERTAKEN:
                    overtaken += 1
                elif error.fault is Fault.TARGET_NOT_VISIBLE and follows_own and parent_waits < _PARENT_WAITS:
                    self.claim.renew()
                    pause = settings.POSTDESK_RETRY_SECONDS / 4 * 2**parent_waits
                    time.sleep(min(pause, settings.POSTDESK_X_TIMEOUT))
                    parent_waits += 1
                elif error.fault is not Fault.DUPLICATE or not self._found_earlier_id(part):
                    raise

    def _attempt(self, guard: GuardedCall, part: Part) -> None:
        claim, post = self.claim, self._new_post(part)
        with guard.open() as provider:
            key, prepared = "", None
            send = partial(provider.create_post, post)
            if isinstance(provider, KeyedWriter):
                if not (prepared := keyed_sending.prepare(claim, provider, part, post)):
                    return
                send = partial(keyed_sending.send, claim, provider, prepared)
            elif isinstance(provider, IdempotentWriter):
                key = _idempotency_key(part)
                send = partial(provider.create_post_once, post, key)
            opened = attempts.open_attempt(claim, part, post.media_ids, key, prepared)
            if opened is None:
                return
            try:
                attempts.refuse_if_stale(opened)
                claim.attempted = True
                tweet_id = send()
            except PostdeskError as error:
                if fault_of(error) is not Fault.NO_ANSWER:
                    refusal = error
                    locks.retry_save(lambda: attempts.record_not_posted(opened, refusal), "X refused a post")
                raise
            parameters = audit.post_parameters(claim.content, part.index)
            saved = locks.retry_save(
                lambda: attempts.record_post(
                    claim.actor, opened.attempt, tweet_id, cost=opened.charge.usd, parameters=parameters
                ),
                f"X stored post {tweet_id} for {claim.draft}",
            )
            part.tweet_id = tweet_id
            claim.published = saved if saved.state == State.PUBLISHED else None
            if part is not claim.parts[-1]:  # an earlier attempt's id may have come first, and it leads
                part.refresh_from_db(fields=["tweet_id"])

    def _found_earlier_id(self, part: Part) -> bool:
        """“Duplicate” after “send again”: the first attempt did land. Without its id it is unknown again."""
        with self.claim.held():
            part.refresh_from_db(fields=["tweet_id"])
            given_up = part.attempts.filter(outcome=Attempt.Outcome.GIVEN_UP).last()
            if given_up and not part.tweet_id:
                part.attempts.filter(pk=given_up.pk).update(outcome=Attempt.Outcome.UNKNOWN)
        return bool(part.tweet_id)

    def _new_post(self, part: Part) -> NewPost:
        content, index = self.claim.content, part.index
        return NewPost(
            text=content.parts[index].text,
            media_ids=self.media_ids[index],
            poll=content.parts[index].poll,
            reply_to=self.claim.parts[index - 1].tweet_id if index else content.reply_to,
            quote_of="" if index else content.quote_of,
            reply_settings="" if index else content.reply_settings,
            made_with_ai=content.made_with_ai,
            paid_partnership=content.paid_partnership,
            content_warning=content.content_warning,
            visibility=content.visibility,
            language=content.language,
            sensitive=content.sensitive,
            media=tuple(map(_attached, content.parts[index].media, self.media_ids[index])),
            mentions=content.parts[index].mentions,
            card=content.parts[index].card,
            card_image=self.card_images.get(index),
            rich_text=rules(self.claim.account.net).rich_text(content.parts[index]),
        )


def _attached(media: Media, media_id: str) -> Attached:
    file = MediaFile.objects.get(pk=media.sha256)
    return Attached(
        media_id, MediaKind(file.kind), file.mime, file.size, file.width, file.height, media.alt_text
    )


def _idempotency_key(part: Part) -> str:
    """“Send again” repeats the key of the attempt that may have landed."""
    earlier = part.attempts.exclude(outcome=Attempt.Outcome.NOT_POSTED).exclude(key="")
    return earlier.values_list("key", flat=True).first() or str(uuid.uuid4())
