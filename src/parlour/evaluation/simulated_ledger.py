"""The owner's side of a simulated booking, for an agent that takes a ledger."""

from parlour.bookings.ledger import Booking, Order, Refused
from parlour.bookings.stock import BottomlessLedger
from parlour.world.conversation import Conversation


class SimulatedLedger(BottomlessLedger):
    """Refuses what the goal says is full, and tells the judge which row each reference is for."""

    is_trial = False  # so that the agent speaks as it does to customers

    def __init__(self, talk: Conversation) -> None:
        super().__init__()
        self._talk = talk
        self.seed = int(talk.batch.dialogues.now["key"][0])  # of the simulated dialogue

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        if self._is_full(order):
            raise Refused
        booking = super().add(order, suggested, replaces)
        row = self._row_of(order)
        if row is not None:
            self._talk.codec.references[booking.reference] = row
        return booking

    def _is_full(self, order: Order) -> bool:
        schema = self._talk.world.schema
        topic = self._talk.batch.dialogues.topics[0, schema.domain_names.index(order.domain)]
        if topic["full_slot"] < 0:
            return False
        field = schema.fields[topic["full_slot"]]
        ordered = self._talk.codec.literal(field, order.details.get(field.name, ""))
        return bool(ordered == topic["full_value"])

    def _row_of(self, order: Order) -> int | None:
        """Several rows may share a name, and only one of them may meet the goal."""
        world = self._talk.world
        key = world.spec.domains[order.domain].key
        rows = world.find(order.domain, {key: order.name} if key else {})
        return next((row for row in rows if world.row(order.domain, row) == order.row), None)
