"""The rows of a table that meet typed constraints, and the figures in their cells."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import Topic
from parlour.english import singular
from parlour.sim.kernel import acts as kernel
from parlour.world.codec import Codec
from parlour.world.lexicon import fold
from parlour.world.spec import TIME_SUFFIX
from parlour.world.world import World

from .encoding import domain_number, encode_user, slot_number

Filters = tuple[tuple[Intent, str, str], ...]  # an intent, a slot and a value


class TableSearch:
    """Queries over one domain's table. The kernel does the matching."""

    def __init__(self, world: World, domain: str) -> None:
        self.world = world
        self.domain = domain
        self.spec = world.spec.domains[domain]
        self.number = domain_number(world, domain)
        self.table = world.tables[self.number]
        self.available = lru_cache(maxsize=64)(self._available)

    def rows(self, constraints: Iterable[Act]) -> Array:
        """The numbers of the rows that meet them all, in file order."""
        constraints = list(constraints)
        relations = [act for act in constraints if not self.is_filter(act)]
        coded = encode_user(Codec(self.world), relations)
        return self.world.search(self.number, coded, self.available(self.filters(constraints)))

    def ranked(self, topic: Topic) -> Array:
        """The rows that meet a topic's constraints, in the order that the user asked for."""
        rows = self.rows(topic.constraints)
        return self.ordered(rows, topic.order) if topic.order else rows

    def shortlist(self, topic: Topic) -> tuple[int, list[int]]:
        """How many rows match, and the first few."""
        return topic.count, topic.rows

    def ordered(self, rows: Array, order: Act) -> Array:
        """Sorted by a Lowest or a Highest. Rows with no figure there come last."""
        codes = self.codes(order.slot)[rows]
        sign = 1 if order.intent == Intent.LOWEST else -1
        ties = [sign * self.codes(finer)[rows] for finer in self.finer_than(order.slot)]
        return rows[np.lexsort((*ties, sign * codes, codes < kernel.TIME))]

    def finer_than(self, slot: str) -> list[str]:
        """The column that settles a tie in this one, if any: a date's time, or a year's date."""
        slots = self.spec.slots
        if slots[slot].words == "year":
            return [name for name in self.spec.columns if slots[name].words == "date"][:1]
        return [name for name in self.spec.columns if name == slot + TIME_SUFFIX]

    def is_filter(self, act: Act) -> bool:
        """Whether it is a constraint that the kernel has no relation for."""
        is_about_words = act.intent == Intent.EXCLUDE and self.spec.slots[act.slot].description
        return act.intent == Intent.CONTAINS or is_about_words

    def filters(self, constraints: Iterable[Act]) -> Filters:
        return tuple((c.intent, c.slot, c.value) for c in constraints if self.is_filter(c))

    def _available(self, filters: Filters) -> Array:
        """The set of rows that pass the filters, as the kernel starts a search from it."""
        available = self.world.arrays.available[self.number].copy()
        for intent, slot, value in filters:
            passes = self._containing(slot, value) == (intent == Intent.CONTAINS)
            available &= as_bits(passes, len(available))
        return available

    def _containing(self, slot: str, value: str) -> Array:
        """[row]: whether the cell has this item or, failing any such, these words."""
        has = np.zeros(len(self.table), bool)
        if self.spec.slots[slot].separator:
            has[self.rows([Act(Intent.INFORM, self.domain, slot, value)])] = True
        if has.any():
            return has
        column = self.table.columns[slot]
        wanted = singular(fold(value))
        texts = [fold(text) for text in column.texts]
        word_start = re.compile(rf"(?<!\w){re.escape(wanted)}")
        found = np.array([bool(word_start.search(text)) for text in texts])
        if len(wanted) == 1 or not found.any():  # a letter, or part of a word
            found = np.array([wanted in text for text in texts])
        return found[column.codes]

    def codes(self, slot: str) -> Array:
        """[row]: the column's values as the kernel compares them. Figures are TIME or more."""
        return self.world.codes(self.domain, slot)

    def is_live(self, slot: str) -> bool:
        """Whether the column's values are not the table's, so that the kernel cannot rank them."""
        return False

    def figures(self, slot: str, rows: Array) -> Array:
        """The codes of those of the rows that have a number, time or date in the column."""
        codes = self.codes(slot)[rows]
        return codes[codes >= kernel.TIME]

    def code(self, slot: str, value: str) -> int:
        return Codec(self.world).lexicon.encode(self.spec.slots[slot], value)

    def is_special(self, slot: str, value: str) -> bool:
        """Whether the value is "dontcare", "the same day" or the like, and no value itself."""
        field = self.world.schema.fields[slot_number(self.world, self.domain, slot)]
        return Codec(self.world).constraint(field, value) < kernel.TEXT

    def spell(self, slot: str, code: int) -> str:
        return self.world.lexicon.decode(self.spec.slots[slot], int(code))

    def cell(self, row: int, slot: str) -> str:
        return self.table.columns[slot][row]

    def shown(self, row: int, slot: str) -> str:
        """A cell as the owner's table wrote it."""
        return self.world.shown(self.domain, row, slot)

    def has_own_name(self, row: int) -> bool:
        """Whether no other row has this one's name."""
        if not self.spec.key:
            return False
        return self._namesakes[self.table.columns[self.spec.key].codes[row]] == 1

    @cached_property
    def _namesakes(self) -> list[int]:
        return self.table.columns[self.spec.key].counts.tolist()

    def fact(self, row: int, slot: str, intent: Intent = Intent.INFORM) -> Act:
        """The agent's act that states a cell, or that points at a row if the slot is empty."""
        value = self.cell(row, slot) if slot else ""
        if slot and self.codes(slot)[row] == kernel.UNKNOWN:
            value = "unknown"
        return Act(intent, self.domain, slot, value, row=int(row))

    def values(self, slot: str, rows: Array) -> Sequence[str]:
        """The distinct cells of these rows or, of a list, the items. The commonest come first."""
        column = self.table.columns[slot]
        counts = np.bincount(column.codes[rows], minlength=len(column.texts))
        separator = self.spec.slots[slot].separator
        distinct: dict[str, str] = {}
        for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            text = column.texts[code]
            for item in text.split(separator) if separator else [text]:
                distinct.setdefault(fold(item), item.strip())
        distinct.pop("", None)
        return list(distinct.values())


def as_bits(passes: Array, words: int) -> Array:
    """A flag for each row, as one of the kernel's sets of rows."""
    padded = np.zeros(64 * words, bool)
    padded[: len(passes)] = passes
    return np.packbits(padded, bitorder="little").view(np.uint64)


def searches_of(world: World) -> dict[str, TableSearch]:
    """One for each domain that has a table. They are made once, and all stages share them."""
    if not world.searches:
        tables = [name for name, spec in world.spec.domains.items() if spec.table]
        world.searches = {name: TableSearch(world, name) for name in tables}
    return world.searches
