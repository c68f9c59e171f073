"""A typed dialogue state as the kernel's arrays, and back.

A live dialogue is tracked, observed and answered by the same compiled code as a simulated one, as a
batch of one that is written from the state before each call.
"""

from dataclasses import replace
from operator import attrgetter

from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState, SlotState, Topic
from parlour.sim.batch import MAX_ACTS, LiveBatch, Stage
from parlour.sim.kernel import acts as kernel
from parlour.sim.kernel.layout import SHORTLIST, CompiledWorld
from parlour.world.codec import Codec, Coded, coded_acts, write_acts
from parlour.world.world import World

from .encoding import CODES, decode, domain_number, encode_system, encode_user
from .search import TableSearch

_TOPIC_FLAGS = ("on_offer", "pinned", "to_book", "booked", "refused")
_SLOT_FLAGS = ["filled", "repeated", "open", "queried", "told", "enquired", "doubt"]
_flags_of = attrgetter(
    "filled", "repeated", "requested", "ever_requested", "told", "asked", "doubt"
)
_ROOM = 2 * MAX_ACTS  # the tracker adds acts of its own to a turn


class StateArrays:
    def __init__(
        self,
        world: World,
        searches: dict[str, TableSearch],
        state: DialogueState,
        state_size: int = 0,
        compiled: CompiledWorld | None = None,
    ) -> None:
        """A policy gives the `compiled` world that has its actions."""
        self.world = world
        self.searches = searches
        self.codec = Codec(world)
        self._constraints: dict[Coded, Act] = {}  # a strict bound cannot be read off its code
        compiled = compiled or world.arrays
        available = compiled.available.copy()
        for domain, topic in state.topics.items():
            if search := searches.get(domain):
                available[search.number] = search.available(search.filters(topic.constraints))
        self.batch = LiveBatch(compiled._replace(available=available), 1, state_size, _ROOM)
        self.batch.run(Stage.WIPE)
        self._write(state)

    def _write(self, state: DialogueState) -> None:
        dialogues = self.batch.dialogues
        dialogues.now["key"] = state.seed
        dialogues.now["turns"] = max(0, state.turn - 1)
        dialogues.now["user_turns"] = state.turn
        dialogues.now["focus"] = domain_number(self.world, state.domain)
        belief = []
        for domain, topic in state.topics.items():
            self._write_topic(domain, topic)
            belief += self._belief(domain, topic)
        write_acts(dialogues.belief[0], belief)
        write_acts(dialogues.heard[0], self._encode(state.tracked))
        write_acts(dialogues.reply[0], encode_system(self.codec, state.system_acts)[:_ROOM])

    def _encode(self, acts: list[Act]) -> list[Coded]:
        """Filters reach the kernel as its available rows, and not as acts.

        Nor does it get a yes, a query or a reference to a row, which the pipeline has resolved.
        """
        relations = [act for act in acts if not self._is_filter(act)]
        for act in relations:
            if act.intent in (Intent.ABOVE, Intent.BELOW):
                sure = replace(act, confidence=1.0)
                self._constraints |= dict.fromkeys(encode_user(self.codec, [sure]), act)
        return [
            coded for coded in encode_user(self.codec, relations) if coded.intent <= kernel.SHOW
        ]

    def _is_filter(self, act: Act) -> bool:
        search = self.searches.get(act.domain)
        return bool(search and act.slot in search.spec.slots and search.is_filter(act))

    def _belief(self, domain: str, topic: Topic) -> list[Coded]:
        number = domain_number(self.world, domain)
        rejected = [Coded(row, kernel.ANOTHER, number) for row in topic.rejected]
        return self._encode(topic.constraints) + rejected

    def _write_topic(self, domain: str, topic: Topic) -> None:
        dialogues = self.batch.dialogues
        number = domain_number(self.world, domain)
        spec = self.world.spec.domains[domain]
        slots = self.world.schema.slots[number]
        record = dialogues.topics[0, number]
        record["mentioned"] = True
        record["count"] = topic.count
        record["shortlist"][: len(topic.rows)] = topic.rows
        for flag in _TOPIC_FLAGS:
            record[flag] = getattr(topic, flag)
        if topic.offered_name:
            record["offered_name"] = self._code(slots[spec.key], topic.offered_name)
        listing = dialogues.listings[0, number]
        listing["to_show"] = topic.to_show
        if topic.order:
            listing["order"] = CODES[topic.order.intent]
            listing["order_slot"] = slots[topic.order.slot]
        flags = dialogues.flags[0][_SLOT_FLAGS]
        for name, slot in topic.slots.items():
            flags[slots[name]] = _flags_of(slot)
            dialogues.values["heard"][0, slots[name]] = self._code(slots[name], slot.value)
            dialogues.values["heard_turn"][0, slots[name]] = slot.turn

    def _code(self, slot: int, value: str) -> int:
        return self.codec.constraint(self.world.schema.fields[slot], value)

    def search_again(self, domain: str) -> None:
        """Have the next TRACK search the domain, though no act of the kernel's changes it."""
        self.batch.dialogues.topics["changed"][0, domain_number(self.world, domain)] = True

    def read_into(self, state: DialogueState) -> None:
        dialogues = self.batch.dialogues
        focus = int(dialogues.now["focus"][0])
        state.domain = self.world.schema.domain_names[focus] if focus >= 0 else ""
        belief = coded_acts(dialogues.belief[0])
        for domain, topic in state.topics.items():
            number = domain_number(self.world, domain)
            held = [coded for coded in belief if coded.domain == number]
            filters = [act for act in topic.constraints if self._is_filter(act)]
            relations = [coded for coded in held if coded.intent != kernel.ANOTHER]
            topic.constraints = [*map(self._constraint, relations), *filters]
            topic.rejected = [coded.value for coded in held if coded.intent == kernel.ANOTHER]
            self._read_topic(number, topic)

    def _constraint(self, coded: Coded) -> Act:
        act = self._constraints.get(coded) or decode(self.codec, coded)
        return replace(act, confidence=1.0, words="")

    def _read_topic(self, number: int, topic: Topic) -> None:
        dialogues = self.batch.dialogues
        spec = self.world.schema.domains[number]
        slots = self.world.schema.slots[number]
        record = dialogues.topics[0, number]
        topic.count = int(record["count"])
        topic.rows = (
            record["shortlist"][: min(topic.count, SHORTLIST)].tolist() if spec.table else []
        )
        for flag in _TOPIC_FLAGS:
            setattr(topic, flag, bool(record[flag]))
        topic.offered_name = self._text(slots.get(spec.key, -1), int(record["offered_name"]))
        listing = dialogues.listings[0, number]
        topic.to_show = int(listing["to_show"])
        topic.order = None
        if listing["order"]:
            order = Coded(kernel.NONE, int(listing["order"]), number, int(listing["order_slot"]))
            topic.order = decode(self.codec, order)
        flags = dialogues.flags[0][_SLOT_FLAGS].tolist()
        values = dialogues.values[0][["heard", "heard_turn"]].tolist()
        topic.slots = {
            name: SlotState(self._text(slot, values[slot][0]), values[slot][1], *flags[slot])
            for name, slot in slots.items()
            if any(flags[slot])
        }

    def _text(self, slot: int, code: int) -> str:
        return "" if code == kernel.NONE else self.codec.text(slot, code)

    def is_full(self) -> bool:
        """Whether the kernel has no room for another constraint."""
        belief = self.batch.dialogues.belief[0]
        return bool(belief["value"][0] == len(belief) - 1)
