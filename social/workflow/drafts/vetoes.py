"""Words that wait for a reviewer in whatever draft or call they come. Hold the account's lock to write."""

from social.contract.content import Content, PartContent
from social.contract.vetoes import VetoCause, strongest
from social.kernel.fingerprint import part_hash, repeat_hash, texts_hash, words_hash
from social.models import Account, Draft, Veto
from social.workflow.drafts.moves import amend
from social.workflow.media import copies


def cause_of(
    account: Account, content: Content, draft: Draft | None = None, *, review: bool = False
) -> VetoCause | None:
    """Why this content must wait, if it must. With `review`, its writer is asking for that now."""
    causes = [VetoCause.REVIEW_ASKED if review else "", *_on_words(account, content)]
    if draft:
        causes += [draft.veto, VetoCause.TURNED_DOWN if draft.turned_down else ""]
    return strongest(causes)


def _on_words(account: Account, content: Content) -> list[str]:
    """The vetoes of 0.1.0 keep no text, so its hash is compared too."""
    if not account.pk:
        return []
    forms = (content, *copies.other_forms(content))
    digests = {digest(form) for form in forms for digest in (words_hash, repeat_hash, texts_hash)}
    found = Veto.objects.filter(account=account.pk, repeat_hash__in=digests | of_each_post(content))
    return list(found.values_list("cause", flat=True))


def of_each_post(content: Content) -> set[str]:
    """The hash of each post's words alone, which survives a new picture or another place in a thread."""
    return {part_hash(PartContent(part.text)) for part in content.parts if part.text}


def turn_down(draft: Draft) -> None:
    """From now on this draft waits whatever it says, and this content waits in whatever draft."""
    amend(draft, turned_down=True)
    if not draft.has_series_words:  # that is a no to one date, not to the words
        _store(draft, {draft.words_hash}, VetoCause.TURNED_DOWN)


def keep_words(account_id: int, contents: list[Content], cause: VetoCause) -> None:
    """For a series: from now on each of these contents waits in whatever draft."""
    digests = {words_hash(content) for content in contents}
    _store(Draft(account_id=account_id), digests, cause)


def keep_for_review(draft: Draft, content: Content, cause: VetoCause) -> None:
    """From now on this draft waits whatever it says, and its words wait, together or post by post."""
    if draft.veto in ("", *cause.weaker):
        amend(draft, veto=cause)
    _store(draft, {draft.texts_hash} | of_each_post(content), VetoCause(draft.veto))


def release_posts(draft: Draft, content: Content) -> None:
    """On approval, so that a closing line which many threads share does not keep them all waiting."""
    Veto.objects.filter(account=draft.account_id, repeat_hash__in=of_each_post(content)).delete()


def _store(draft: Draft, digests: set[str], cause: VetoCause) -> None:
    rows = (Veto(account_id=draft.account_id, repeat_hash=digest, cause=cause) for digest in digests)
    Veto.objects.bulk_create(rows, ignore_conflicts=True)
    stored = Veto.objects.filter(account=draft.account_id, repeat_hash__in=digests)
    stored.filter(cause__in=cause.weaker).update(cause=cause)
