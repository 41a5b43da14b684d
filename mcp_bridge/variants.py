"""Reads `accounts` and `variants`: one post, and what differs in it for some of its accounts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from mcp_bridge import mistaken_ids
from mcp_bridge.content import ContentReader
from mcp_bridge.tool import Call
from social.contract.content import Content
from social.contract.errors import invalid
from social.models import Account

if TYPE_CHECKING:
    from social.workflow.drafts.groups import Member

# A variant that gives one of a pair replaces both.
_PAIRS = (("text", "tweets"), ("media_ids", "thread_media_ids"))


@dataclass
class Group:
    members: list["Member"] = field(default_factory=list)
    warnings: list[list[str]] = field(default_factory=list)  # for each member
    unknown_media_ids: list[str] = field(default_factory=list)  # only a dry run has any


def read(call: Call, *, dry_run: bool = False) -> Group:
    from social.workflow.accounts import lookup
    from social.workflow.drafts import groups, sharing, siblings

    if "accounts" not in call:
        raise invalid("`variants` needs `accounts`. List there every account that the post is for.")
    if call["account"]:
        raise invalid("Pass `account` for one account or `accounts` for several, not both.")
    groups.check_count(len(call["accounts"]))
    accounts = [_account(call, handle, dry_run=dry_run) for handle in call["accounts"]]
    call.touch(min(accounts, key=lookup.preference))  # so `meta` says sandbox only if all of them are
    variants, group = _by_account(call, accounts, dry_run=dry_run), Group()
    for account in accounts:
        own = variants.get(account.pk, {})
        with siblings.naming(account, among=len(accounts)):
            item = call.of_item(_laid_over(call.arguments, own))
            mistaken_ids.refuse_draft_ids(item)
            reader = ContentReader(item, _uploader(item, account, accounts), dry_run=dry_run)
            content = reader.read() if reader.account == account else _without_ids(reader.read())
            fields = ["quote_of" if name == "quote_tweet_id" else name for name in own]
            content, warnings = sharing.fitted(account, accounts, content, fields)
        group.members.append(groups.Member(account, content))
        group.warnings.append(warnings)
        group.unknown_media_ids += [
            each for each in reader.unknown_media_ids if each not in group.unknown_media_ids
        ]
    return group


def _account(call: Call, handle: str, *, dry_run: bool) -> Account:
    from social.workflow.accounts import lookup

    if not handle.strip():
        raise invalid("An account's handle is empty. Give each as get_capabilities lists it.")
    return (lookup.find_or_unidentified if dry_run else lookup.resolve)(call.actor, handle)


def _by_account(call: Call, accounts: Sequence[Account], *, dry_run: bool) -> dict[int, Mapping[str, Any]]:
    found: dict[int, Mapping[str, Any]] = {}
    for variant in call["variants"] or ():
        account = _account(call, variant["account"], dry_run=dry_run)
        if account not in accounts:
            raise invalid(f"There is a variant for {account}. Add it to `accounts`, or remove the variant.")
        if account.pk in found:
            raise invalid(f"There are two variants for {account}. Give one.")
        found[account.pk] = variant
    return found


def _laid_over(shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    replaced = {name for pair in _PAIRS if not own.keys().isdisjoint(pair) for name in pair}
    arguments = {name: value for name, value in shared.items() if name not in replaced}
    if "tweets" in own and "media_ids" in arguments and "thread_media_ids" not in arguments:
        arguments["thread_media_ids"] = [arguments.pop("media_ids")]  # they stay with the first post
    return arguments | dict(own)


def _uploader(item: Call, account: Account, accounts: Sequence[Account]) -> Account:
    """The account that knows these media ids. Files uploaded for one of a group serve all of it."""
    from social.workflow.media import references

    ids = [*(item["media_ids"] or ()), *(each for ids in item["thread_media_ids"] or () for each in ids)]
    knowing = (
        each
        for each in (account, *accounts)
        if not references.resolve(item.actor, each, ids, dry_run=True)[1]
    )
    return next(knowing, account)


def _without_ids(content: Content) -> Content:
    """Another account's media id means nothing here. The file is uploaded again from our copy."""
    parts = (
        replace(part, media=tuple(replace(each, media_id="") for each in part.media))
        for part in content.parts
    )
    return replace(content, parts=tuple(parts))
