"""Words for one domain's rows, cells and constraints."""

import re
from collections.abc import Sequence
from datetime import date

from parlour.dialogue.acts import DONT_CARE, Act, Intent
from parlour.english import joined, plural
from parlour.world.lexicon import fold
from parlour.world.world import World

from .columns import filled, flag_modifier, flag_predicate, wording_of

MAX_HEADLINES = 4
_BOUNDS = {
    Intent.AT_LEAST: ("at least {}", "{} or later"),
    Intent.AT_MOST: ("at most {}", "{} or earlier"),
    Intent.ABOVE: ("over {}", "after {}"),
    Intent.BELOW: ("under {}", "before {}"),
}


class Phrases:
    def __init__(self, world: World, domain: str) -> None:
        self.world = world
        self.domain = domain
        self.spec = world.spec.domains[domain]
        self.noun = self.spec.words
        self.wordings = {
            name: wording_of(self.spec, slot) for name, slot in self.spec.slots.items()
        }
        headlines = [name for name in self.spec.columns if self.wordings[name].is_headline]
        self.headlines = [name for name in headlines if name != self.spec.key][:MAX_HEADLINES]

    def words(self, slot: str) -> str:
        """What a slot is called. An abbreviation keeps its capitals."""
        words = self.spec.slots[slot].words
        return slot if slot.isupper() and slot.lower() == words and len(slot) <= 4 else words

    def cell(self, row: int, slot: str) -> Act:
        return Act(
            Intent.INFORM, self.domain, slot, self.world.cell(self.domain, row, slot), row=row
        )

    def value(self, act: Act) -> str:
        """A cell as its table wrote it, or a value with its unit."""
        slot = self.spec.slots[act.slot]
        if act.row is not None and act.slot in self.spec.columns:
            text = self.world.shown(self.domain, act.row, act.slot) or "unknown"
            return joined(text.split(", ")) if slot.separator else text
        if slot.kind == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", act.value):
            day = date.fromisoformat(act.value)
            return f"{day:%A} {day.day} {day:%B} {day.year}"
        if slot.unit and re.fullmatch(r"-?[\d.]+", act.value):
            return slot.unit.replace("{}", act.value)
        return act.value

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
        return name if self.spec.venue else f"{self.noun} {name}"

    def predicate(self, act: Act) -> str:
        """ "costs $20", or nothing if the column has no verb."""
        if (truth := self.truth(act)) is not None:
            return flag_predicate(self.words(act.slot), truth)
        template = self.wordings[act.slot].predicate
        return filled(template, self.value(act)) if template else ""

    def modifiers(self, row: int, slots: Sequence[str]) -> str:
        """Some cells of a row, to follow its name: "from Ashby to Corwen, at $12"."""
        return self.after_the_noun([self.cell(row, slot) for slot in slots])

    def after_the_noun(self, cells: Sequence[Act]) -> str:
        ends = {"origin": 0, "destination": 1}
        cells = sorted(cells, key=lambda cell: ends.get(self.spec.slots[cell.slot].role or "", 2))
        phrases = [self._modifier(cell) for cell in cells if cell.value not in ("", "unknown")]
        return re.sub(r"^(from [^,]*), (?=to )", r"\1 ", ", ".join(phrases))

    def _modifier(self, act: Act) -> str:
        if (truth := self.truth(act)) is not None:
            return flag_modifier(self.words(act.slot), truth, is_plural=False)
        template = self.wordings[act.slot].modifier
        if template in ("", "{}"):
            template = f"with {self.words(act.slot)} {{}}"
        return filled(template, self.value(act))

    def search(self, constraints: Sequence[Act], is_plural: bool) -> str:
        """The rows that constraints stand for: "red wines from France under $20"."""
        before = []
        after = []
        for slot in dict.fromkeys(act.slot for act in constraints):
            own = [act for act in constraints if act.slot == slot]
            if self._is_adjective(own):
                before.append(joined([act.value for act in own], "or"))
            else:
                after.append(self.constraint(own, is_plural))
        after.sort(
            key=lambda phrase: (phrase.startswith(("with", "that ")), phrase.startswith("to "))
        )
        tail = re.sub(r"( with (?:(?! with ).)*) with ", r"\1 and ", " ".join(["", *after]))
        noun = plural(self.noun) if is_plural else self.noun
        return " ".join([*before, noun]) + tail

    def _is_adjective(self, own: Sequence[Act]) -> bool:
        is_plain = all(act.intent == Intent.INFORM and self.truth(act) is None for act in own)
        is_short = all(len(act.value.split()) <= 2 and act.value[:1].isalpha() for act in own)
        has_phrase = bool(self.spec.slots[own[0].slot].phrase)
        return (
            is_plain and is_short and self.wordings[own[0].slot].modifier == "{}" and not has_phrase
        )

    def constraint(self, own: Sequence[Act], is_plural: bool = True) -> str:
        """One slot's constraints, to follow a noun."""
        name = own[0].slot
        slot = self.spec.slots[name]
        words = self.words(name)
        if own[0].value == DONT_CARE:
            return f"with any {words}"
        if (truth := self.truth(own[0])) is not None:
            return flag_modifier(words, truth == (own[0].intent != Intent.EXCLUDE), is_plural)

        def values(intent: Intent) -> list[str]:
            return [self.value(act) for act in own if act.intent == intent]

        template = self.wordings[name].modifier
        if slot.description or (values(Intent.CONTAINS) and not slot.separator):
            quoted = [f'"{value}"' for value in values(Intent.CONTAINS) + values(Intent.INFORM)]
            lacked = [f'"{value}"' for value in values(Intent.EXCLUDE)]
            parts = [
                f"with {joined(quoted)}" if quoted else "",
                f"without {joined(lacked, 'or')}" if lacked else "",
            ]
            return f"{' and '.join(filter(None, parts))} in the {words}"
        if slot.separator and not template:
            template = "with {}"
        wanted = joined(values(Intent.INFORM), "or") or joined(values(Intent.CONTAINS))
        bounds = [
            filled(_BOUNDS[act.intent][slot.kind != "number"], self.value(act))
            for act in own
            if act.intent in _BOUNDS
        ]
        refused = joined(values(Intent.EXCLUDE), "or")
        if slot.phrase and wanted and not (bounds or refused):
            return filled(slot.phrase, wanted)
        if template in ("", "{}"):
            parts = [wanted, *bounds, f"other than {refused}" if refused else ""]
            return f"with {words} {' and '.join(filter(None, parts))}"
        phrases = []
        if bounds:  # "leaving after 10:00" and "under $20" have no "at"
            is_bare = not bounds[0][0].isdigit()
            form = re.sub(r"\b(at|on) \{\}", "{}", template) if is_bare else template
            if form.startswith("{}") and slot.kind == "number":
                form = f"costing {form}"
            phrases.append(filled(form, " and ".join(bounds)))
        if wanted:
            phrases.append(filled(template, wanted))
        if refused:
            is_had = template.startswith("with ")
            phrases.append(
                filled(f"without{template[4:]}" if is_had else f"not {template}", refused)
            )
        return " and ".join(phrases)

    def extreme(self, order: Act) -> str:
        """ "the cheapest", or "the one with the lowest ABV"."""
        wording = self.wordings[order.slot]
        is_lowest = order.intent == Intent.LOWEST
        if adjective := wording.lowest if is_lowest else wording.highest:
            return f"the {adjective}"
        poles = ("lowest", "highest")
        if self.spec.slots[order.slot].kind != "number":
            poles = ("earliest", "latest")
        return f"the one with the {poles[not is_lowest]} {self.words(order.slot)}"


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
