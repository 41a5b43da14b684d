"""Decides what goes out, what waits for a reviewer and what is refused."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from social.contract.content import Content
from social.contract.networks import DEFAULT, Network
from social.contract.policy import Action, Effect, Verdict
from social.contract.vetoes import VetoCause
from social.kernel.links import link_host
from social.kernel.memo import remembered
from social.kernel.networks import rules as rules_of
from social.kernel.sensitivity import first_term, other_texts

ANY = "*"

_CHANGES = ("changes requested", "A reviewer has asked for changes to this before")
_VETOES = {
    VetoCause.CHANGES_BY_AGENT: _CHANGES,
    VetoCause.CHANGES_BY_STAFF: _CHANGES,
    VetoCause.REVIEW_ASKED: ("review requested", "A writer asked that staff review this"),
    VetoCause.TURNED_DOWN: ("turned down before", "A reviewer has rejected or cancelled this before"),
}


@dataclass(frozen=True)
class Rule:
    name: str
    effect: Effect
    action: str = ""
    agent_id: int | None = None
    account_id: int | None = None
    words: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    from_hour: int | None = None
    until_hour: int | None = None

    @property
    def timed(self) -> bool:
        return self.from_hour is not None or self.until_hour is not None


@dataclass(frozen=True)
class Proposal:
    """The facts about one post, thread or other change."""

    actions: frozenset[Action]
    account_id: int | None
    agent_id: int | None
    hour: int  # at which it would go out, in the account's zone
    texts: tuple[str, ...] = ()
    review_all: bool = False
    agent_always_reviewed: bool = False
    turned_down: bool = False
    veto: VetoCause | None = None  # on a post's draft or its words
    writer_gone: str = ""  # how someone who wrote or changed it has lost the right to, if so
    sensitive: str | None = None  # why, if it is
    # Posts replied to, quoted or linked that are not known to be the account's own.
    foreign_posts: tuple[str, ...] = ()
    foreign_conversation: bool = False  # it replies under a root that is not known to be the account's
    deletes_own_work: bool = False
    with_its_draft: bool = False  # a repost that a draft asks for
    net: Network = DEFAULT


def actions_of(content: Content) -> frozenset[Action]:
    """Replies and quotes are posts too, so a rule on posts covers them."""
    targeted = {Action.REPLY: content.reply_to or content.after_draft_id, Action.QUOTE: content.quote_of}
    return frozenset({Action.POST, *(action for action, target in targeted.items() if target)})


def texts_of(content: Content) -> tuple[str, ...]:
    """Every word that would show on X."""
    texts = []
    for part in content.parts:
        texts += [part.text, *(part.poll.options if part.poll else ()), *(m.alt_text for m in part.media)]
    return (*texts, *other_texts(content))


@remembered
def posts_named_by(content: Content, net: Network = DEFAULT) -> list[str]:
    linked = (post_id for part in content.parts for post_id in rules_of(net).linked_post_ids(part.text))
    return list(dict.fromkeys(filter(None, (content.reply_to, content.quote_of, *linked))))


def decide(proposal: Proposal, rules: Iterable[Rule]) -> Verdict:
    """The first matching rule decides, but one that allows never lifts a firm reason to wait."""
    rule = _deciding_rule(proposal, rules)
    if rule and rule.effect is Effect.DENY:
        return Verdict(Effect.DENY, rule.name, "A rule forbids this")
    if rule and rule.effect is Effect.REVIEW:
        return Verdict(Effect.REVIEW, rule.name, "A rule asks for review")
    if firm := _firm_wait(proposal):
        return firm
    if rule:
        return Verdict(Effect.ALLOW, rule.name, "A rule allows this")
    return _standard(proposal)


def _deciding_rule(proposal: Proposal, rules: Iterable[Rule]) -> Rule | None:
    """A reviewer answers for what is said, so a review rule opens no hours that a later rule denies."""
    matching = (rule for rule in rules if _matches(rule, proposal))
    first = next(matching, None)
    if first and first.effect is Effect.REVIEW:
        for later in matching:
            if later.effect is Effect.ALLOW:
                break
            if later.effect is Effect.DENY and later.timed:
                return later
    return first


def _firm_wait(proposal: Proposal) -> Verdict | None:
    veto = VetoCause.TURNED_DOWN if proposal.turned_down else proposal.veto
    reasons = (
        (proposal.sensitive, "sensitive content", (proposal.sensitive or "").rstrip(".")),
        (veto, *(_VETOES[veto] if veto else ("", ""))),
        (proposal.writer_gone, "access withdrawn", proposal.writer_gone),
        (Action.RAW in proposal.actions, "raw requests", "Raw requests always wait for staff"),
        (proposal.agent_always_reviewed, "always review", "Everything from this agent is reviewed"),
        (proposal.review_all, "review mode all", "Everything on this account is reviewed"),
    )
    return next((Verdict(Effect.REVIEW, rule, why) for applies, rule, why in reasons if applies), None)


def _standard(proposal: Proposal) -> Verdict:
    def verdict(effect: Effect, why: str) -> Verdict:
        return Verdict(effect, "review mode standard", why)

    if Action.POST in proposal.actions:
        if proposal.foreign_posts:
            post = proposal.foreign_posts[0]
            why = f"It replies to, quotes or links to post {post}, which is not known to be this account's"
            return verdict(Effect.REVIEW, why)
        if proposal.foreign_conversation:
            return verdict(
                Effect.REVIEW, "It replies in a conversation that is not known to be this account's"
            )
        return verdict(Effect.ALLOW, "Original posts and replies to the account's own need no review")
    if proposal.with_its_draft:
        return verdict(Effect.ALLOW, "A draft's approval covers its repost")
    if Action.BOOKMARK in proposal.actions:
        return verdict(Effect.ALLOW, "Bookmarks need no review")
    if Action.DELETE in proposal.actions:
        if proposal.deletes_own_work:
            return verdict(Effect.ALLOW, "An agent may delete a post that it made")
        return verdict(Effect.REVIEW, "Deleting waits for a reviewer, unless an agent deletes its own post")
    return verdict(Effect.REVIEW, "Changes other than posts and bookmarks wait for a reviewer")


def _matches(rule: Rule, proposal: Proposal) -> bool:
    return (
        (not rule.action or rule.action in proposal.actions)
        and rule.agent_id in (None, proposal.agent_id)
        and rule.account_id in (None, proposal.account_id)
        and _within_hours(rule, proposal.hour)
        and (not rule.words or first_term(proposal.texts, rule.words) is not None)
        and (not rule.domains or _links_to(rule.domains, proposal.texts, proposal.net))
        and (not rule.mentions or _mentions(rule.mentions, proposal.texts, proposal.net))
    )


def _within_hours(rule: Rule, hour: int) -> bool:
    start = rule.from_hour or 0
    end = 24 if rule.until_hour is None else rule.until_hour
    return start <= hour < end if start < end else hour >= start or hour < end


def _links_to(domains: Sequence[str], texts: Iterable[str], net: Network) -> bool:
    hosts = {link_host(url) for text in texts for url in rules_of(net).addresses(text)}
    if ANY in domains:
        return bool(hosts)
    wanted = [link_host(domain.removeprefix("*.")).removeprefix("www.") for domain in domains]
    return any(host == domain or host.endswith(f".{domain}") for host in hosts for domain in wanted)


def _mentions(handles: Sequence[str], texts: Iterable[str], net: Network) -> bool:
    mentioned = {handle for text in texts for handle in rules_of(net).mentions(text)}
    found = {name for handle in mentioned for name in rules_of(net).names_of(handle)}
    return bool(found if ANY in handles else found & {handle.lstrip("@").lower() for handle in handles})
