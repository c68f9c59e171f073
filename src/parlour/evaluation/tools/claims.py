"""Reads an agent's replies, and holds them to what its tools did."""

from parlour.agent.tools.toolbox import Toolbox
from parlour.agent.wire import WireAct, to_wire
from parlour.bookings.ledger import Booking, Ledger
from parlour.dialogue.acts import Act, Intent
from parlour.evaluation.system_nlu import FALSE_BOOKING, SystemNLU
from parlour.world.conversation import Conversation
from parlour.world.lexicon import fold

UNREPORTED = "booking not reported"


class Mismatch(Exception):
    """A reply and the tools disagree, which ends the dialogue."""

    def __init__(self, reason: str, cause: str) -> None:
        super().__init__(cause)
        self.reason = reason


class ClaimReader:
    """The judge hears only words, so each change to the ledger must be in the very next reply."""

    def __init__(self, nlu: SystemNLU, toolbox: Toolbox, ledger: Ledger) -> None:
        self._nlu = nlu
        self._toolbox = toolbox
        self._ledger = ledger
        self._reported: list[Booking] = []

    def __call__(self, text: str, talk: Conversation) -> list[WireAct]:
        """The acts of a reply. Raises `Mismatch`."""
        standing = self._ledger.standing()
        acts, fault = self._nlu.read(text, talk, standing)
        if fault:
            raise Mismatch(FALSE_BOOKING, fault)
        self._require_reports(acts, standing)
        self._reported = standing
        return acts + self._orders(acts)

    def _require_reports(self, acts: list[WireAct], standing: list[Booking]) -> None:
        intents = [act[0] for act in acts]
        made = [booking for booking in standing if booking not in self._reported]
        claims = [act for act in acts if act[0] == Intent.BOOK and act[2] == "Ref"]
        if len(claims) < len(made):
            cause = f"a tool booked {made[-1].reference}, and the next reply does not say so"
            raise Mismatch(UNREPORTED, cause)
        if len(standing) < len(self._reported) and Intent.CANCEL not in intents:
            raise Mismatch(UNREPORTED, "a tool cancelled, and the next reply does not say so")

    def _orders(self, acts: list[WireAct]) -> list[WireAct]:
        """What was ordered of each service that the reply says has supplied something."""
        world = self._toolbox.world
        schema = world.schema
        ordered: dict[str, list[Act]] = {}
        for intent, domain_label, slot_label, value in acts:
            number = schema.find_domain(domain_label)
            if intent != Intent.INFORM or number is None or number < 0 or number in world.tables:
                continue
            slot = schema.find_slot(number, slot_label)
            if slot is None or slot < 0 or schema.fields[slot].spec.search:
                continue
            domain = schema.domain_names[number]
            order = self._toolbox.orders.get(domain)
            if not order or fold(order.supplied.get(schema.fields[slot].name, "")) != fold(value):
                cause = f"no tool gave {value} as the {schema.fields[slot].spec.words}"
                raise Mismatch(FALSE_BOOKING, cause)
            ordered[domain] = [Act(Intent.INFORM, domain, *part) for part in order.ordered.items()]
        return to_wire(world, [act for order in ordered.values() for act in order])
