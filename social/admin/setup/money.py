"""The price table, and a budget and X's credits as a page shows them."""

from dataclasses import dataclass

from django.contrib import admin
from django.http import HttpRequest

from social.admin.setup.base import SetupAdmin
from social.contract.prices import LIST_PRICES, Item, dollars
from social.models import Price
from social.workflow.gateway.credits import Balance
from social.workflow.gateway.spend import Budget


@dataclass(frozen=True)
class Meter:
    budget: Budget

    @property
    def spent(self) -> str:
        return dollars(self.budget.spent)

    @property
    def limit(self) -> str:
        return dollars(self.budget.limit) if self.budget.limit else ""

    @property
    def percent(self) -> int:
        return min(100, round(100 * self.budget.spent / self.budget.limit))


def credit_facts(balance: Balance | None) -> dict[str, object] | None:
    if balance is None:
        return None
    return {"left": dollars(balance.left), "scheduled": dollars(balance.scheduled), "at": balance.read_at}


class PriceAdmin(SetupAdmin):
    intro = "Estimates and budgets use these. X does not report what it charges, so keep them up to date."
    deletable = False
    list_display = ["what", "price", "list_price"]
    sortable_by = ()
    fields = ["usd", "list_price"]
    readonly_fields = ["list_price"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.display(description="What X charges for")
    def what(self, row: Price) -> str:
        return row.label

    @admin.display(description="Price")
    def price(self, row: Price) -> str:
        return dollars(row.usd)

    @admin.display(description="Default")
    def list_price(self, row: Price) -> str:
        return dollars(LIST_PRICES[Item(row.item)][1])
