"""Where a live dialogue's bookings go."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Order:
    domain: str
    name: str  # of the row, if rows have names
    row: dict[str, str]
    details: dict[str, str]


class Refused(Exception):
    """With a reason for the user, or none."""


class Desk:
    """This one accepts every booking, and only remembers it."""

    def __init__(self) -> None:
        self.references: dict[str, str] = {}

    def book(self, order: Order, suggested: str) -> str:
        """The reference."""
        self.references[order.domain] = suggested
        return suggested

    def cancel(self, domain: str) -> str | None:
        """The reference of the domain's latest booking, if there was one."""
        return self.references.pop(domain, None)
