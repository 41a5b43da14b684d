"""The one read that decides whether a follow-up with `min_likes` goes out."""

from social.contract.endpoints import POSTS_LOOKUP
from social.contract.errors import Code, PostdeskError
from social.contract.follow_ups import likes_in_words
from social.contract.states import State
from social.models import Part
from social.workflow.core import audit
from social.workflow.delivery.claims import Claim
from social.workflow.drafts.moves import NOT_APPROVED, amend, move
from social.workflow.gateway import calls


def are_enough(claim: Claim) -> bool:
    """If not, the draft is cancelled. A read that fails decides nothing, and raises as a send would."""
    wanted = claim.content.min_likes
    if not wanted or claim.draft.begun or (claim.draft.likes_seen or 0) >= wanted:
        return True
    likes = _read(claim)
    finding = f"Draft {claim.content.after_draft_id} had {likes_in_words(likes)}"
    with claim.held() as draft:
        amend(draft, likes_seen=likes)  # so that a retry of the post pays for no second read
        if likes >= wanted:
            audit.record(claim.actor, "count_likes", draft, note=f"{finding}, which is enough.", step=True)
            return True
        reason = f"{finding}, and this follow-up needed {wanted:,}, so it was not sent."
        move(draft, State.SCHEDULED)  # the claim ends first
        move(draft, State.CANCELLED, reason, **NOT_APPROVED)
        audit.record(claim.actor, "cancel", draft, note=reason)
    return False


def _read(claim: Claim) -> int:
    """Of the parent's first post, which is where readers like a thread."""
    parent_id = claim.content.after_draft_id or 0
    post_id = Part.objects.values_list("tweet_id", flat=True).get(draft=parent_id, index=0)
    claim.renew()
    try:
        page = calls.call(
            claim.actor,
            claim.account,
            POSTS_LOOKUP,  # the lookup of one post brings its author, whom X charges for too
            lambda provider: provider.posts([post_id]),
            count=lambda page: len(page.items),
            tries=1,
            agent_id=claim.draft.payer_id,
            note=f"The likes of draft {parent_id}, for {str(claim.draft).lower()}",
            step=True,
        )
        if not page.items:
            message = f"{claim.account.net.label} does not show post {post_id}. Check that it is still there."
            raise PostdeskError(Code.NOT_FOUND, message)
        if "like_count" not in page.items[0].metrics:
            message = f"{claim.account.net.label} gave no count. Resume it to read once more."
            raise PostdeskError(Code.API_ERROR, message)
    except PostdeskError as error:
        error.message = f"The likes of draft {parent_id} could not be read. {error.message}"
        raise
    return page.items[0].metrics["like_count"]
