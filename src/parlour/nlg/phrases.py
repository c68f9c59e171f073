"""Words for one domain's rows and cells."""

import re
from collections.abc import Sequence
from datetime import date

from parlour.dialogue.acts import Act, Intent
from parlour.english import plural
from parlour.world.lexicon import fold
from parlour.world.spec import Slot
from parlour.world.world import World

from .columns import ADJECTIVE, filled, flag_modifier, flag_predicate, wordings_of

MAX_HEADLINES = 4


class Phrases:
    def __init__(self, world: World, domain: str) -> None:
        self.world = world
        self.domain = domain
        self.spec = world.spec.domains[domain]
        self.noun = self.spec.words
        self.wordings = wordings_of(self.spec)
        self.is_shop = "quantity" in self.spec.details
        self._stock_column = self.spec.stock.column if self.spec.stock else None
        headlines = [name for name in self.spec.columns if self.wordings[name].is_headline]
        self.headlines = [name for name in headlines if name != self.spec.key][:MAX_HEADLINES]

    def words(self, slot: str) -> str:
        """What a slot is called. An abbreviation keeps its capitals."""
        words = self.spec.slots[slot].words
        return slot if slot.isupper() and slot.lower() == words and len(slot) <= 4 else words

    def topic(self, slot: str) -> str:
        """What a slot is about, as in "I can search by price"."""
        plain = re.sub("^(is|has) ", "", self.words(slot))
        return self.spec.slots[slot].role or self.wordings[slot].topic or plain

    def cell(self, row: int, slot: str) -> Act:
        return Act(
            Intent.INFORM, self.domain, slot, self.world.cell(self.domain, row, slot), row=row
        )

    def cells(self, row: int | None) -> dict[str, str]:
        """A row as its table wrote it, but for the stock, of which the table has only the total."""
        if row is None:
            return {}
        names = [name for name in self.spec.columns if name != self._stock_column]
        return {
            self.spec.slots[name].header or name: self.world.shown(self.domain, row, name)
            for name in names
        }

    def value(self, act: Act) -> str:
        """A cell as its table wrote it, or a value with its unit."""
        slot = self.spec.slots[act.slot]
        if act.row is not None and act.slot in self.spec.columns and act.slot != self._stock_column:
            cell = self.world.shown(self.domain, act.row, act.slot) or act.value
            return filled(_header_unit(act.slot, slot), cell) if _is_bare_number(cell) else cell
        if slot.kind == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", act.value):
            day = date.fromisoformat(act.value)
            return f"{day:%A} {day.day} {day:%B} {day.year}"
        if slot.kind == "number" and _is_bare_number(act.value):
            # A bound that was converted from another unit has more places than anyone wants.
            number = re.sub(r"^(-?[1-9]\d+\.\d\d)\d{3,}$", r"\1", act.value)
            return filled(slot.unit or _header_unit(act.slot, slot), number)
        return act.value

    def choice(self, act: Act) -> str:
        """A value in a list, where a flag is yes or no whatever its table wrote."""
        return {True: "yes", False: "no", None: self.value(act)}[self.truth(act)]

    def truth(self, act: Act) -> bool | None:
        """The value of a yes-or-no column, or None for any other."""
        slot = self.spec.slots[act.slot]
        meaning = fold(slot.aliases.get(act.value, act.value))
        return {"yes": True, "no": False}.get(meaning) if act.slot != self.spec.key else None

    def name(self, row: int | None) -> str:
        """What to call a row. One with no name goes by its headline cells."""
        if row is None:
            return f"the {self.noun}"
        if not self.spec.key:
            return f"the {self.noun} {self.modifiers(row, self.headlines)}".strip()
        name = self.world.shown(self.domain, row, self.spec.key)
        return name if self.spec.venue or self.noun in name.lower() else f"{self.noun} {name}"

    def predicate(self, act: Act) -> str:
        """Such as "costs $20", or nothing if the column has no verb."""
        if (truth := self.truth(act)) is not None:
            return flag_predicate(self.words(act.slot), truth)
        template = self.wordings[act.slot].predicate
        return filled(template, self.value(act)) if template else ""

    def modifiers(self, row: int, slots: Sequence[str]) -> str:
        """Some cells of a row, to follow its name: "from Ashby to Corwen, at $12"."""
        return self.after_the_noun(
            [self.cell(row, own) for own in slots if own != self._stock_column]
        )

    def after_the_noun(self, cells: Sequence[Act]) -> str:
        ends = {"origin": 0, "destination": 1}
        cells = sorted(cells, key=lambda cell: ends.get(self.spec.slots[cell.slot].role or "", 2))
        phrases = [self._modifier(cell) for cell in cells if cell.value not in ("", "?", "unknown")]
        text = re.sub(r"^(from [^,]*), (?=to )", r"\1 ", ", ".join(phrases))
        return re.sub(r"(\bwith [^,]*), with ", r"\1 and ", text)

    def _modifier(self, act: Act) -> str:
        if (truth := self.truth(act)) is not None:
            return flag_modifier(self.words(act.slot), truth, is_plural=False)
        template = self.wordings[act.slot].modifier
        if template in ("", ADJECTIVE):
            template = f"with {self.words(act.slot)} {{}}"
        return filled(template, self.value(act))

    def extreme(self, order: Act) -> str:
        """Such as "the cheapest", or "the one with the lowest ABV"."""
        wording = self.wordings[order.slot]
        is_lowest = order.intent == Intent.LOWEST
        if adjective := wording.lowest if is_lowest else wording.highest:
            return f"the {adjective}"
        poles = ("lowest", "highest")
        if self.spec.slots[order.slot].kind != "number":
            poles = ("earliest", "latest")
        elif plural(self.words(order.slot)) == self.words(order.slot):
            poles = ("fewest", "most")
        return f"the one with the {poles[not is_lowest]} {self.words(order.slot)}"


def _is_bare_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", text))


def _header_unit(name: str, slot: Slot) -> str:
    """The unit in a header such as "Height (cm)", where the slot's words leave it out."""
    unit = re.search(r"[(\[]([^\d()\[\]]{1,6})[)\]]$", name)
    if not unit or slot.kind != "number" or unit[1].lower() in slot.words.split():
        return "{}"
    return f"{unit[1]}{{}}" if unit[1] in "$£€¥" else "{}%" if unit[1] == "%" else f"{{}} {unit[1]}"


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
