"""The sender's two extra steps on a network that stores a post under our own key. See `keyed`."""

from contextlib import suppress

from social.contract.errors import Code, PostdeskError
from social.contract.faults import Fault, ProviderError
from social.contract.records import NewPost, Prepared
from social.models import Attempt, Part
from social.provider.protocols import KeyedWriter
from social.workflow.core.pauses import refuse_if_paused
from social.workflow.delivery import attempts, keyed
from social.workflow.delivery.claims import Claim
from social.workflow.delivery.keyed import Fate


def prepare(claim: Claim, provider: KeyedWriter, part: Part, post: NewPost) -> Prepared | None:
    """None if an earlier request turns out to have posted the part.

    One that arrives after this check has the same base as the new one, so only one of them is stored.
    """
    earlier = list(keyed.given_up(part).order_by("-pk"))
    prepared = provider.prepare_post(post, keyed.prepared(earlier[0]) if earlier else None)
    checked = set()
    for attempt in earlier:
        if attempt.base in checked:
            continue
        checked.add(attempt.base)
        finding = keyed.find(provider, attempt, prepared.base)
        if finding.fate is Fate.STORED:
            attempts.record_post(claim.actor, attempt, finding.post_id, verb="adopt")
            part.refresh_from_db(fields=["tweet_id"])
            return None
        with claim.held():
            if finding.fate is Fate.NEVER:
                keyed.record_never(attempt)
            # Staff who have been told so, and have had it sent again, have decided that.
            is_new_doubt = finding.fate is Fate.UNKNOWABLE and not (attempt.inconclusive or attempt.tweet_id)
            if is_new_doubt:
                part.attempts.filter(pk=attempt.pk).update(outcome=Attempt.Outcome.UNKNOWN)
        if is_new_doubt:
            raise PostdeskError(Code.OUTCOME_UNKNOWN, "Something else has written to the account meanwhile.")
    return prepared


def send(claim: Claim, provider: KeyedWriter, prepared: Prepared) -> str:
    """A lost answer is asked for again at once, before anything else can write to the account."""
    try:
        return provider.send_prepared(prepared)
    except ProviderError as error:
        if error.fault is Fault.NO_ANSWER:
            with suppress(PostdeskError):  # a refusal now says nothing about the first request
                claim.renew()
                with claim.held() as draft:
                    refuse_if_paused(draft.account)
                return provider.send_prepared(prepared)
        raise
