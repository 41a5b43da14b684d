"""What the composer's page and its live answers both start from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from social.admin.acting import actor_of
from social.admin.composer import tabs
from social.admin.composer.form import Attached, Fields, PartFields, prefix_of
from social.admin.planning import whole_number
from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.follow_ups import terms_of
from social.contract.prices import dollars
from social.contract.states import STOPPED, WAITING_TO_GO
from social.contract.times import in_words, repeated_moments
from social.models import Account, Draft, MediaFile
from social.workflow.accounts import lookup
from social.workflow.core.authorship import may_change
from social.workflow.drafts import composing, composing_groups, forecasts, siblings, writing
from social.workflow.media import library, removal
from social.workflow.media.progress import Progress


@dataclass
class Composer:
    """One person's work on one form."""

    actor: Actor
    account: Account
    fields: Fields
    draft: Draft | None = None

    @classmethod
    def of_post(cls, request: HttpRequest) -> "Composer":
        actor, fields = actor_of(request), Fields.of_post(request.POST)
        require_writer(actor, fields)
        if draft_id := request.POST.get("draft"):
            draft = draft_to_edit(actor, whole_number(draft_id))
            return cls(actor, draft.account, fields, draft)
        return cls(actor, chosen_account(lookup.usable_by(actor), request.POST.get("account", "")), fields)

    def work(self) -> composing.Composition:
        work = self.fields.composition(self.account.zone)
        # The form has no fields for a draft's terms.
        return replace(work, content=replace(work.content, **terms_of(self.draft))) if self.draft else work

    @cached_property
    def stored(self) -> dict[int, Draft]:
        """The draft's whole group, by account."""
        drafts = siblings.visible(self.actor, self.draft) if self.draft else []
        return {each.account_id: each for each in drafts}

    @cached_property
    def choices(self) -> list[Account]:
        """The accounts that can be ticked, the first one among them."""
        if self.draft is None:
            return lookup.usable_by(self.actor)
        together = [each.account for each in composing_groups.edited_together(self.actor, self.draft)]
        apart = [each.account for each in self.stored.values() if each.account not in together]
        can_grow = writing.is_editable(self.draft) and not siblings.is_on_its_own(self.draft)
        can_grow &= not self.draft.after_draft_id
        usable = lookup.usable_by(self.actor)
        new = [
            each
            for each in usable
            if each.pk not in self.stored and (can_grow or each.pk in self.fields.also)
        ]
        return sorted([*together, *new, *(each for each in apart if each.pk in self.fields.also)], key=_by_id)

    @property
    def accounts(self) -> list[Account]:
        also = [each for each in self.choices if each.pk in self.fields.also] if self.fields.also else []
        return [self.account, *(each for each in also if each != self.account)]

    @property
    def has_tabs(self) -> bool:
        return len(self.accounts) > 1 or self.fields.tab(self.account.pk).has_own

    def members(self) -> list["Composer"]:
        """For each chosen account, the form as it would be for that one alone."""
        if not self.has_tabs:
            return [self]
        return [
            Composer(
                self.actor, each, tabs.fields_for(self.fields, each, self.account), self.stored.get(each.pk)
            )
            for each in self.accounts
        ]

    def works(self) -> composing_groups.Works:
        return {member.account: member.work() for member in self.members()}

    def unticked(self) -> dict[int, str]:
        """The accounts that had a draft when the page was opened, each with that draft's hash."""
        chosen = [each.pk for each in self.accounts]
        return {pk: tab.based_on for pk, tab in self.fields.tabs.items() if tab.based_on and pk not in chosen}

    def on_tab(self, prefix: str) -> "Composer":
        """The member whose tab that is. For the shared text it is the first."""
        members = self.members()
        return next((each for each in members if prefix_of(each.account.pk) == prefix), members[0])

    def attach(
        self, part: PartFields, source: "UploadedFile[Any] | str", progress: Progress | None = None
    ) -> Attached:
        """An upload, or a file of the library by its hash."""
        if isinstance(source, str):
            file = MediaFile.objects.get(pk=library.media_of(source).sha256)
        else:
            file = library.add_upload(self.actor, self.account, source, progress)
        added = Attached(file)
        media = tuple(each.media() for each in (*part.attached, added))
        with removal.taking_back_if_refused(self.actor, [] if isinstance(source, str) else [file]):
            composing.check_attachments(self.account, media, has_poll=bool(part.options))
        part.attached.append(added)
        return added

    def outlook(self) -> dict[str, Any]:
        """The context of the templates that follow the typing."""
        draft, zone = self.draft, self.account.zone
        forecast = forecasts.while_composing(self.actor, self.account, self.work(), draft)
        return {
            "account": self.account,
            "draft": draft,
            "fields": self.fields,
            "outlook": forecast,
            "cost": dollars(forecast.cost),
            "at": in_words(forecast.at, zone) if forecast.at else "",
            "untouched": self.fields.parts == [PartFields()],
            "waiting_to_go": draft is not None and draft.state in WAITING_TO_GO,
            "stopped": draft is not None and draft.state in STOPPED,
            "edited_meanwhile": draft is not None and self.fields.based_on not in ("", draft.content_hash),
            "offsets": [
                {"offset": each.isoformat()[-6:], "name": each.tzname()}
                for each in repeated_moments(self.fields.when, zone)
            ],
        }


def _by_id(account: Account) -> int:
    return account.pk


def require_writer(actor: Actor, fields: Fields) -> None:
    """In a shared browser, a page can outlive its writer's sign-in."""
    if fields.writer not in ("", str(actor.id)):
        raise invalid(
            f"{actor.name} is signed in now, and this page is someone else's. "
            "Its writer must sign in again from another tab, then carry on here."
        )


def draft_to_edit(actor: Actor, draft_id: int) -> Draft:
    draft = get_object_or_404(Draft.objects.select_related("account"), pk=draft_id)
    if not may_change(actor, draft):
        raise PermissionDenied
    return draft


def chosen_account(accounts: list[Account], typed: str) -> Account:
    """By id or handle. It may be left out only where there is no choice."""
    named = [each for each in accounts if typed.lower().lstrip("@") in (str(each.pk), each.handle.lower())]
    candidates = named if typed else accounts
    if len(candidates) != 1:
        raise invalid("Choose the account to post from.")
    return candidates[0]
