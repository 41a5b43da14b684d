"""Gathers the facts that policy needs, and asks it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from django.utils import timezone

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.errors import Code, PostdeskError
from social.contract.policy import Action, Effect, Verdict
from social.kernel import policy
from social.kernel.fingerprint import repeat_hash
from social.kernel.sensitivity import sensitive_reason
from social.models import Account, Part, PolicyRule, SeenPost, SensitiveTerm, Submission, Veto


@dataclass(frozen=True)
class Source:
    """The agent, if any, whose work is judged."""

    agent_id: int | None
    always_review: bool

    @classmethod
    def of(cls, actor: Actor, work: Submission | None = None) -> "Source":
        """Work stays its author's whoever submits it, so it cannot shed the author's rules."""
        author = work.author_agent if work and work.author_agent_id != actor.agent_id else None
        if author is None:
            return cls(actor.agent_id, actor.always_review)
        return cls(author.pk, author.always_review or actor.always_review)


def on_post(
    source: Source, account: Account, content: Content, when: datetime | None, *, turned_down: bool = False
) -> Verdict:
    turned_down = turned_down or is_vetoed(account, repeat_hash(content))
    named = policy.posts_named_by(content)
    own = own_posts(account, named)
    proposal = replace(
        _proposal(source, account, content, when),
        actions=policy.actions_of(content),
        foreign_posts=tuple(post_id for post_id in named if post_id not in own),
        turned_down=turned_down,
    )
    return policy.decide(proposal, _rules())


def on_change(
    source: Source,
    account: Account,
    action: Action,
    texts: Iterable[str],
    *,
    deletes_own_work: bool,
    turned_down: bool,
) -> Verdict:
    proposal = replace(
        _proposal(source, account, Content.of(*texts), None),
        actions=frozenset({action}),
        deletes_own_work=deletes_own_work,
        turned_down=turned_down,
    )
    return policy.decide(proposal, _rules())


def is_vetoed(account: Account, digest: str) -> bool:
    return bool(account.pk) and Veto.objects.filter(account=account.pk, repeat_hash=digest).exists()


def refuse_if_denied(verdict: Verdict) -> None:
    if verdict.effect is Effect.DENY:
        message = f"{verdict.reason}. Change it, or ask an administrator to change the rule."
        raise PostdeskError(Code.POLICY_ERROR, message)


def own_posts(account: Account, post_ids: list[str]) -> set[str]:
    """Those that we posted, or whose author X confirmed. The handle in a URL proves nothing."""
    if not post_ids or not account.pk:
        return set()
    posted = Part.objects.filter(tweet_id__in=post_ids, draft__account=account)
    seen = SeenPost.objects.filter(
        post_id__in=post_ids, sandbox=account.is_sandbox, author_id=account.x_user_id
    )
    return {*posted.values_list("tweet_id", flat=True), *seen.values_list("post_id", flat=True)}


def _proposal(source: Source, account: Account, content: Content, when: datetime | None) -> policy.Proposal:
    now = timezone.now()
    return policy.Proposal(
        actions=frozenset(),
        account_id=account.pk,
        agent_id=source.agent_id,
        hour=max(when or now, now).astimezone(account.zone).hour,
        texts=policy.texts_of(content),
        review_all=account.review_mode == Account.ReviewMode.ALL,
        agent_always_reviewed=source.always_review,
        sensitive=sensitive_reason(content, list(SensitiveTerm.objects.values_list("term", flat=True))),
    )


def _rules() -> list[policy.Rule]:
    return [
        policy.Rule(
            name=row.name,
            effect=Effect(row.effect),
            action=row.action,
            agent_id=row.agent_id,
            account_id=row.account_id,
            words=tuple(filter(None, map(str.strip, row.words.splitlines()))),
            domains=tuple(row.link_domains.replace(",", " ").split()),
            mentions=tuple(row.mentions.replace(",", " ").split()),
            from_hour=row.from_hour,
            until_hour=row.until_hour,
        )
        for row in PolicyRule.objects.filter(enabled=True)
    ]
