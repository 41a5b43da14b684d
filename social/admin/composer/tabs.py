"""Writing once for several accounts: from the shared fields and a tab to one account's post, and back."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from social.admin.composer.form import SWITCHES, TEXT_OPTIONS, Fields
from social.contract.errors import PostdeskError
from social.contract.networks import Can, Network
from social.contract.times import as_typed
from social.models import Account, Draft
from social.workflow.drafts import composing

# The options that mean the same on every network. The others are set on a tab.
SHARED = frozenset({"sensitive", "language"})
_NEEDS = {
    "quote_of": Can.QUOTE,
    "content_warning": Can.CONTENT_WARNING,
    "visibility": Can.VISIBILITY,
    "language": Can.LANGUAGE,
    "made_with_ai": Can.MADE_WITH_AI,
    "paid_partnership": Can.PAID_PARTNERSHIP,
    "poll": Can.POLL,
}


def offered(net: Network) -> frozenset[str]:
    """The names of the options that the network takes."""
    names = {"reply_to", "sensitive", *(name for name, feature in _NEEDS.items() if net.can(feature))}
    return frozenset(names | {"reply_settings"} if net.reply_settings else names)


def options_title(names: frozenset[str]) -> str:
    if "content_warning" in names:
        return "Content warning, visibility and more"
    return (
        "Reply, quote and labels"
        if "reply_to" in names
        else "Labels and language"
        if "language" in names
        else "Labels"
    )


def fields_for(fields: Fields, account: Account, first: Account) -> Fields:
    """What a form for this account alone would hold. The time was typed in the zone of the `first`."""
    tab = fields.tab(account.pk)
    options = {name: getattr(tab, name) or getattr(fields, name) for name in TEXT_OPTIONS}
    if not account.net.can(Can.LANGUAGE):  # its tab says so
        options["language"] = tab.language
    own = replace(
        fields,
        parts=fields.parts if tab.follows else tab.parts,
        follows=tab.follows,
        switched_on=fields.switched_on | tab.switched_on,
        allow_repeat=tab.allow_repeat,
        also=[],
        tabs={},
        **options,
    )
    if account != first:
        own.based_on, own.when_was, own.replacing, own.slot = tab.based_on, tab.when_was, tab.replacing, ""
        own.set_time(_time_for(fields, tab, account, first))
    return own


def _time_for(fields: Fields, tab: Fields, account: Account, first: Account) -> str:
    if fields.when + fields.offset == fields.when_was and tab.when_was is not None:
        return tab.when_was  # untouched, so each keeps its own
    typed = replace(fields, next_slot=False).composition(first.zone).when
    with suppress(PostdeskError):  # the first account's tab says what is wrong with it
        if typed:
            moment = composing.past_moment(first, typed) or composing.typed_moment(first, typed)
            return as_typed(moment, account.zone)
    return typed


def of_group(drafts: list[Draft]) -> Fields:
    """The shared text is the one that most of them have. The first draft is the one that was opened."""
    own = {draft.account_id: Fields.of_draft(draft) for draft in drafts}
    texts = [tab.parts for tab in own.values()]
    languages = {own[each.account_id].language for each in drafts if each.account.net.can(Can.LANGUAGE)}
    fields = Fields(
        parts=deepcopy(max(texts, key=texts.count)),
        language=languages.pop() if len(languages) == 1 else "",
        switched_on=(SHARED & frozenset(SWITCHES)).intersection(*(tab.switched_on for tab in own.values())),
        also=list(own)[1:],
        tabs=own,
    )
    fields.start_from(drafts[0])
    for tab in own.values():
        tab.switched_on -= fields.switched_on
        tab.language = "" if tab.language == fields.language else tab.language
        if tab.parts == fields.parts:
            tab.follows, tab.parts = True, []
    return fields
