"""Gathers the facts that policy needs, and asks it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from django.utils import timezone

from social.contract.actors import Actor, ActorKind, ids_among
from social.contract.content import Content
from social.contract.errors import Code, PostdeskError
from social.contract.policy import Action, Effect, Verdict
from social.contract.terms import rule_words
from social.kernel import policy
from social.kernel.sensitivity import sensitive_reason
from social.models import Account, Agent, Draft, PolicyRule, SensitiveTerm, Submission
from social.workflow.core.authorship import writer_gone
from social.workflow.core.glance import read_once
from social.workflow.drafts import parents, siblings, vetoes
from social.workflow.reads import seen_posts


@dataclass(frozen=True)
class Source:
    """The agent, if any, whose work is judged."""

    agent_id: int | None
    always_review: bool


def sources_of(actor: Actor, work: Submission | None = None) -> list[Source]:
    """The rules of every agent that wrote, changed or now handles it apply: it cannot shed any."""
    author = work.author_agent if work and work.author_agent_id != actor.agent_id else None
    own = Source(actor.agent_id, actor.always_review)
    sources = [Source(author.pk, author.always_review) if author else own, *([own] if actor.is_agent else [])]
    others = set(ids_among(work.editors if work else (), ActorKind.AGENT)) - {s.agent_id for s in sources}
    if others:
        sources += [Source(row.pk, row.always_review) for row in Agent.objects.filter(pk__in=others)]
    return list(dict.fromkeys(sources))


@dataclass(frozen=True)
class Facts:
    """All that a verdict depends on, beside the content. The same facts give the same verdict."""

    proposals: tuple[policy.Proposal, ...]  # one for each source
    rules: tuple[policy.Rule, ...]
    terms: tuple[str, ...]
    group_waits: bool = False  # another draft of its group is pending

    @classmethod
    def of(
        cls, sources: Iterable[Source], account: Account, when: datetime | None, **particulars: Any
    ) -> "Facts":
        """`particulars` are further fields of the proposals."""
        now, rules = timezone.now(), _rules()
        timed = any(rule.timed for rule in rules)
        proposals = tuple(
            policy.Proposal(
                account_id=account.pk,
                agent_id=source.agent_id,
                hour=max(when or now, now).astimezone(account.zone).hour if timed else 0,
                review_all=account.review_mode == Account.ReviewMode.ALL,
                net=account.net,
                agent_always_reviewed=source.always_review,
                **particulars,
            )
            for source in sources
        )
        return cls(proposals, rules, _terms())

    def decide(self, content: Content) -> Verdict:
        """The strictest of the sources' verdicts. It reads every word, which is slow for a long thread."""
        texts, sensitive = policy.texts_of(content), sensitive_reason(content, self.terms)
        proposals = (replace(each, texts=texts, sensitive=sensitive) for each in self.proposals)
        found = (policy.decide(proposal, self.rules) for proposal in proposals)
        verdict = max(found, key=lambda verdict: list(Effect).index(verdict.effect))
        return siblings.WAITS if self.group_waits and verdict.effect is Effect.ALLOW else verdict

    def denied_by(self, name: str, content: Content) -> bool:
        """Whether that deny rule matches, and no allow rule before it makes an exception."""
        rules = tuple(rule for rule in self.rules if rule.name == name or rule.effect is Effect.ALLOW)
        return replace(self, rules=rules).decide(content).effect is Effect.DENY


def facts_of_post(
    actor: Actor,
    account: Account,
    content: Content,
    named: list[str],
    draft: Draft | None,
    when: datetime | None,
    *,
    review: bool = False,
) -> Facts:
    """`named` are the posts that the content replies to, quotes or links to."""
    own = seen_posts.own_among(account, named)
    parent, sources = parents.first_reply_target(account, content), sources_of(actor, draft)
    # A follow-up is in the conversation of the top of its chain.
    follows_reply = bool(parent and content.after_draft_id)
    to_stranger = follows_reply and not seen_posts.own_among(account, [parent])
    in_conversation = parent in own or follows_reply
    facts = Facts.of(
        sources,
        account,
        when,
        actions=policy.actions_of(content),
        foreign_posts=tuple(post_id for post_id in named if post_id not in own),
        foreign_conversation=to_stranger
        or (in_conversation and not seen_posts.in_own_conversation(account, parent)),
        writer_gone=writer_gone(actor, draft) if draft else "",
        veto=vetoes.cause_of(account, content, draft, review=review),
    )
    facts = replace(facts, group_waits=bool(draft and siblings.one_waits(draft)))
    if not content.repost_after_minutes:
        return facts
    # Judged apart, so that a rule which allows reposts lets no post through.
    then = max(when or timezone.now(), timezone.now()) + timedelta(minutes=content.repost_after_minutes)
    repost = Facts.of(sources, account, then, actions=frozenset({Action.REPOST}), with_its_draft=True)
    return replace(facts, proposals=facts.proposals + repost.proposals)


def on_draft(actor: Actor, draft: Draft, content: Content, when: datetime | None) -> Verdict:
    """The verdict alone, for a draft that has passed the preflight and whose time or rules have changed."""
    named = policy.posts_named_by(content, draft.account.net)
    return facts_of_post(actor, draft.account, content, named, draft, when).decide(content)


def refuse_if_denied(verdict: Verdict) -> None:
    if verdict.effect is Effect.DENY:
        message = f"{verdict.reason}. Change it, or ask an administrator to change the rule."
        raise PostdeskError(Code.POLICY_ERROR, message)


@read_once
def _terms() -> tuple[str, ...]:
    return _split("\n".join(SensitiveTerm.objects.values_list("term", flat=True)))


@lru_cache(maxsize=1000)
def _split(stored: str, effect: str = Effect.REVIEW) -> tuple[str, ...]:
    """Once for each change. The rows are read for every call, so no change to them can be missed."""
    return tuple(rule_words(stored, effect))


@read_once
def _rules() -> tuple[policy.Rule, ...]:
    return tuple(
        policy.Rule(
            name=row.name,
            effect=Effect(row.effect),
            action=row.action,
            agent_id=row.agent_id,
            account_id=row.account_id,
            words=_split(row.words, row.effect),
            domains=tuple(row.link_domains.replace(",", " ").split()),
            mentions=tuple(row.mentions.replace(",", " ").split()),
            from_hour=row.from_hour,
            until_hour=row.until_hour,
        )
        for row in PolicyRule.objects.filter(enabled=True)
    )
