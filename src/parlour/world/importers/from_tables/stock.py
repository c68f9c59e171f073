"""What `--stock` means for a table, given the details that its bookings have."""

import re
from typing import Any

from parlour.english import joined, singular, words_of_name
from parlour.world.checks import names_a_day
from parlour.world.spec import Slot, Stock

_WHOLE = re.compile(r"\b(table|room|unit|cabin|suite|court|lane|pitch|car|boat|slot|booking)s?\b")
_PER_PERSON = re.compile(r"\b(bed|bunk|berth|seat|place|cover)s?\b")


def stock_of(column: str, details: dict[str, dict[str, Any]]) -> Stock:
    """A party takes as many seats as it has people, but one table, and one room."""
    words = words_of_name(column)
    named = {name.removeprefix("booking ").lower(): name for name in details}
    counts = [own for own in named if details[named[own]].get("kind") == "number"]
    days = [name for name, slot in details.items() if names_a_day(Slot(**slot))]
    times = [name for name, slot in details.items() if slot.get("kind") == "time"]
    is_whole = _WHOLE.search(words) or ("nights" in counts and not _PER_PERSON.search(words))
    likely = ["quantity", *(own for own in counts if singular(own) in words), "tickets"]
    likely += [] if is_whole else ["people", "guests"]
    return Stock(
        column=column,
        units=next((named[own] for own in likely if own in counts), ""),
        per=days[:1] + times[:1],
        nights=named["nights"] if days and "nights" in counts else "",
    )


def account_of(stock: Stock) -> str:
    """What was decided, for the owner to check."""
    per = f"for each {joined(stock.per)}" if stock.per else "in all"
    takes = f"its {stock.units}" if stock.units else "one"
    nights = ", for each of its nights" if stock.nights else ""
    return f"{stock.column!r} is how many there are {per}, and a booking takes {takes}{nights}"
