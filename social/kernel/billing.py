"""Which things in the answer to a read X charges for, and at what price."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from social.contract.prices import Item, Prices
from social.contract.records import Page, Post, User
from social.kernel.catalogue_reads import objects_in

# Reads of anything else are charged every time: counts have no id, and an unknown route's ids may clash.
_ONCE_A_DAY = (Item.POST_READ, Item.USER_READ, Item.LIST_READ, Item.SPACE_READ)
_INCLUDED = {"users": Item.USER_READ, "tweets": Item.POST_READ, "posts": Item.POST_READ}
_LONGEST_ID = 32


@dataclass(frozen=True)
class Bill:
    once_a_day: dict[str, Decimal]  # by kind and id
    every_time: Decimal

    def total(self, paid: set[str]) -> Decimal:
        return self.every_time + sum(usd for key, usd in self.once_a_day.items() if key not in paid)


def bill(result: object, count: int, kind: Item | None, each: Decimal, prices: Prices) -> Bill:
    """For `count` items of a `kind` at `each`, and for the authors and posts that came along with them."""
    ids = _ids(_items(result)) if kind in _ONCE_A_DAY else []
    included = {f"{item}:{one}": prices[item] for item, found in _included(result) for one in _ids(found)}
    return Bill(included | {f"{kind}:{one}": each for one in ids}, each * max(count - len(ids), 0))


def _items(result: object) -> Sequence[object]:
    if isinstance(result, Page):
        return result.items
    return objects_in(result.get("data")) if isinstance(result, dict) else [result]


def _included(result: object) -> Iterator[tuple[Item, Sequence[object]]]:
    if isinstance(result, Page):
        yield Item.USER_READ, result.users
        yield Item.POST_READ, [{"id": one} for one in result.included_post_ids]
    elif isinstance(result, dict):
        for includes in objects_in(result.get("includes")):
            yield from ((item, objects_in(includes.get(name))) for name, item in _INCLUDED.items())


def _ids(items: Sequence[object]) -> list[str]:
    ids = [item.id for item in items if isinstance(item, Post | User)]
    ids += [str(item.get("id", "")) for item in items if isinstance(item, dict)]
    return [one for one in ids if one.isalnum() and len(one) <= _LONGEST_ID]
