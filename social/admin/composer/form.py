"""The composer's fields, exactly as typed. Nothing is checked here, so nothing typed is ever dropped.

Part N has `text-N`, `option-N` (repeated), `minutes-N`, and `media-N` with `alt-N` (repeated, in step).
The tab of account 7 has the same fields, with `a7-` before each name.
"""

import hashlib
import re
import secrets
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import zip_longest
from zoneinfo import ZoneInfo

from django.http import QueryDict

from social.admin.planning import whole_number
from social.contract.content import DEFAULT_POLL_MINUTES, Content, Media, MediaKind, PartContent, Poll
from social.contract.times import as_typed, repeated_moments
from social.models import Draft, MediaFile
from social.workflow.drafts import storage, timing
from social.workflow.drafts.autosaves import Typed, Version
from social.workflow.drafts.composing import Composition

_TEXT_FIELD = re.compile(r"text-([0-9]{1,4})")
TAB_FIELD = re.compile(r"a([0-9]{1,9})-(.+)")
_WITH_OFFSET = re.compile(r"(.{10}T..:..)([+-]..:..)")
_SHA256 = re.compile(r"[0-9a-f]{64}")
_POLL_FIELDS = 4
_MOST_TABS = 500  # there is one for each account
_POLL_LENGTHS = (5, 30, 60, 360, 720, *range(1440, 10_081, 1440))
OPTIONS = ("content_warning", "visibility", "language")
TEXT_OPTIONS = ("reply_to", "quote_of", "reply_settings", *OPTIONS)
SWITCHES = {
    "sensitive": "Sensitive content",
    "made_with_ai": "Made with AI",
    "paid_partnership": "Paid partnership",
}


@dataclass
class Attached:
    file: MediaFile
    alt_text: str = ""

    def media(self) -> Media:
        return Media(self.file.sha256, MediaKind(self.file.kind), self.alt_text)


@dataclass
class PartFields:
    text: str = ""
    attached: list[Attached] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    minutes: int = DEFAULT_POLL_MINUTES
    posted: bool = False

    @property
    def option_fields(self) -> list[str]:
        return self.options + [""] * (_POLL_FIELDS - len(self.options))

    @property
    def poll_lengths(self) -> list[int]:
        return sorted({*_POLL_LENGTHS, self.minutes})

    def content(self) -> PartContent:
        poll = Poll(tuple(self.options), self.minutes) if self.options else None
        return PartContent(self.text, tuple(each.media() for each in self.attached), poll)


@dataclass
class Fields:
    parts: list[PartFields] = field(default_factory=lambda: [PartFields()])
    reply_to: str = ""
    quote_of: str = ""
    reply_settings: str = ""
    content_warning: str = ""
    visibility: str = ""
    language: str = ""
    switched_on: frozenset[str] = frozenset()
    when: str = ""
    offset: str = ""  # says which is meant of a time that happens twice
    next_slot: bool = False
    slot: str = ""  # the free slot that the page was opened for
    allow_repeat: bool = False
    token: str = field(default_factory=secrets.token_urlsafe)
    based_on: str = ""
    when_was: str | None = None
    replacing: bool = False
    long_text: str = ""  # pasted into the dialog, and not split yet
    writer: str = ""  # the id of the user that the page was opened for
    revision: int = 0
    restored: Version = field(default_factory=Version)  # the copy that the page started from
    also: list[int] = field(default_factory=list)  # the accounts after the first
    tabs: dict[int, "Fields"] = field(default_factory=dict)  # by account; one left out has nothing of its own
    follows: bool = False  # of a tab: it takes the shared parts, and has none

    @property
    def has_options(self) -> bool:
        return bool(self.switched_on) or any(getattr(self, name) for name in TEXT_OPTIONS)

    @property
    def has_own(self) -> bool:
        """Of a tab."""
        return not self.follows or self.has_options

    def tab(self, account_id: int) -> "Fields":
        return self.tabs.get(account_id) or Fields(parts=[], follows=True)

    @property
    def version(self) -> Version:
        return Version(self.token, self.revision)

    def part_lists(self) -> dict[str, list[PartFields]]:
        """The shared parts and those of each tab that has its own, by the prefix of their names."""
        own = {prefix_of(pk): tab.parts for pk, tab in self.tabs.items() if not tab.follows}
        return {"": self.parts} | own

    @classmethod
    def of_draft(cls, draft: Draft) -> "Fields":
        content = storage.load(draft)
        files = MediaFile.objects.in_bulk({item.sha256 for part in content.parts for item in part.media})
        fields = cls(
            parts=[
                PartFields(
                    part.text,
                    [Attached(files[item.sha256], item.alt_text) for item in part.media],
                    list(part.poll.options) if part.poll else [],
                    part.poll.minutes if part.poll else DEFAULT_POLL_MINUTES,
                )
                for part in content.parts
            ],
            reply_to=content.reply_to,
            quote_of=content.quote_of,
            reply_settings=content.reply_settings,
            **{name: getattr(content, name) for name in OPTIONS},
            switched_on=frozenset(name for name in SWITCHES if getattr(content, name)),
        )
        fields.start_from(draft)
        return fields

    @classmethod
    def of_post(cls, data: QueryDict) -> "Fields":
        fields = cls._read(data)
        fields.also = list(dict.fromkeys(map(whole_number, data.getlist("also"))))
        by_tab: dict[int, QueryDict] = {}
        for name, values in data.lists():
            if found := TAB_FIELD.fullmatch(name):
                by_tab.setdefault(int(found[1]), QueryDict(mutable=True)).setlist(found[2], values)
        for account_id, typed in list(by_tab.items())[:_MOST_TABS]:
            tab = cls._read(typed)
            tab.follows = bool(typed.get("follows"))
            if tab.follows:
                tab.parts = []
            elif not any(map(_TEXT_FIELD.fullmatch, typed)):  # unticked just now, without JavaScript
                tab.parts = deepcopy(fields.parts)
            if tab.has_own or tab.based_on or tab.allow_repeat:
                fields.tabs[account_id] = tab
        return fields

    @classmethod
    def _read(cls, data: QueryDict) -> "Fields":
        numbers = sorted((found[1] for name in data if (found := _TEXT_FIELD.fullmatch(name))), key=int)
        named = {sha256 for number in numbers for sha256 in data.getlist(f"media-{number}")}
        files = MediaFile.objects.in_bulk(list(filter(_SHA256.fullmatch, named)))
        return cls(
            parts=[_part(data, number, files) for number in numbers] or [PartFields()],
            reply_to=data.get("reply_to", "").strip(),
            quote_of=data.get("quote_of", "").strip(),
            reply_settings=data.get("reply_settings", ""),
            content_warning=data.get("content_warning", ""),
            visibility=data.get("visibility", ""),
            language=data.get("language", ""),
            switched_on=frozenset(name for name in SWITCHES if data.get(name)),
            when=data.get("when", "").strip(),
            offset=data.get("offset", ""),
            next_slot=bool(data.get("next_slot")),
            slot=data.get("slot", ""),
            allow_repeat=bool(data.get("allow_repeat")),
            token=data.get("token", ""),
            based_on=data.get("based_on", ""),
            when_was=data.get("when_was"),
            replacing=bool(data.get("replacing")),
            long_text=data.get("long_text", ""),
            writer=data.get("writer", ""),
            revision=whole_number(data.get("revision", "")),
            restored=Version(data.get("restored", ""), whole_number(data.get("restored_revision", ""))),
        )

    def typed(self) -> Typed:
        """What `of_post` reads, without the page's own names for itself."""
        texts = ("reply_to", "quote_of", "reply_settings", "when", "offset", "slot", "based_on", "when_was")
        ticks = [
            name for name in ("next_slot", "allow_repeat", "replacing", "follows") if getattr(self, name)
        ]
        typed = {
            name: [value] for name in (*texts, "long_text") if (value := getattr(self, name)) is not None
        }
        typed |= {name: [value] for name in OPTIONS if (value := getattr(self, name))}
        typed |= {name: ["on"] for name in (*ticks, *self.switched_on)}
        for number, part in enumerate(self.parts):
            typed |= {
                f"text-{number}": [part.text],
                f"option-{number}": part.options,
                f"minutes-{number}": [str(part.minutes)],
                f"media-{number}": [each.file.sha256 for each in part.attached],
                f"alt-{number}": [each.alt_text for each in part.attached],
            }
        if self.also:
            typed["also"] = list(map(str, self.also))
        for account_id, tab in self.tabs.items():
            typed |= {f"a{account_id}-{name}": values for name, values in tab.typed().items()}
        return typed

    def branch_off(self) -> None:
        """Becomes the form of another draft. A double click leads to the same one."""
        if self.token:
            self.restored = self.version if self.revision else self.restored
            self.token = hashlib.sha256(self.token.encode()).hexdigest()
        for each in (self, *self.tabs.values()):
            each.based_on, each.when_was, each.replacing = "", None, False

    def start_from(self, draft: Draft) -> None:
        """Takes the draft as it now stands for the starting point, and its time unless one was typed."""
        current = as_typed(draft.scheduled_for, draft.account.zone)
        if self.when + self.offset == (self.when_was or ""):
            self.set_time(current)
        self.based_on, self.when_was = draft.content_hash, current

    def set_time(self, typed: str) -> None:
        """A browser's time field cannot hold an offset."""
        found = _WITH_OFFSET.fullmatch(typed)
        self.when, self.offset = (found[1], found[2]) if found else (typed, "")

    def composition(self, zone: ZoneInfo) -> Composition:
        parts = [part.content() for part in self.parts]
        while len(parts) > 1 and not (parts[-1].text.strip() or parts[-1].media or parts[-1].poll):
            parts.pop()
        content = Content(
            tuple(parts),
            reply_to=self.reply_to,
            quote_of=self.quote_of,
            reply_settings=self.reply_settings,
            content_warning=self.content_warning,
            visibility=self.visibility,
            language=self.language,
            **{name: name in self.switched_on for name in SWITCHES},
        )
        # An offset left over from another time or account must not shift this one.
        repeated = [each.isoformat(timespec="minutes") for each in repeated_moments(self.when, zone)]
        typed = self.when + self.offset if self.when + self.offset in repeated else self.when
        return Composition(
            content,
            when=timing.NEXT_SLOT if self.next_slot else typed,
            in_slot=typed == self.slot,
            allow_repeat=self.allow_repeat,
            based_on=self.based_on,
            when_was=self.when_was,
            replacing=self.replacing,
        )


def prefix_of(account_id: int) -> str:
    return f"a{account_id}-"


def _part(data: QueryDict, number: str, files: dict[str, MediaFile]) -> PartFields:
    named = zip_longest(data.getlist(f"media-{number}"), data.getlist(f"alt-{number}"), fillvalue="")
    return PartFields(
        data.get(f"text-{number}", ""),
        [Attached(files.get(sha256) or _gone(sha256), alt_text) for sha256, alt_text in named if sha256],
        [option for option in data.getlist(f"option-{number}") if option.strip()],
        whole_number(data.get(f"minutes-{number}", str(DEFAULT_POLL_MINUTES))),
    )


def _gone(sha256: str) -> MediaFile:
    """Stays in the form with its alt text. Saving refuses it."""
    name = "This file is not in the library any more"
    return MediaFile(sha256 if _SHA256.fullmatch(sha256) else "0" * 64, name=name, kind=MediaKind.IMAGE)
