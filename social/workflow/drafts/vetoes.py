"""Words that wait for a reviewer in whatever draft or call they come. Hold the account's lock to write."""

from social.contract.content import Content, PartContent
from social.contract.vetoes import VetoCause, strongest
from social.kernel.fingerprint import part_hash, repeat_hash, text_hash, texts_hash, words_hash
from social.models import Account, Draft, Veto
from social.workflow.drafts import parents
from social.workflow.drafts.moves import amend
from social.workflow.media import copies


def cause_of(
    account: Account, content: Content, draft: Draft | None = None, *, review: bool = False
) -> VetoCause | None:
    """Why this content must wait, if it must. With `review`, its writer is asking for that now."""
    causes = [VetoCause.REVIEW_ASKED if review else "", *_on_words(account, content, draft)]
    if draft:
        causes += [draft.veto, VetoCause.TURNED_DOWN if draft.turned_down else ""]
    return strongest(causes)


def _on_words(account: Account, content: Content, draft: Draft | None) -> list[str]:
    """The vetoes of 0.1.0 keep no text, so its hash is compared too."""
    if not account.pk:
        return []
    forms = (content, *copies.other_forms(content), *parents.other_forms(account, content))
    digests = {digest(form) for form in forms for digest in (words_hash, repeat_hash, texts_hash)}
    words = words_hash(content)
    digests |= of_each_post(content) | {_on_one_date(words)}
    rows = Veto.objects.filter(account=account.pk, repeat_hash__in=digests)
    found = dict(rows.values_list("repeat_hash", "cause"))
    series_id = draft.series_id if draft and _on_one_date(words) in found else None
    if series_id and Draft.objects.filter(series=series_id, turned_down=True, words_hash=words).exists():
        del found[_on_one_date(words)]
    return list(found.values())


def _on_one_date(words: str) -> str:
    """A no to one occurrence spares the rest of its series, and nothing else."""
    return text_hash(f"occurrence {words}").removeprefix("sha256:")


def of_each_post(content: Content) -> set[str]:
    """The hash of each post's words alone, which survives a new picture or another place in a thread."""
    return {part_hash(PartContent(part.text)) for part in content.parts if part.text}


def turn_down(draft: Draft) -> None:
    """From now on this draft waits whatever it says, and this content waits in whatever draft."""
    amend(draft, turned_down=True)
    digest = _on_one_date(draft.words_hash) if draft.has_series_words else draft.words_hash
    _store(draft, {digest}, VetoCause.TURNED_DOWN)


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
