"""Reads an agent's replies, and holds them to what its tools did."""

from parlour.agent.tools.toolbox import Toolbox
from parlour.agent.wire import WireAct, from_wire, to_wire
from parlour.bookings.ledger import Booking, Ledger
from parlour.dialogue.acts import Act, Intent
from parlour.evaluation.claims.system_nlu import FALSE_BOOKING, SystemNLU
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
        self._services = toolbox.world.spec.domains.keys() - toolbox.catalogue.searches.keys()
        self._reported: list[Booking] = []

    def __call__(self, text: str, talk: Conversation) -> list[WireAct]:
        """The acts of a reply. Raises `Mismatch`."""
        standing = self._ledger.standing()
        acts, fault = self._nlu.read(text, talk, standing)
        if fault:
            raise Mismatch(FALSE_BOOKING, fault)
        self._require_reports(acts, standing)
        self._reported = standing
        return acts + self._orders(acts) if self._services else acts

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
        """Of each service that the reply says is coming, what was ordered and is not stated."""
        world = self._toolbox.world
        services = [act for act in from_wire(world, acts) if act.intent == Intent.INFORM]
        services = [act for act in services if act.domain in self._services]
        stated = {(act.domain, act.slot, fold(act.value)) for act in services}
        unstated = []
        for act in services:
            slot = world.spec.domains[act.domain].slots.get(act.slot)
            if slot is None or slot.search:
                continue
            order = self._toolbox.orders.get(act.domain)
            if order is None or fold(order.supplied.get(act.slot, "")) != fold(act.value):
                raise Mismatch(FALSE_BOOKING, f"no tool gave {act.value} as the {slot.words}")
            unstated += [
                Act(Intent.INFORM, act.domain, name, value)
                for name, value in order.ordered.items()
                if (act.domain, name, fold(value)) not in stated
            ]
        return to_wire(world, dict.fromkeys(unstated))
