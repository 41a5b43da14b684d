"""What is known of a part that may be live, and which posts it could be."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from social.contract.content import PartContent
from social.contract.records import Post
from social.contract.states import State
from social.kernel.matching import Sent
from social.kernel.networks import rules
from social.models import Account, Attempt, Draft, MediaUpload, Part
from social.workflow.delivery.timeline import CLOCK_SLACK
from social.workflow.drafts import storage


@dataclass(frozen=True)
class Finding:
    lookalikes: list[Post]
    matches: list[Post]
    rivals: set[str]  # the outcomes of other unsettled attempts that could own a match
    partial: bool
    proven: Post | None


def weigh(attempt: Attempt, sent: Sent, timeline: list[Post]) -> Finding:
    """Hold the account's lock."""
    judge = rules(attempt.account.net)
    lookalikes = unowned(attempt.account, judge.find_lookalikes(sent, timeline))
    matches = unowned(attempt.account, judge.find_matches(sent, timeline))
    rivals = _rivals(attempt, matches)
    partial = any(judge.lacks_fields(sent, post) for post in lookalikes)
    # An attempt that names a post is a restore's question about it, which only staff can answer.
    alone = len(matches) == 1 and not (rivals or partial or attempt.tweet_id)
    proven = matches[0] if alone and judge.is_proven(sent, matches[0]) else None
    return Finding(lookalikes, matches, rivals, partial, proven)


def unknown_attempt(draft: Draft) -> Attempt | None:
    unknown = draft.attempts.filter(outcome=Attempt.Outcome.UNKNOWN)
    return unknown.first() if draft.state == State.UNCONFIRMED else None


def unowned(account: Account, posts: list[Post]) -> list[Post]:
    ids = [post.id for post in posts]
    parts = Part.objects.filter(account.neighbours("draft__account__"), tweet_id__in=ids)
    owned = set(parts.values_list("tweet_id", flat=True))
    return [post for post in posts if post.id not in owned]


def sent_as(account: Account, part: PartContent, reply_to: str, quote_of: str, not_before: datetime) -> Sent:
    """With no record of a request, any upload of its files may have been used, also one that we lack."""
    ids: Iterable[str] = ()
    if files := [media.sha256 for media in part.media]:
        uploads = MediaUpload.objects.filter(account=account, file__in=files)
        ids = uploads.exclude(media_id="").values_list("media_id", flat=True)
        ids = [
            *ids,
            *filter(None, (account.net.media_id_of(each.sha256, each.alt_text) for each in part.media)),
        ]
    has_poll = part.poll is not None
    return Sent(part.text, reply_to, quote_of, len(files), has_poll, not_before, part.poll, frozenset(ids))


def sent_by(attempt: Attempt) -> Sent:
    """Covers every attempt at its part that may have landed."""
    draft = attempt.draft
    content, parts = storage.load(draft), list(draft.parts.all())
    index = next(part.index for part in parts if part.pk == attempt.part_id)
    tried = list(parts[index].attempts.exclude(outcome=Attempt.Outcome.NOT_POSTED)) or [attempt]
    sent = sent_as(
        draft.account,
        content.parts[index],
        reply_to=parts[index - 1].tweet_id if index else draft.reply_target(),
        quote_of="" if index else content.quote_of,
        not_before=tried[0].started_at - CLOCK_SLACK,
    )
    sent = replace(sent, content_warning=content.content_warning, visibility=content.visibility)
    if not all(each.media_ids for each in tried):
        return sent
    ids = frozenset(media_id for each in tried for media_id in each.media_ids)
    return replace(sent, media_ids=ids, no_other_media_ids=True)


def _rivals(attempt: Attempt, matches: list[Post]) -> set[str]:
    if not matches:
        return set()
    others = Attempt.objects.filter(
        draft__account_id=attempt.account_id,
        draft__state__in=(State.SENDING, State.UNCONFIRMED),
        outcome__in=Attempt.UNSETTLED,
    ).exclude(draft=attempt.draft_id)
    return {
        other.outcome for other in others if rules(attempt.account.net).find_matches(sent_by(other), matches)
    }
