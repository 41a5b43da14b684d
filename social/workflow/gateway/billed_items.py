"""X charges for an item once in a UTC day, however often it is read."""

from datetime import date, timedelta
from decimal import Decimal

from django.utils import timezone

from social.kernel.billing import Bill
from social.models import BilledItem
from social.workflow.core.locks import locked_account
from social.workflow.gateway.spend import Reservation


def settle(reservation: Reservation, bill: Bill) -> Decimal:
    """Charges for what the account has not paid for today, and says how much that is."""
    charge = reservation.charge
    with locked_account(charge.account_id):
        # X may have counted a call that ran past midnight on either day, so that one is charged in full.
        same_day = charge.at.date() == timezone.now().date()
        paid = _note(charge.account_id, charge.at.date(), set(bill.once_a_day)) if same_day else set()
        cost = bill.total(paid)
        reservation.settle(cost)
    return cost


def forget_old() -> None:
    BilledItem.objects.filter(day__lt=timezone.now().date() - timedelta(days=1)).delete()


def _note(account_id: int, day: date, keys: set[str]) -> set[str]:
    """Returns those that were already paid for."""
    known = BilledItem.objects.filter(account_id=account_id, day=day, key__in=keys)
    paid = set(known.values_list("key", flat=True))
    BilledItem.objects.bulk_create(BilledItem(account_id=account_id, day=day, key=key) for key in keys - paid)
    return paid
