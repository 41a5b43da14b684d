"""What the composer shows when someone else has saved first. Having seen it, the writer may save over it."""

from social.admin.composer.context import Composer
from social.admin.composer.form import Fields
from social.contract.times import as_typed, in_words
from social.models import Account, Draft
from social.templatetags.desk import with_network
from social.workflow.drafts import comparing, composing_groups, storage


def is_outdated(member: Composer) -> bool:
    draft, fields = member.draft, member.fields
    moved_on = draft is not None and (fields.replacing or fields.based_on != draft.content_hash)
    return draft is not None and moved_on and member.work().changes(draft)


def take_up_accounts(composer: Composer, draft: Draft) -> list[str]:
    """Brings the ticks in line with the group as it now stands, and says what has changed."""
    fields, said = composer.fields, []
    for each in composing_groups.edited_together(composer.actor, draft)[1:]:
        pk, name = each.account_id, with_network(each.account)
        if pk not in fields.also and fields.tab(pk).based_on != each.content_hash:
            fields.also.append(pk)
            fields.tabs[pk] = Fields.of_draft(each)
            said.append(f"Someone has written for {name} meanwhile. Read its tab, then press again.")
    for account in composer.accounts[1:]:
        if account.pk not in composer.stored and (tab := fields.tab(account.pk)).based_on:
            fields.also.remove(account.pk)
            tab.based_on, tab.when_was = "", None
            said.append(f"Someone has taken {with_network(account)} out. Tick it if you still want it.")
    return said


def their_versions(composer: Composer) -> dict[Account, dict[str, object]]:
    """For each account whose draft differs. From here on, the form is based on these."""
    versions = {}
    for member in composer.members():
        if (draft := member.draft) is None:
            continue
        is_first = member.account == composer.account
        own = composer.fields if is_first else composer.fields.tab(member.account.pk)
        differs = is_outdated(member)
        retimed = own.when_was not in (None, as_typed(draft.scheduled_for, draft.account.zone))
        content = storage.load(draft)
        differences = comparing.between(content, member.work().as_stored(member.account.net))
        own.replacing = own.replacing or own.based_on not in ("", draft.content_hash)
        own.start_from(draft)
        if not is_first:
            composer.fields.tabs[member.account.pk] = own
        if differs or (is_first and retimed) or not composer.has_tabs:
            versions[member.account] = {
                "content": content,
                "at": in_words(draft.scheduled_for, draft.account.zone) if draft.scheduled_for else "",
                "differences": differences,
                "retimed": retimed,
                "other_time": is_first and not composer.work().keeps_time_of(draft),
            }
    return versions
