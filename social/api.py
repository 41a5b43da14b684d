"""Postdesk for a Django project's own code and scheduled tasks. docs/python.md is the manual.

These are the verbs that the admin and the MCP tools use, so review, limits and the audit log apply.
A refusal is a `PostdeskError` whose message names the fix.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction

from social.contract.actors import Actor, Profile
from social.contract.content import Content, Media, PartContent, Poll
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.contract.follow_ups import check_terms, with_terms
from social.contract.ids import quoted
from social.contract.states import State
from social.models import Comment, Draft
from social.workflow.accounts import agents, lookup
from social.workflow.capabilities import briefing
from social.workflow.core import actors
from social.workflow.delivery import immediate
from social.workflow.drafts import (
    comments,
    describing,
    forecasts,
    groups,
    moves,
    scheduling,
    sharing,
    siblings,
    storage,
    writing,
)
from social.workflow.drafts import review as reviewing
from social.workflow.drafts.forecasts import DryRun
from social.workflow.drafts.review import review_token
from social.workflow.install.installation import prepare
from social.workflow.media import intake, library

__all__ = [
    "Actor",
    "Code",
    "Content",
    "DryRun",
    "Media",
    "PartContent",
    "Poll",
    "PostdeskError",
    "State",
    "add_comment",
    "agent",
    "approve",
    "cancel",
    "create_draft",
    "create_group",
    "dry_run",
    "edit",
    "get_brief",
    "get_draft",
    "get_group",
    "list_drafts",
    "post_now",
    "prepare",
    "reject",
    "request_changes",
    "review_token",
    "schedule",
    "set_terms",
    "staff",
    "submit",
    "upload",
]

# One text, the texts of a thread, or content with media, polls and options.
Post = str | Sequence[str] | Content
# A time (in the account's zone if it names none), its ISO 8601 text, "now" or "next_slot".
When = datetime | str


def staff(user: User | str) -> Actor:
    """A member of staff, with the rights of their groups."""
    found = User.objects.filter(username=user).first() if isinstance(user, str) else user
    if found is None or not (found.is_active and found.is_staff):
        raise forbidden(f"{quoted(str(user))} is not an active member of staff. See Users in the admin.")
    return actors.staff_actor(found)


def agent(name: str, profile: str = Profile.WRITE) -> Actor:
    """An agent, as `run_mcp --agent NAME --profile PROFILE` would be."""
    asked = agents.parse_profile(profile)
    return actors.agent_actor(agents.admit(name, by="python"), asked)


def upload(
    actor: Actor, file: "str | Path | IO[bytes] | File[bytes]", *, alt_text: str = "", account: str = ""
) -> Media:
    """Puts a file in the library, at no cost. It goes to X with the first post that uses it."""
    if isinstance(file, str | Path):
        source = intake.from_path(str(file))
    else:
        source = intake.from_chunks(Path(str(getattr(file, "name", ""))).name, File(file).chunks())
    stored = library.add(actor, lookup.find_or_unidentified(actor, account), source)
    return library.media_of(stored.sha256, alt_text)


def dry_run(actor: Actor, post: Post, *, account: str = "", review: bool = False) -> DryRun:
    """What `post_now` would do, or submitting with `review`. No call to X and no write."""
    return forecasts.dry_run(actor, lookup.for_dry_run(actor, account), _content(post), review=review)


def create_draft(
    actor: Actor,
    post: Post,
    *,
    account: str = "",
    when: When | None = None,
    submit: bool = False,
    idempotency_key: str = "",
    review: bool = False,
    note: str = "",
    after_draft_id: int | None = None,
    delay_minutes: int | None = None,
    min_likes: int | None = None,
    repost_after_minutes: int | None = None,
) -> Draft:
    """With `review` it waits for staff whenever it is submitted. The `note` becomes a comment.

    With `after_draft_id` it is a follow-up, on that draft's account.
    """
    content = with_terms(
        _content(post),
        after_draft_id=after_draft_id,
        delay_minutes=delay_minutes,
        min_likes=min_likes,
        repost_after_minutes=repost_after_minutes,
    )
    check_terms(content)
    parent = None if account or not content.after_draft_id else get_draft(actor, content.after_draft_id)
    chosen = parent.account if parent else lookup.resolve(actor, account)
    at = None if when is None else _when(when)
    return writing.create(
        actor,
        chosen,
        content,
        when=at,
        submit=submit,
        idempotency_key=idempotency_key,
        review=review,
        note=note,
    )


def create_group(
    actor: Actor,
    post: Post,
    *,
    accounts: Sequence[str],
    variants: Mapping[str, Post] | None = None,
    when: When | None = None,
    submit: bool = False,
    idempotency_key: str = "",
    review: bool = False,
    note: str = "",
    repost_after_minutes: int | None = None,
) -> list[Draft]:
    """A draft for each account, all or none. They are submitted, reviewed and moved as one.

    A variant that is a `Content` replaces the post. Texts replace only its texts.
    """
    if isinstance(accounts, str) or not all(accounts):
        raise invalid("Give the accounts as a list of handles.")
    groups.check_count(len(accounts))
    chosen, shared = [lookup.resolve(actor, handle) for handle in accounts], _content(post)
    own = {lookup.resolve(actor, handle): variant for handle, variant in (variants or {}).items()}
    if stray := [account for account in own if account not in chosen]:
        raise invalid(f"There is a variant for {stray[0]}. Add it to `accounts`, or remove the variant.")
    members = []
    for account in chosen:
        with siblings.naming(account, among=len(chosen)):
            if isinstance(variant := own.get(account), Content):
                content = _content(variant)
            else:
                worded = shared if variant is None else _reworded(shared, _content(variant))
                content, left_out = sharing.fitted(account, chosen, worded)
                if left_out:  # there is no result to say so in
                    raise invalid(f"{account.net.label} takes no language. Give it in the others' variants.")
        members.append(groups.Member(account, with_terms(content, repost_after_minutes=repost_after_minutes)))
    return groups.create(
        actor,
        members,
        when=None if when is None else _when(when),
        submit=submit,
        idempotency_key=idempotency_key,
        review=review,
        note=note,
    )


def edit(actor: Actor, draft_id: int, post: Post, *, based_on: str = "") -> Draft:
    """Replaces the content, but not the terms. That withdraws any approval, so submit it again.

    With `based_on`, the `content_hash` that was read, it is refused if someone has edited it since.
    """
    return writing.edit(actor, draft_id, _content(post), based_on=based_on, reopen=True)


def set_terms(
    actor: Actor,
    draft_id: int,
    *,
    after_draft_id: int | None = None,
    delay_minutes: int | None = None,
    min_likes: int | None = None,
    repost_after_minutes: int | None = None,
) -> Draft:
    """Changes those that are given, and 0 clears one. Like an edit, that withdraws any approval."""
    seen = moves.visible_draft(actor, draft_id)
    content = with_terms(
        storage.load(seen),
        after_draft_id=after_draft_id,
        delay_minutes=delay_minutes,
        min_likes=min_likes,
        repost_after_minutes=repost_after_minutes,
    )
    return writing.edit(actor, draft_id, content, based_on=seen.content_hash, reopen=True, new_terms=True)


def submit(actor: Actor, draft_id: int, *, review: bool = False, note: str = "") -> Draft:
    """It is then scheduled, or pending if it must wait for review."""
    return reviewing.submit(actor, draft_id, review=review, note=note)


def approve(actor: Actor, draft_id: int, *, seen: str = "", note: str = "") -> Draft:
    """With `seen`, the `review_token` of the draft as it was read, it is refused if it has changed since."""
    return reviewing.approve(actor, draft_id, seen=seen, note=note)


def reject(actor: Actor, draft_id: int, *, note: str = "") -> Draft:
    return reviewing.reject(actor, draft_id, note)


def request_changes(actor: Actor, draft_id: int, note: str, *, seen: str = "") -> Draft:
    """Returns a pending draft to its author. `seen` is as for `approve`."""
    return reviewing.request_changes(actor, draft_id, note, seen=seen)


def add_comment(actor: Actor, draft_id: int, text: str) -> Comment:
    """It joins `draft.comments`, and never goes to a network."""
    return comments.add(actor, draft_id, text)


def schedule(actor: Actor, draft_id: int, when: When) -> Draft:
    """Sets the time. It does not submit the draft."""
    return scheduling.schedule(actor, draft_id, _when(when))


def cancel(actor: Actor, draft_id: int) -> Draft:
    return reviewing.cancel(actor, draft_id)


def post_now(actor: Actor, post: Post, *, account: str = "", idempotency_key: str = "") -> Draft:
    """Sends it from this process. Returns the draft, published or pending; anything else is an error."""
    try:
        with transaction.atomic(durable=True):
            pass
    except RuntimeError:
        raise invalid(
            "post_now cannot run inside a transaction: a rollback would forget a post that is live. "
            "Call it outside atomic(), or use create_draft with submit=True."
        ) from None
    prepare()  # a restored database must be paused before anything is sent from it
    return immediate.post_now(
        actor, lookup.resolve(actor, account), _content(post), idempotency_key=idempotency_key
    )


def get_draft(actor: Actor, draft_id: int) -> Draft:
    return moves.visible_draft(actor, draft_id)


def get_group(actor: Actor, draft_id: int) -> list[Draft]:
    """The draft and those of its group that the actor may see."""
    return siblings.visible(actor, moves.visible_draft(actor, draft_id))


def get_brief(actor: Actor, *, account: str = "") -> dict[str, Any]:
    """The account's brief, its recent posts and the rules that apply, as the tool of that name gives them."""
    return briefing.brief(actor, lookup.find_or_unidentified(actor, account))


def list_drafts(
    actor: Actor, *, account: str = "", state: str = "", limit: int = 100, before_id: int | None = None
) -> list[Draft]:
    """Newest first, of one account or of all that the actor may use."""
    if state and state not in list(State):
        raise invalid(f"There is no state {quoted(state)}. Choose from: {', '.join(State)}.")
    if limit < 1:
        raise invalid("Give a limit of 1 or more.")
    chosen = lookup.find_or_unidentified(actor, account) if account else None
    return describing.list_drafts(actor, chosen, State(state) if state else None, limit, before_id)[0]


def _content(post: Post) -> Content:
    if isinstance(post, Content):
        return replace(post, parts=tuple(map(_with_stored_media, post.parts)))
    texts = [post] if isinstance(post, str) else post
    if not isinstance(texts, Sequence) or not all(isinstance(text, str) for text in texts):
        raise invalid("Give the post as a text, a list of texts or a Content.")
    return Content.of(*texts)


def _reworded(shared: Content, texts: Content) -> Content:
    """Each post keeps the media and the poll of the one in its place."""
    if any(part.media or part.poll for part in shared.parts[len(texts.parts) :]):
        raise invalid("The variant has too few posts for the media and polls. Give it as a Content.")
    kept = [replace(old, text=new.text) for old, new in zip(shared.parts, texts.parts, strict=False)]
    return replace(shared, parts=(*kept, *texts.parts[len(kept) :]))


def _when(when: When) -> str:
    if not when:
        raise invalid('The time is empty. Give one, "now" or "next_slot", or pass None.')
    return when.isoformat() if isinstance(when, datetime) else str(when)


def _with_stored_media(part: PartContent) -> PartContent:
    return replace(part, media=tuple(library.media_of(each.sha256, each.alt_text) for each in part.media))
