"""Numbers for a world's domains and slots, and the names that acts give them."""

from dataclasses import dataclass

from parlour.sim.kernel import acts

from .lexicon import fold
from .spec import Domain, Slot, Spec

INTENT_NAMES = {
    acts.INFORM: "Inform",
    acts.AT_LEAST: "AtLeast",
    acts.AT_MOST: "AtMost",
    acts.EXCLUDE: "Exclude",
    acts.REQUEST: "Request",
    acts.CLEAR: "Clear",
    acts.ANOTHER: "Another",
    acts.RESTART: "Restart",
    acts.LOWEST: "Lowest",
    acts.HIGHEST: "Highest",
    acts.SHOW: "Show",
    acts.RECOMMEND: "Recommend",
    acts.OFFER_BOOK: "OfferBook",
    acts.BOOK: "Book",
    acts.OFFER_BOOKED: "OfferBooked",
    acts.SELECT: "Select",
    acts.NO_OFFER: "NoOffer",
    acts.NO_BOOK: "NoBook",
    acts.BYE: "bye",
    acts.GREET: "greet",
    acts.THANK: "thank",
    acts.REQMORE: "reqmore",
    acts.WELCOME: "welcome",
    acts.AFFIRM: "Affirm",
    acts.DENY: "Deny",
    acts.CHANGE: "Change",
    acts.TERMS: "Terms",
    acts.VERIFY: "Verify",
    acts.COUNT: "Count",
    acts.COMPARE: "Compare",
    acts.REFER: "Refer",
    acts.GIVE_UP: "GiveUp",
    acts.READ_BACK: "ReadBack",
    acts.CONFIRM: "Confirm",
    acts.CANCELLED: "Cancel",
    acts.PARDON: "Notice",  # whose value is "not understood"
}
_INTENTS = {name.casefold(): intent for intent, name in INTENT_NAMES.items()}
_SPECIAL_DOMAINS = {acts.GENERAL: "general", acts.BOOKING: "Booking"}
_SPECIAL_SLOTS = {acts.NO_SLOT: "none", acts.CHOICE: "Choice", acts.REF: "Ref", acts.EVERY: "*"}
NOT_BOOK = "NotBook"  # CANCEL is spelt as an Inform of this slot


@dataclass(frozen=True)
class Field:
    """A slot and where it stands."""

    number: int
    domain: int
    name: str
    spec: Slot


class Schema:
    def __init__(self, spec: Spec) -> None:
        self.domain_names = list(spec.domains)
        self.domains: list[Domain] = list(spec.domains.values())
        self.fields: list[Field] = []
        self.slots: list[dict[str, int]] = []  # per domain, by name
        self.by_path: dict[str, int] = {}  # "hotel.day"
        for domain, (domain_name, about) in enumerate(spec.domains.items()):
            self.slots.append({})
            for name, slot in about.slots.items():
                self.slots[domain][name] = self.by_path[f"{domain_name}.{name}"] = len(self.fields)
                self.fields.append(Field(len(self.fields), domain, name, slot))

        # An act may use words, a name or an act name, in any case; act names win.
        self._domains = {fold(domain.words): number for number, domain in enumerate(self.domains)}
        self._domains |= {fold(name): number for number, name in enumerate(self.domain_names)}
        self._domains |= {fold(self.domain_label(d)): d for d in range(-2, len(self.domains))}
        self._slots = {(f.domain, fold(f.name)): f.number for f in self.fields}
        self._slots |= {(f.domain, fold(f.spec.act)): f.number for f in self.fields}
        self._slots = {(f.domain, fold(f.spec.words)): f.number for f in self.fields} | self._slots
        for domain in range(-2, len(self.domains)):
            self._slots |= {(domain, fold(label)): slot for slot, label in _SPECIAL_SLOTS.items()}

    def domain_label(self, domain: int) -> str:
        return self.domains[domain].act if domain >= 0 else _SPECIAL_DOMAINS[domain]

    def slot_label(self, slot: int) -> str:
        return self.fields[slot].spec.act if slot >= 0 else _SPECIAL_SLOTS[slot]

    def find_domain(self, label: str) -> int | None:
        return self._domains.get(fold(label))

    def find_slot(self, domain: int, label: str) -> int | None:
        known, folded = self._slots, fold(label)
        return known.get((domain, folded), known.get((domain, folded.replace(" ", ""))))

    @staticmethod
    def find_intent(label: str, slot_label: str = "") -> int | None:
        intent = _INTENTS.get(fold(label))
        if intent == acts.INFORM and fold(slot_label) == fold(NOT_BOOK):
            return acts.CANCEL
        return intent
