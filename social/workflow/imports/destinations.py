"""Which accounts the rows of a plan are for, and which of its drafts make a group."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from social.contract import networks
from social.contract.errors import PostdeskError, invalid
from social.kernel.plans.tables import ANY_NETWORK, Row
from social.models import Account
from social.workflow.drafts import groups
from social.workflow.imports.report import Entry

_BETWEEN_HANDLES = re.compile(r"[,;|\n]|\s(?=@)")


def handles_of(row: Row) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, _BETWEEN_HANDLES.split(row.account)))))


@dataclass
class Destinations:
    find: Callable[[str], Account | PostdeskError]  # by handle; the empty one is the import's own account
    on_network: dict[str, list[Account]]

    def of(self, wanted: Iterable[str] | None, named: list[Account]) -> list[Account]:
        """The accounts on the `wanted` networks. A `named` one goes before any other of its network."""
        found = (account for name in wanted or [ANY_NETWORK] for account in self._on(name, named))
        return list(dict.fromkeys(found))

    def _on(self, name: str, named: list[Account]) -> list[Account]:
        if name == ANY_NETWORK:
            return named or [self._own()]
        own = self.find("")
        for candidates in (named, [own] if isinstance(own, Account) else []):
            if found := [each for each in candidates if each.net.name == name]:
                return found
        found = self.on_network.get(name, [])
        if len(found) > 1:
            raise invalid(
                f"There are several {networks.named(name).label} accounts. "
                f"Name one in an account column, from: {', '.join(map(str, found))}."
            )
        return found or [self._own()]

    def _own(self) -> Account:
        if isinstance(own := self.find(""), PostdeskError):
            raise own
        return own


def require_used(named: list[Account], used: Collection[Account]) -> None:
    """A plan that was made for X may have its handle in every row, whatever the row's network."""
    for account in named:
        if account not in used and account.net.name != networks.DEFAULT.name:
            where = f"{account} is on {account.net.label}, which the row is not for."
            raise invalid(f"{where} Change its account or its platform.")


def together(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Those that were written for several accounts, group by group."""
    found = defaultdict(list)
    for entry in entries:
        if entry.group_key:
            found[entry.group_key].append(entry)
    return [members for members in found.values() if len(members) > 1]


def name_groups(entries: list[Entry]) -> None:
    """Only new drafts are grouped: an earlier one may be approved already, or out."""
    for entry in entries:
        entry.group = ""
    for members in together(entries):
        name = groups.new_name()
        for entry in members:
            entry.group = name
