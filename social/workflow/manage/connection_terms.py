"""What connecting can change about an account that is already here, in words for staff."""

from dataclasses import dataclass

from social.contract.features import FEATURES, Feature, features_within
from social.models import Account


@dataclass(frozen=True)
class Terms:
    review_mode: str
    staff_only: bool
    archived: bool
    scopes: frozenset[str]  # empty if it has never had any, or staff disconnected it

    @classmethod
    def of(cls, account: Account) -> "Terms":
        scopes = frozenset(row.scope for row in account.scopes.all())
        return cls(account.review_mode, account.staff_only, account.archived, scopes)

    @property
    def features(self) -> list[Feature]:
        return features_within(self.scopes)

    @property
    def review(self) -> str:
        who = "only staff may approve" if self.staff_only else "staff or admin agents may approve"
        return f"review mode {self.review_mode.capitalize()} ({who})"

    def beyond(self, other: "Terms") -> list[str]:
        """The features that these terms have and the others lack, then any such scopes of no feature."""
        extra = self.scopes - other.scopes
        features = [each for each in FEATURES if extra.intersection(each.scopes)]
        rest = extra.difference(*(each.scopes for each in features))
        return [f"“{each.label}”" for each in features] + sorted(rest)

    def changes_since(self, before: "Terms") -> list[str]:
        """All but lost features, which call for a warning of their own."""
        if self.review == before.review:
            said = [f"It keeps its settings: {self.review}."]
        else:
            said = [f"It had {before.review}. It now has {self.review}."]
        if before.scopes and (gained := self.beyond(before)):
            said.append(f"It gained {', '.join(gained)}.")
        if before.archived and not self.archived:
            said.append("It is no longer archived.")
        return said
