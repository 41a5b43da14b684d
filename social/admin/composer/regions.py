"""The pieces of the composer that follow the typing, for its page and for its script."""

from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from django.template.loader import render_to_string

from social.admin.composer import tabs
from social.admin.composer.context import Composer
from social.admin.composer.form import prefix_of
from social.contract.errors import PostdeskError
from social.contract.policy import Effect
from social.contract.prices import dollars
from social.contract.times import as_typed
from social.workflow.drafts import display, timing

Context = dict[str, Any]

_WITHOUT = {
    "content_warning": "{} has no content warnings, so this post shows at once.",
    "visibility": "{} has no choice of visibility, so this post is public.",
    "language": "{} has no choice of language, so this post names none.",
}


@dataclass
class Regions:
    members: list[Composer]
    contexts: list[Context]  # each member's outlook
    html: dict[str, str]  # by the id of the element that holds it
    offered: frozenset[str]  # the options that stand outside the tabs

    @property
    def may_approve(self) -> bool:
        return all(context["outlook"].may_approve for context in self.contexts)


def of(composer: Composer) -> Regions:
    if not composer.has_tabs:
        context = composer.outlook()
        html = {name: _render(name, context) for name in ("outlook", "gist", "time")}
        html["preview"] = _preview(context)
        return Regions([composer], [context], html, tabs.offered(composer.account.net))
    members = composer.members()
    if composer.fields.next_slot:
        _give_one_slot(members)
    contexts = [member.outlook() for member in members]
    verdicts = [context["outlook"].verdict for context in contexts]
    waits = any(verdict and verdict.effect is Effect.REVIEW for verdict in verdicts)
    unready = any(map(is_unready, contexts))
    for member, context in zip(members, contexts, strict=True):
        context["prefix"], context["group_waits"] = prefix_of(member.account.pk), waits
        context["group_unready"], context["lacks"] = unready, _lacks(member, [composer, *members])
    html = {
        "preview": _each(contexts, [_preview(context) for context in contexts]),
        "outlook": _each(contexts, [_render("outlook", context) for context in contexts]),
        "gist": _render("group_gist", _gist(contexts)),
        "time": _render("time", contexts[0] | {"fields": composer.fields}),
    }
    anywhere = frozenset().union(*(tabs.offered(member.account.net) for member in members))
    return Regions(members, contexts, html, anywhere & (tabs.SHARED | {"poll"}))


def _lacks(member: Composer, everyone: list[Composer]) -> list[str]:
    """What another post of the group has, and this one cannot. If it has it too, that is a problem."""
    net = member.account.net
    missing = [name for name in _WITHOUT if not (name in tabs.offered(net) or getattr(member.fields, name))]
    used = [name for name in missing if any(getattr(each.fields, name) for each in everyone)]
    return [_WITHOUT[name].format(net.label) for name in used]


def _give_one_slot(members: list[Composer]) -> None:
    accounts, draft_ids = (
        [each.account for each in members],
        [each.draft.pk for each in members if each.draft],
    )
    with suppress(PostdeskError):  # each outlook says why there is none
        moment = timing.resolve_for_all(accounts, timing.NEXT_SLOT, draft_ids)[0]["scheduled_for"]
        for member in members:
            member.fields = replace(member.fields, next_slot=False)
            member.fields.set_time(as_typed(moment, member.account.zone))


def _render(name: str, context: Context) -> str:
    return render_to_string(f"desk/composer/{name}.html", context)


def _preview(context: Context) -> str:
    shown = {"account": context["account"], "content": context["outlook"].content}
    return render_to_string("desk/preview.html", shown)


def _each(contexts: list[Context], pieces: list[str]) -> str:
    rows = [(each["account"], each["prefix"], html) for each, html in zip(contexts, pieces, strict=True)]
    return _render("each", {"pieces": sorted(rows, key=lambda row: row[0].pk)})


def is_unready(context: Context) -> bool:
    outlook = context["outlook"]
    denied = outlook.verdict is not None and outlook.verdict.effect is Effect.DENY
    return not context["untouched"] and bool(outlook.problems or outlook.time_problems or denied)


def _gist(contexts: list[Context]) -> Context:
    outlooks = [context["outlook"] for context in contexts]
    priced = any(context["account"].net.priced for context in contexts)
    unready = [each["account"].net.label for each in contexts if is_unready(each) or each["untouched"]]
    return {
        "untouched": all(context["untouched"] for context in contexts),
        "unready": list(dict.fromkeys(unready)),
        "group_waits": contexts[0]["group_waits"],
        "at": contexts[0]["at"],
        "delayed": any(outlook.delayed for outlook in outlooks),
        "cost": dollars(sum((each.cost for each in outlooks), Decimal(0))) if priced else "",
        "warnings": sum(len(outlook.warnings) for outlook in outlooks),
    }


def count(member: Composer, text: str) -> int:
    return display.count(text, member.account.net, member.fields.content_warning)


def tightest(members: list[Composer], text: str) -> Composer:
    """Of those that follow the shared text, the one with the least room for it."""
    followers = [member for member in members if member.fields.follows] or members
    return max(followers, key=lambda member: (count(member, text) + 1) / member.account.max_length)
