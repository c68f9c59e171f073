"""What the scripted expert remembers of a customer's wishes, and how it puts them to a tool."""

from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from parlour.agent.encoding import slot_number
from parlour.agent.tools.columns import Columns
from parlour.agent.tools.tool import Json
from parlour.dialogue.acts import DONT_CARE, ORDERS, RELATIONS, Act, Intent, position_in
from parlour.sim.kernel import acts as kernel
from parlour.tables.values import parse_number
from parlour.world.codec import Codec
from parlour.world.spec import Slot, split_names
from parlour.world.world import World

_BOUNDS = {"at least": Intent.AT_LEAST, "at most": Intent.AT_MOST}


@dataclass
class Wishes:
    """In one domain."""

    columns: Columns
    constraints: dict[str, list[Act]] = field(default_factory=dict)
    """By slot. None are left of one that the customer does not care about."""
    order: Act | None = None
    details: dict[str, str] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    """Every column that the customer has asked for."""
    rejected: list[str] = field(default_factory=list)
    to_book: bool = False
    shown: list[Json] = field(default_factory=list)
    """The rows that "the second one" counts among."""
    offer: Json | None = None
    searched_with: Json | None = None
    booking: Json | None = None
    """The arguments that it was booked with, and its reference."""

    def name_of(self, row: Json | None) -> str:
        """Of a row that a search returned, if it has one."""
        key = self.columns.spec.key
        return row[self.columns.names[key]] or "" if row and key else ""

    def take(self, rows: list[Json], is_list: bool) -> None:
        """Put the first row of a search on offer."""
        self.searched_with = self.search()
        self.offer = rows[0] if rows else None
        earlier = [] if is_list else [row for row in self.shown if row not in rows]
        self.shown = earlier + rows

    def choose(self, position: str) -> None:
        """Put a row that was shown back on offer, even if it was turned down."""
        self.offer = position_in(self.shown, position) or self.offer
        self.rejected = [name for name in self.rejected if name != self.name_of(self.offer)]
        self.searched_with = self.search()

    def of_interest(self) -> list[str]:
        """The columns to tell of a new row. Of a trip, they include where and when it goes."""
        spec = self.columns.spec
        slots = [slot for slot, acts in self.constraints.items() if acts] + self.asked
        if self.order:
            slots.append(self.order.slot)
        return slots if spec.venue else slots + spec.searched

    def value_of(self, slot: str) -> str:
        plain = [act.value for act in self.constraints.get(slot, [])]
        return self.details.get(slot) or "".join(plain[:1])

    def missing(self) -> list[str]:
        """The slots that the domain needs before a search, and that were not given."""
        spec = self.columns.spec
        if self.constraints.get(spec.key):
            return []
        needs = [split_names(need) for need in spec.needs]
        return [need[0] for need in needs if self.constraints.keys().isdisjoint(need)]

    def filters(self) -> Json:
        """The arguments of a count."""
        columns = self.columns
        by_meaning = {(own.slot, own.relation): name for name, own in columns.filters.items()}
        wanted: dict[str, list[Any]] = {}
        excluded: dict[str, list[Any]] = {}
        if self.rejected:
            excluded[columns.names[columns.spec.key]] = [*self.rejected]
        for act in chain.from_iterable(self.constraints.values()):
            slot = columns.spec.slots[act.slot]
            if act.intent == Intent.EXCLUDE:
                excluded.setdefault(columns.names[act.slot], []).append(as_json(slot, act.value))
            else:
                name = by_meaning.get((act.slot, self._relation(act)), columns.names[act.slot])
                wanted.setdefault(name, []).append(as_json(slot, act.value))
        filters = {name: own[0] if len(own) == 1 else own for name, own in wanted.items()}
        return filters | {"exclude": excluded} if excluded else filters

    def search(self) -> Json:
        """The arguments of a search."""
        return self.filters() | self._sorting()

    def _sorting(self) -> Json:
        """As the customer asked or else, given a bound on a time, the nearest to it first."""
        order = self.order
        for slot, acts in self.constraints.items():
            if order is None and acts and self.columns.spec.slots[slot].kind == "time":
                is_latest = self._relation(acts[0]) == Intent.AT_MOST
                order = Act(Intent.HIGHEST if is_latest else Intent.LOWEST, slot=slot)
        if order is None:
            return {}
        sorting: Json = {"sort_by": self.columns.names[order.slot]}
        return sorting | {"descending": True} if order.intent == Intent.HIGHEST else sorting

    def arguments(self, values: dict[str, str]) -> Json:
        """Values by slot, as a tool takes them."""
        slots = self.columns.spec.slots
        return {self.columns.names[name]: as_json(slots[name], values[name]) for name in values}

    def _relation(self, act: Act) -> Intent:
        if act.intent != Intent.INFORM:
            return act.intent
        return _BOUNDS.get(self.columns.spec.slots[act.slot].search or "", act.intent)


def as_json(slot: Slot, value: str) -> Any:
    """In the type that the slot's parameter has."""
    if slot.flag and slot.aliases.get(value, value).lower() in ("yes", "no"):
        return slot.aliases.get(value, value).lower() == "yes"
    number = parse_number(value) if slot.kind == "number" else None
    if number is None:
        return value
    return int(number) if number == int(number) else float(number)


class WishTracker:
    """The wishes in every domain."""

    def __init__(self, world: World, columns: dict[str, Columns]) -> None:
        self._codec = Codec(world)
        self.domains = {name: Wishes(own) for name, own in columns.items()}
        self._latest: dict[str, str] = {}  # the value last given, by the slot's name

    def hear(self, acts: list[Act]) -> None:
        """Take in a turn's constraints, details and questions."""
        renewed = set()
        for act in acts:
            if act.intent == Intent.RESTART:
                for name in [act.domain] if act.domain else self.domains:
                    old = self.domains[name]
                    self.domains[name] = Wishes(old.columns, booking=old.booking)
            if not act.domain:
                continue
            wishes = self.domains[act.domain]
            is_slot = act.slot in wishes.columns.spec.slots
            if act.intent in RELATIONS and is_slot:
                if (act.domain, act.slot) not in renewed:
                    wishes.constraints.pop(act.slot, None)
                renewed.add((act.domain, act.slot))
                self._hear_value(wishes, replace(act, value=self._resolved(act)))
            elif act.intent == Intent.REQUEST and is_slot:
                wishes.asked = [*dict.fromkeys([*wishes.asked, act.slot])]
            elif act.intent == Intent.CLEAR:
                wishes.constraints.pop(act.slot, None)
            elif act.intent in ORDERS:
                wishes.order = act
            elif act.intent == Intent.ANOTHER and wishes.name_of(wishes.offer):
                wishes.rejected.append(wishes.name_of(wishes.offer))
            elif act.intent == Intent.REFER:
                wishes.choose(act.value)
            elif act.intent in (Intent.BOOK, Intent.CANCEL):
                wishes.to_book = act.intent == Intent.BOOK

    def _hear_value(self, wishes: Wishes, act: Act) -> None:
        is_definite = act.value not in (DONT_CARE, "")
        if wishes.columns.spec.slots[act.slot].booking:
            if is_definite:
                wishes.details[act.slot] = act.value
                wishes.to_book = True
        else:
            held = wishes.constraints.setdefault(act.slot, [])
            if is_definite:
                held.append(act)
        if is_definite:
            self._latest[act.slot] = act.value

    def _resolved(self, act: Act) -> str:
        """What "the inn" or "the same day" stands for."""
        world = self._codec.world
        slot = world.schema.fields[slot_number(world, act.domain, act.slot)]
        code = self._codec.constraint(slot, act.value)
        if code == kernel.SAME:
            return self._latest.get(act.slot, "")
        for number, other in enumerate(self.domains.values()):
            if code == kernel.VENUE_OF + number:
                return other.name_of(other.offer)
            if code == kernel.SAME_AS + number:
                return other.value_of(act.slot)
        return act.value
