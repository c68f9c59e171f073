"""Fill the simulator's arrays from a world's description."""

import re
from collections.abc import Iterable

import numpy as np

from parlour.arrays import Array
from parlour.sim.behaviour import Behaviour
from parlour.sim.kernel import acts, layout
from parlour.sim.kernel.acts import NO_SLOT, NOWHERE
from parlour.tables.table import Table

from .index import Index, every_row, words_for
from .lexicon import Lexicon
from .positions import Positions, lay_out
from .schema import Field, Schema
from .spec import Domain, Link, Spec, split_names
from .vocabulary import MAX_ATOMS, Atom

_SEARCH = {
    None: layout.NOT_SEARCHED,
    "equal": acts.INFORM,
    "at least": acts.AT_LEAST,
    "at most": acts.AT_MOST,
}
_ORDER = {"any": layout.ANY_ORDER, "earlier": layout.EARLIER, "just before": layout.JUST_BEFORE}
_VENUE_BACK = {None: 0, "last": 1, "previous": 2}
WORDY = 32  # characters in a column's average cell
_COSTS = re.compile(r"\b(price|cost|fare|fee|rent|rate)s?\b")


class SpecProblem(Exception):
    """Something in `world.toml` that shows only once its values are read."""


class Lists:
    """Builds `CompiledWorld.lists`."""

    def __init__(self, start: Iterable[int] = ()) -> None:
        self.items = list(start)

    def add(self, items: Iterable[int]) -> int:
        items = list(items)
        self.items += [len(items), *items]
        return len(self.items) - len(items) - 1


class Compiler:
    def __init__(self, spec: Spec, schema: Schema, lexicon: Lexicon) -> None:
        self.spec, self.schema, self.lexicon = spec, schema, lexicon
        self.lists = Lists()
        self.outcomes: list[tuple[int, float, int]] = []

    def compile(
        self, tables: dict[int, Table], user_acts: list[Atom], atoms: list[Atom]
    ) -> tuple[layout.CompiledWorld, Positions]:
        """The rules come without an action table; `action_table.with_actions` adds one."""
        spec, schema = self.spec, self.schema
        lists = sum(bool(field.spec.separator) for field in schema.fields)
        slots = np.zeros(len(schema.fields) + lists, layout.SLOT)
        slots["members"] = np.arange(len(slots))
        self.index = index = Index(schema, tables, self.lexicon, slots)
        for field in schema.fields:
            self._slot(slots[field.number], field)
        domains = np.zeros(len(schema.domains), layout.DOMAIN)
        for number in range(len(domains)):
            self._domain(domains[number], number, len(tables.get(number, ())))
            self._roles(domains[number], slots, number, tables.get(number))
        links = np.array([self._link(link) for link in spec.links], layout.LINK)

        names = spec.vocabulary.counted
        counted = list(tables) if names is None else [schema.domain_names.index(n) for n in names]
        positions = lay_out(schema, user_acts, atoms, counted, domains, slots)
        orders = self._sets(spec.orders, {name: n for n, name in enumerate(schema.domain_names)})
        widest = max(map(len, schema.slots))
        # One action may answer for every slot, and name several rows besides.
        room = max(MAX_ATOMS, 2 + widest) + widest + layout.MAX_SHOWN
        summary = (orders, positions.terminated, room, spec.references == "row", False)
        atom_records, atom_slot, atom_of = self._atoms(atoms, positions.first_system_act)
        return layout.CompiledWorld(
            summary=np.array([summary], layout.SUMMARY),
            domains=domains,
            slots=slots,
            cells=index.cells,
            order=index.order,
            levels=index.levels,
            bits=index.bits,
            available=every_row(domains["rows"].tolist()),
            outcomes=np.array(self.outcomes, layout.OUTCOME),
            links=links,
            lists=np.array(self.lists.items, np.int32),
            behaviour=Behaviour().as_record(),
            atoms=atom_records,
            atom_slot=atom_slot,
            atom_of=atom_of,
            heard_at=self._heard_at(positions),
            actions=np.zeros(0, np.int32),
            possible=np.zeros((0, 0, 0, 0), bool),
            playable=np.zeros((0, 0), bool),
        ), positions

    def _distribution(self, values: list[int], weights: Iterable[float]) -> int:
        cumulative = np.cumsum(list(weights))
        shares = cumulative / cumulative[-1]
        self.outcomes += [(v, share, len(values)) for v, share in zip(values, shares, strict=True)]
        return len(self.outcomes) - len(values)

    def _sets(self, weights: dict[str, float], numbers: dict[str, int]) -> int:
        starts = [self.lists.add(numbers[n] for n in split_names(names)) for names in weights]
        return self._distribution(starts, weights.values())

    def _value(self, field: Field, text: str) -> int:
        try:
            code = self.lexicon.encode_strictly(field.spec, text)
            if code == acts.UNKNOWN:
                raise ValueError(f"{text!r} stands for an empty cell, which no user asks for")
        except ValueError as error:
            place = f"domains.{self.schema.domain_names[field.domain]}.slots.{field.name}"
            raise SpecProblem(f"{place}: {error}") from None
        return code

    def _slot(self, record: Array, field: Field) -> None:
        slot, domain = field.spec, self.schema.domains[field.domain]
        kin = [slots[field.name] for slots in self.schema.slots if field.name in slots]
        needs = [n for n, need in enumerate(domain.needs, 1) if field.name in split_names(need)]
        same = layout.WITH_DOMAIN if "{}" in slot.same else layout.BARE
        values = [self._value(field, text) for text in slot.values]
        _assign(
            record,
            domain=field.domain,
            search=_SEARCH[slot.search],
            detail=slot.booking,
            column=bool(domain.table) and not slot.booking,
            ordered=slot.kind != "text",
            empty_matches=slot.empty_matches,
            overnight=bool(slot.after),
            together=field.name in domain.together,
            same=same if slot.same else layout.NEVER,
            need=needs[0] if needs else 0,
            venue_back=_VENUE_BACK[slot.venue],
            kin=kin[(kin.index(field.number) + 1) % len(kin)],
            digits=slot.digits,
            request=slot.request,
            values=self._distribution(values, slot.values.values()) if values else NOWHERE,
        )

    def _domain(self, record: Array, number: int, rows: int) -> None:
        domain, slots = self.schema.domains[number], self.schema.slots[number]
        _assign(
            record,
            first_slot=min(slots.values()),
            end_slot=max(slots.values()) + 1,
            key=slots[domain.key] if domain.key else NO_SLOT,
            rows=rows,
            words=words_for(rows),
            service=not domain.table,
            venue=domain.venue,
            variants=domain.variants,
            chances=tuple(getattr(domain.users, name) for name in layout.CHANCES.names or ()),
            bookable=bool(domain.details),
            first_choice_fails=domain.first_choice_fails,
            book=domain.book,
            refuse=domain.refuse,
            constraint_sets=self._sets(domain.constraints, slots),
        )

    def _roles(self, record: Array, slots: Array, number: int, table: Table | None) -> None:
        """What each of a domain's slots is to its users."""
        domain, numbers = self.schema.domains[number], self.schema.slots[number]
        sought = dict.fromkeys(domain.searched, 0.0)
        searches = {names: n for names, n in domain.constraints.items() if names != domain.key}
        for names, weight in searches.items():
            for name in split_names(names):
                sought[name] += weight / (sum(searches.values()) or 1)
        sought.pop(domain.key, None)
        for name, share in sought.items():
            slots["sought"][numbers[name]] = share
            cells = table.columns[name].texts[:1000] if table else []
            slots["wordy"][numbers[name]] = sum(map(len, cells)) > WORDY * len(cells)
        # Roughly equal shares keep the table's own order, in which what matters comes first.
        most = max(sought.values(), default=0) or 1
        likeliest = sorted(sought, key=lambda name: -round(4 * sought[name] / most))
        record["features"] = self.lists.add(numbers[name] for name in likeliest)

        itinerary = domain.itinerary if domain.details else []
        record["trip"] = bool(itinerary)
        for name in itinerary:
            slot = domain.slots[name]
            moment = layout.WHAT_TIME if slot.kind == "time" else layout.WHICH_DAY
            slots["itinerary"][numbers[name]] = layout.ROUTE if slot.role else moment
        for name, order in _comparable(domain).items():
            slots["better"][numbers[name]] = order

    def _link(self, link: Link) -> tuple[object, ...]:
        when_slot, when_value = NO_SLOT, acts.NONE
        for path, text in link.when.items():
            when_slot = self.schema.by_path[path]
            when_value = self._value(self.schema.fields[when_slot], text)
        paths = (link.to, link.source, link.plus, link.replaces)
        slots = [self.schema.by_path.get(path, NO_SLOT) for path in paths]
        return (*slots, when_slot, _ORDER[link.order], when_value, link.chance)

    def _by_act(self) -> Array:
        domains, slots = len(self.schema.domains), len(self.schema.fields)
        shape = (acts.INTENTS, domains + acts.SPECIAL_DOMAINS, slots + acts.SPECIAL_SLOTS)
        return np.full(shape, NOWHERE, np.int32)

    def _heard_at(self, positions: Positions) -> Array:
        heard_at = self._by_act()
        for atom, position in positions.user_acts:
            slot = self.schema.find_slot(atom.domain, atom.slot_label)
            if atom.tag == 1 and slot is not None:
                heard_at[atom.intent, atom.domain, slot] = position
        # To the policy, any change to a constraint looks like an Inform.
        changes = (acts.AT_LEAST, acts.AT_MOST, acts.EXCLUDE, acts.CLEAR)
        for intent in (*changes, acts.LOWEST, acts.HIGHEST, acts.SHOW):
            heard_at[intent] = heard_at[acts.INFORM]
        return heard_at

    def _atoms(self, atoms: list[Atom], first_position: int) -> tuple[Array, Array, Array]:
        schema, every = self.schema, range(len(self.schema.domains))
        records = np.zeros(len(atoms), layout.ATOM)
        atom_slot = np.full((len(atoms), len(every) + acts.SPECIAL_DOMAINS), NO_SLOT, np.int32)
        atom_of = self._by_act()
        for number, atom in enumerate(atoms):
            records[number] = (atom.intent, atom.domain, atom.tag, first_position + number, NOWHERE)
            shared = atom.domain == acts.BOOKING
            for domain in every if shared else [atom.domain]:
                slot = schema.find_slot(domain, atom.slot_label)
                if slot is None:
                    continue
                atom_slot[number, domain] = slot
                act = (acts.BOOK if atom.intent == acts.OFFER_BOOKED else atom.intent, domain, slot)
                # A domain's own act beats the shared Booking one.
                if atom.tag == 1 and (not shared or atom_of[act] == NOWHERE):
                    atom_of[act] = number
        recommend = atom_of[acts.RECOMMEND]
        atom_of[acts.RECOMMEND] = np.where(recommend == NOWHERE, atom_of[acts.INFORM], recommend)
        return records, atom_slot, atom_of


def _comparable(domain: Domain) -> dict[str, int]:
    """Of two rows users take the cheaper or, where there is no price, the one with more."""
    figures = [name for name in domain.columns if domain.slots[name].kind == "number"]
    if prices := [name for name in figures if _COSTS.search(domain.slots[name].words.lower())]:
        return dict.fromkeys(prices, acts.LOWEST)
    return {name: acts.HIGHEST for name in figures if domain.slots[name].search}


def _assign(record: Array, **fields: object) -> None:
    for name, value in fields.items():
        record[name] = value
