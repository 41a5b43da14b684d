"""Dry runs, and the counting behind the composer. No call to X and no database write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.endpoints import CREATE_POST
from social.contract.errors import PostdeskError
from social.contract.policy import Effect, Verdict
from social.kernel import splitting
from social.kernel.fingerprint import repeat_hash
from social.kernel.length import weighted_length
from social.kernel.pricing import estimate
from social.models import Account
from social.workflow import spend, verdicts
from social.workflow.actors import check_hourly_limit
from social.workflow.delivery import claims
from social.workflow.drafts import admission, repeats, writing
from social.workflow.drafts.warnings import Context
from social.workflow.gateway import access, rate_windows


@dataclass(frozen=True)
class Preview:
    content: Content
    lengths: list[int]
    verdict: Verdict
    cost: Decimal
    warnings: list[str]
    would_go_out: bool  # at once, if posted now
    can_reach_x: bool


def preview(
    actor: Actor,
    account: Account,
    content: Content,
    *,
    when: datetime | None = None,
    unknown_media_ids: Sequence[str] = (),
) -> Preview:
    """Invalid content is an error. Whatever else would stop the real call is a warning."""
    actor.require(Right.READ_PRIVATE, account.pk)
    content = writing.checked(account, content)
    prices = spend.prices()
    verdict = verdicts.on_post(verdicts.Source.of(actor), account, content, when)
    unreachable = access.obstacle_here(account, CREATE_POST)
    obstacles = [
        f"Media {media_id} was not uploaded through Postdesk, so it cannot be reviewed or posted."
        for media_id in unknown_media_ids
    ]
    if verdict.effect is not Effect.ALLOW:
        outcome = "It would be refused" if verdict.effect is Effect.DENY else "It would wait for review"
        obstacles.append(f"{outcome}. {verdict.reason}.")
    checks: list[Callable[[], object]] = [lambda: claims.clear(account, actor.agent_id, content)]
    if account.pk:
        checks += [
            lambda: admission.check_postable(account, content),
            lambda: repeats.check(account.pk, repeat_hash(content)),
            lambda: check_hourly_limit(actor, lock=False),
            lambda: rate_windows.check(account, CREATE_POST.route),
        ]
    for check in checks:
        try:
            check()
        except PostdeskError as error:
            obstacles.append(error.message)
    notes = [*obstacles, *([unreachable.message] if unreachable else [])]
    return Preview(
        content=content,
        lengths=[weighted_length(part.text) for part in content.parts],
        verdict=verdict,
        cost=estimate(content.parts, prices),
        warnings=list(dict.fromkeys([*notes, *Context.of([content], prices).warnings(account, content)])),
        # With no account yet, the question is what a new one would do.
        would_go_out=not obstacles and not (unreachable and account.pk),
        can_reach_x=unreachable is None,
    )


def split(account: Account, text: str, *, numbered: bool = False) -> list[str]:
    return splitting.split_thread(text, account.max_length, numbered)
