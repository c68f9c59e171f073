"""Carries out tool calls. Whatever a model sends, it gets a result or an error that it can mend."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from random import Random

from parlour.agent.availability import in_stock
from parlour.bookings.changes import row_of
from parlour.bookings.ledger import Booking
from parlour.bookings.orders import stated
from parlour.bookings.proposals import Declined, Ledgers, Proposals
from parlour.dialogue.acts import Intent
from parlour.dialogue.state import Proposal
from parlour.english import joined
from parlour.errors import unknown
from parlour.nlg.system import SystemNLG
from parlour.world.spec import split_names

from .catalogue import Catalogue
from .columns import value_of
from .rows import TableTools
from .tool import Json, Tool, ToolError

_READ_BACK = "Read this back, and confirm it only after a yes."


@dataclass(frozen=True)
class ServiceOrder:
    """What was ordered of a service, such as a cab, and what it supplied. Both are by slot."""

    ordered: dict[str, str]
    supplied: dict[str, str]


class Toolbox:
    """A catalogue's tools, at work on some ledgers. A `seed` fixes codes and references."""

    def __init__(
        self,
        catalogue: Catalogue,
        ledgers: Ledgers,
        seed: int,
        clock: Callable[[], datetime] = datetime.now,
    ) -> None:
        self.catalogue = catalogue
        self.world = catalogue.world
        self.orders: dict[str, ServiceOrder] = {}
        """The latest of each service."""
        self._proposals = Proposals(self.world, ledgers, seed)
        self._ledgers = ledgers
        self._seed = seed
        self._clock = clock

    def call(self, name: str, arguments: object) -> Json:
        """The result, or `{"error": ...}`. The arguments are an object, or its JSON."""
        try:
            if name not in self.catalogue.tools:
                raise ToolError(unknown("tool", name[:80], self.catalogue.tools))
            tool = self.catalogue.tools[name]
            return self._run(tool, tool.checked(arguments))
        except ToolError as error:
            return {"error": str(error)}
        except Declined as declined:
            reasons = [act for act in declined.acts if act.intent != Intent.REQUEST]
            return {"error": f"Nothing was done. {SystemNLG(self.world)(reasons)}"}

    def _run(self, tool: Tool, arguments: Json) -> Json:
        match tool.verb:
            case "search":
                return self._table(tool.domain, arguments).search(arguments)
            case "count":
                return self._table(tool.domain, arguments).count(arguments)
            case "look_up":
                domain, row = self.row_of(arguments["row_id"])
                return self._table(domain, {}).look_up(row)
            case "order":
                return self._order(tool.domain, arguments)
            case "book":
                row = self._row_in(tool.domain, arguments["row_id"])
                details = self._values(tool.domain, arguments)
                return self._propose(Proposal("book", tool.domain, row, details))
            case "change":
                return self._propose(self._change(tool.domain, arguments))
            case "cancel":
                return self._propose_to_cancel(self._booking(arguments["reference"]))
            case _:
                return self._confirm(str(arguments["proposal"]).strip().upper())

    def _table(self, domain: str, arguments: Json) -> TableTools:
        """As much of it as is in stock, on any day or at any time that the arguments give."""
        columns = self.catalogue.columns[domain]
        names = [columns.names[slot] for slot in columns.sitting]
        sitting = self._values(domain, {name: arguments[name] for name in arguments.keys() & names})
        now = self._clock()
        search = in_stock(self.catalogue.searches[domain], self._ledgers.for_new(), now, sitting)
        return TableTools(search, columns, now)

    def row_of(self, row_id: object) -> tuple[str, int]:
        """The domain and the number of a row."""
        match = re.fullmatch(r"(\w+)-([0-9]{1,9})", str(row_id).strip())
        for domain, search in self.catalogue.searches.items():
            is_its = match and match[1] == self.catalogue.columns[domain].name
            if match and is_its and int(match[2]) < len(search.table):
                return domain, int(match[2])
        raise ToolError(f"no row has the row_id {row_id!r:.60}; take one from a search")

    def _row_in(self, domain: str, row_id: object) -> int:
        found_in, row = self.row_of(row_id)
        if found_in != domain:
            search = f"search_{self.catalogue.columns[domain].name}"
            raise ToolError(f"{row_id} is in another table; take the row_id from {search}")
        return row

    def _values(self, domain: str, arguments: Json) -> dict[str, str]:
        """The arguments that stand for slots, by slot."""
        columns = self.catalogue.columns[domain]
        return {
            slot: value_of(name, columns.spec.slots[slot], arguments[name], self._clock())
            for slot, name in columns.names.items()
            if name in arguments
        }

    def _named(self, domain: str, values: dict[str, str]) -> Json:
        names = self.catalogue.columns[domain].names
        return {names.get(slot, slot): value for slot, value in values.items()}

    def _order(self, domain: str, arguments: Json) -> Json:
        columns = self.catalogue.columns[domain]
        ordered = self._values(domain, arguments)
        for need in map(split_names, columns.spec.needs):
            if ordered.keys().isdisjoint(need):
                names = joined([columns.names[slot] for slot in need], "or")
                raise ToolError(f"the order needs {names}; ask the customer if need be")
        rng = Random(f"{self._seed} {domain}")
        supplied = {}
        for name, slot in columns.spec.slots.items():
            if slot.digits and not slot.search:
                supplied[name] = str(rng.randrange(10 ** (slot.digits - 1), 10**slot.digits))
            elif slot.values and not slot.search:
                [supplied[name]] = rng.choices([*slot.values], [*slot.values.values()])
        self.orders[domain] = ServiceOrder(ordered, supplied)
        return {"status": "ordered", **self._named(domain, ordered | supplied)}

    def _booking(self, reference: object) -> Booking:
        booking = self._proposals.booking(str(reference).strip().upper()[:80])
        if booking is None or booking.domain not in self.catalogue.searches:
            raise ToolError(
                f"no standing booking has the reference {reference!r:.60}; "
                "give the one that confirm returned last"
            )
        return booking

    def _change(self, domain: str, arguments: Json) -> Proposal:
        booking = self._booking(arguments["reference"])
        if booking.domain != domain:
            raise ToolError(f"use change_{self.catalogue.columns[booking.domain].name} for it")
        if "row_id" in arguments:
            row: int | None = self._row_in(domain, arguments["row_id"])
        else:
            row = row_of(self.world, booking)
        if row is None:
            raise ToolError("what was booked has left the table; give another row_id, or cancel")
        details = booking.details | self._values(domain, arguments)
        return Proposal("change", domain, row, details, [booking.reference])

    def _propose(self, proposal: Proposal) -> Json:
        code = self._proposals.propose(proposal, self._clock())
        facts = {act.slot: act.value for act in stated(self.world, proposal) if act.slot}
        return {"proposal": code, **self._named(proposal.domain, facts), "next": _READ_BACK}

    def _propose_to_cancel(self, booking: Booking) -> Json:
        proposal = Proposal("cancel", booking.domain, targets=[booking.reference])
        code = self._proposals.propose(proposal, self._clock())
        return {"proposal": code, **self._described(booking), "next": _READ_BACK}

    def _confirm(self, code: str) -> Json:
        if code not in self._proposals:
            raise ToolError(f"no proposal has the code {code!r:.60}; propose first, then confirm")
        outcome = self._proposals.confirm(code, self._clock())
        if outcome.made:
            status = "changed" if outcome.ended else "booked"
            return {"status": status, **self._described(outcome.made)}
        assert outcome.ended
        return {"status": "cancelled", **self._described(outcome.ended)}

    def _described(self, booking: Booking) -> Json:
        key = self.world.spec.domains[booking.domain].key
        facts = {key: booking.name, **booking.details} if key else booking.details
        return {"reference": booking.reference, **self._named(booking.domain, facts)}
