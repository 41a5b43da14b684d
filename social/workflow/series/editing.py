"""Creating, changing and ending a series."""

import hashlib
from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, dataclass
from typing import Any

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.vetoes import VetoCause
from social.kernel.fingerprint import approval_hash
from social.kernel.memo import remembering
from social.kernel.recurrence import parse_rule, parse_start, parse_until
from social.models import Account, Series
from social.workflow.core import audit
from social.workflow.core.authorship import authored_by, is_author, with_editor
from social.workflow.core.locks import locked_account
from social.workflow.drafts import preflight, resolving
from social.workflow.drafts.occurrences import recurrence_of
from social.workflow.series import approving, judging, moves

MAX_TEXTS = 100
MAX_SERIES = 200  # of one account, not counting those that are over
_PLANNED = ("posts", "rule", "start_day", "time_of_day", "time_zone", "until", "content_hash")


@dataclass(frozen=True)
class Plan:
    """What a caller gave. None leaves a thing as it is, and an empty `until` removes the end."""

    texts: Sequence[str] | None = None
    rule: str | None = None
    start: str | None = None
    until: str | None = None


@remembering()
def create(
    actor: Actor, account: Account, plan: Plan, *, submit: bool = False, review: bool = False
) -> Series:
    """If submitting is refused, no series is left behind. With `review` it waits for staff."""
    with audit.recording_refusals(actor, "create_series", account):
        actor.require(Right.WRITE, account.pk)
        if plan.texts is None or plan.rule is None or plan.start is None:
            raise invalid("A series needs its texts, a rule and a start.")
        series = _planned(actor, Series(account=account, **authored_by(actor)), plan, submit=submit)
        with locked_account(account.pk) as series.account:
            _require_room(series)
            series.save()
            audit.record(actor, "create_series", series, note=_summary(series), step=submit)
            if review:
                approving.keep_for_review(series, VetoCause.REVIEW_ASKED)
            if submit:
                approving.route(actor, series)
    return approving.topped_up(series)


@remembering()
def update(
    actor: Actor, series_id: int, plan: Plan, *, submit: bool = False, review: bool = False, seen: str = ""
) -> Series:
    """A change withdraws the approval and cancels the unsent occurrences. No change does neither."""
    before = moves.visible(actor, series_id)
    with audit.recording_refusals(actor, "update_series", before):
        moves.require_own(actor, before)
        _require_not_ended(before)
        wanted = _planned(actor, copy(before), plan, submit=submit)
        with moves.locked(before) as series:
            _require_not_ended(series)
            # A form that is sent twice has seen an older version, and asks for the present one.
            if wanted.content_hash != series.content_hash or plan == Plan():
                moves.require_unchanged(series, seen)
                moves.require_unchanged(series, before.content_hash)
            if wanted.content_hash != series.content_hash:
                _change(actor, series, wanted, step=submit)
            elif series.state == Series.State.REJECTED and submit:
                _require_room(series)
            elif not submit or series.state != Series.State.DRAFT:
                audit.record(actor, "update_series", series, note="Its texts and dates are as they were.")
            if review:
                approving.keep_for_review(series, VetoCause.REVIEW_ASKED)
            if submit and series.state in (Series.State.DRAFT, Series.State.REJECTED):
                approving.route(actor, series)
    return approving.topped_up(series)


def end(actor: Actor, series_id: int) -> Series:
    """What was posted stays. Ending it again changes nothing."""
    seen = moves.visible(actor, series_id)
    with audit.recording_refusals(actor, "end_series", seen):
        moves.require_own(actor, seen)
        with moves.locked(seen) as series:
            if series.state != Series.State.ENDED:
                moves.stop(actor, series, Series.State.ENDED, f"Ended by {actor.name}.")
                if actor.may(Right.REVIEW) and not is_author(actor, series):
                    approving.keep_for_review(series, VetoCause.TURNED_DOWN)
            audit.record(actor, "end_series", series, note=series.reason)
            return series


def tried(actor: Actor, account: Account, plan: Plan, series: Series | None = None) -> Series:
    """Unsaved, to show what the plan would come to. It asks no network, and needs no text."""
    actor.require(Right.WRITE, account.pk)
    trial = copy(series) if series else Series(account=account, **authored_by(actor))
    trial.state, trial.made_until = Series.State.DRAFT, None
    _set_dates(trial, plan)
    contents = _checked(account, plan.texts) if plan.texts else [Content.of("")]
    trial.posts = [asdict(content.parts[0]) for content in contents]
    trial.turn = moves.next_turn(trial) if series else 0
    return trial


def _planned(actor: Actor, series: Series, plan: Plan, *, submit: bool) -> Series:
    """Sets the plan on the instance. It is slow, and may ask the network: hold no lock."""
    account = series.account
    _set_dates(series, plan)
    if plan.texts is not None:
        # An unchanged text keeps what was found for it, so that saving it again withdraws no approval.
        settled = series.contents() if series.state != Series.State.DRAFT else []
        known = {content.parts[0].text: content for content in settled}
        contents = [
            known.get(content.parts[0].text) or resolving.resolved(actor, account, content)
            for content in _checked(account, plan.texts)
        ]
        series.posts = [asdict(content.parts[0]) for content in contents]
    series.content_hash = _hash(series)
    if submit:
        judging.refuse_obstacles(actor, series)
    return series


def _set_dates(series: Series, plan: Plan) -> None:
    if plan.rule is not None:
        series.rule = str(parse_rule(plan.rule))
    if plan.start is not None:
        start = parse_start(plan.start, series.account.zone)
        series.start_day, series.time_of_day = start.date(), start.time()
        series.time_zone = series.account.time_zone
    if plan.until is not None:
        series.until = parse_until(plan.until, series.zone)
    judging.require_dates(series)


def _checked(account: Account, texts: Sequence[str]) -> list[Content]:
    if not 1 <= len(texts) <= MAX_TEXTS:
        raise invalid(f"A series takes 1 to {MAX_TEXTS} texts, not {len(texts):,}.")
    contents = []
    for index, text in enumerate(texts):
        try:
            contents.append(preflight.checked(account, Content.of(text)))
        except PostdeskError as error:
            raise judging.about_text(error, index, len(texts)) from None
    return contents


def _hash(series: Series) -> str:
    texts = [approval_hash(series.account_id, content) for content in series.contents()]
    until = series.until and series.until.timestamp()
    dates: list[Any] = [series.rule, series.start_day, series.time_of_day, series.time_zone, until]
    return hashlib.sha256("\n".join(map(str, texts + dates)).encode()).hexdigest()


def _change(actor: Actor, series: Series, wanted: Series, *, step: bool) -> None:
    withdrawn = " The approval is withdrawn." if series.approved_hash else ""
    moves.amend(series, editors=with_editor(series, actor), **{n: getattr(wanted, n) for n in _PLANNED})
    _require_room(series)
    moves.stop(actor, series, Series.State.DRAFT, f"Changed by {actor.name}.{withdrawn}")
    if series.veto:
        approving.keep_for_review(series, VetoCause(series.veto))
    audit.record(actor, "update_series", series, note=f"{_summary(series)}{withdrawn}", step=step)


def _require_not_ended(series: Series) -> None:
    if series.state == Series.State.ENDED:
        raise invalid(f"{series} has ended, so it cannot be changed. Create a new series.")


def _require_room(series: Series) -> None:
    """A call that is made twice must not leave two series."""
    others = series.account.series.filter(state__in=moves.LIVE).exclude(pk=series.pk or 0)
    if twin := others.filter(content_hash=series.content_hash).first():
        message = f"{twin} has the same texts and dates, and is {twin.state}. Change or submit that one."
        raise PostdeskError(Code.DUPLICATE_TWEET, message)
    if others.count() >= MAX_SERIES:
        raise invalid(f"{series.account} has {MAX_SERIES} series, which is the limit. End one first.")


def _summary(series: Series) -> str:
    count = len(series.posts)
    return f"{recurrence_of(series).in_words()}, with {count} text{'s' * (count > 1)}."
