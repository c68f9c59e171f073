"""parlour forget"""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Annotated

from tyro.conf import Positional, arg

from parlour.errors import InputError, require_within
from parlour.runs.report import Section
from parlour.store.erasure import Erased, erase
from parlour.store.store import Store

from .common.stores import open_store
from .common.terminal import Json, answer, parse


@dataclass(frozen=True)
class Forget:
    """Delete dialogues for good, with their bookings, events and corrections. Stock stays sold."""

    agent: Positional[str]
    """The table, world or run that was served, or the file or URL that --store named."""
    customer: str | None = None
    """The id that your site signed for a customer."""
    contact: str | None = None
    """An email address or a phone number that a customer gave."""
    booking: str | None = None
    """A reference. The dialogue that made it is deleted."""
    older_than: Annotated[float | None, arg(metavar="DAYS")] = None
    """All that have been idle for so many days, unless they have a booking for a day to come."""
    dry_run: bool = False
    """Only count what would be deleted."""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Forget, "forget", arguments)
    if [args.customer, args.contact, args.booking, args.older_than].count(None) != 3:
        raise InputError("give one of --customer, --contact, --booking and --older-than")
    age = None
    if args.older_than is not None:
        require_within(args, 0, 36_500, "older_than")
        age = timedelta(days=args.older_than)
    with open_store(args.agent) as store:
        erased = erase(
            store.database,
            customer=args.customer,
            contact=args.contact,
            dialogue=None if args.booking is None else _dialogue_of(store, args.booking),
            older_than=age,
            dry_run=args.dry_run,
        )
    content = asdict(erased) | {"dry_run": args.dry_run, "store": store.name}
    answer(args.json, content, lambda: [_table(erased, store.name, args.dry_run)])


def _dialogue_of(store: Store, reference: str) -> str:
    dialogue = store.bookings.dialogue_of(reference.upper())
    if dialogue is None:
        raise InputError(f"{store.name}: no booking {reference!r}")
    return dialogue


def _table(erased: Erased, store: str, dry_run: bool) -> Section:
    counts = {
        "dialogues": erased.dialogues,
        "bookings": erased.bookings,
        "undelivered events": erased.events,
        "corrections": erased.corrections,
    }
    if erased.kept:
        counts["dialogues kept for a booking to come"] = erased.kept
    title = f"Would be deleted from {store}" if dry_run else f"Deleted from {store}"
    return Section(title, (), [(name, f"{count:,}") for name, count in counts.items()])
