"""A person's turn, as it bears on bookings."""

from parlour.dialogue.acts import ORDERS, RELATIONS, Act, Intent, intents_of
from parlour.dialogue.state import DialogueState, Topic
from parlour.world.world import World

from .ledger import Booking

_POINTERS = (Intent.REFER, Intent.ANOTHER)


class BookingTurn:
    """What the turn says about the row to book, and about the details."""

    def __init__(self, world: World, state: DialogueState, standing: list[Booking]) -> None:
        self.state = state
        self.acts = state.user_acts
        self.intents = intents_of(self.acts)
        self.domain = state.domain
        self.topic = state.topics.get(state.domain, Topic())
        spec = world.spec.domains.get(state.domain)
        self.key = spec.key if spec else ""
        self.detail_slots = spec.details if spec else []
        own = [act for act in self.acts if act.domain in (self.domain, "")]
        self.about_details = [act for act in own if act.slot in self.detail_slots]
        self.about_rows = [act for act in own if act not in self.about_details and _selects(act)]
        self.names = [act for act in self.about_rows if act.slot and act.slot == self.key]
        self.contact_slots = [*spec.contacts.values()] if spec else []
        self.details = self._details(standing)
        self.wishes = {n: value for n, value in self.details.items() if n not in self.contact_slots}
        """The details that are about the booking, and not about who makes it."""

    def _details(self, standing: list[Booking]) -> dict[str, str]:
        """Those that the turn gives. A wrong contact, or one given twice, is left to ask for."""
        known = [booking.details for booking in standing]
        known += [self.state.proposal.details] if self.state.proposal else []
        details = {a.slot: a.words for a in self.about_details if a.intent == Intent.UNKNOWN}
        refused = [act.slot for act in self.about_details if act.intent == Intent.EXCLUDE]
        details |= {name: "" for name in refused if name in self.contact_slots}
        informs = [act for act in self.about_details if act.intent == Intent.INFORM]
        for name in {act.slot for act in informs}:
            values = {act.value for act in informs if act.slot == name}
            slot = self.topic.slots.get(name)
            if len(values) > 1:  # in "from Friday to Sunday", only Sunday is new
                values -= {earlier.get(name) for earlier in known}
                details[name] = values.pop() if len(values) == 1 else ""
            elif name in self.contact_slots:  # which the tracker would spell as a like cell is
                details[name] = values.pop()
            elif slot and slot.turn == self.state.turn:
                details[name] = slot.value  # in which the tracker has resolved "the same day"
        return details

    @property
    def points_at_a_row(self) -> bool:
        return bool(self.names) or Intent.REFER in intents_of(self.about_rows)

    @property
    def row(self) -> int | None:
        """The row that the turn singles out, or else the one on offer."""
        topic = self.topic
        intents = intents_of(self.about_rows)
        is_in_doubt = Intent.UNKNOWN in intents or Intent.NOTICE in intents_of(self.state.notices)
        if not topic.rows or (is_in_doubt and not (self.names and topic.count == 1)):
            return None
        is_singled_out = bool(intents & {Intent.REFER, *ORDERS}) or (intents and topic.count == 1)
        return topic.rows[0] if topic.on_offer or is_singled_out else None


def _selects(act: Act) -> bool:
    if act.intent == Intent.UNKNOWN:  # perhaps a name that the table lacks
        return bool(act.slot) or act.value == "value"
    return act.intent in _POINTERS or (bool(act.slot) and act.intent in (*RELATIONS, *ORDERS))
