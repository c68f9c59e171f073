"""Turns of the simulated users, on worlds with several domains and on invented tables.

They use the train split's goals, and never the wordings that are held out for tests.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from parlour.agent.pipeline import Agent
from parlour.agent.wire import from_wire
from parlour.dialogue.acts import Act, Intent
from parlour.evaluation.episode import AgentTurn, Episode, Respond, Simulation
from parlour.evaluation.speech import SIMULATED_NOW, last_domain
from parlour.nlg.user.turns import UserContext
from parlour.nlg.user.wordings import Voice
from parlour.nlu.example import DomainSchema, Example, SlotSchema
from parlour.nlu.schema import schema_of
from parlour.sim.users import COOPERATIVE, UserConfig
from parlour.world.importers import Choices, open_tables
from parlour.world.importers.town import open_world
from parlour.world.tables import write_table
from parlour.world.world import World

from ..generated import generate
from .tables import words_in

ROWS = 40
DIALOGUES_A_TABLE = 20
_UNLABELLED = frozenset(
    {Intent.BOOK, Intent.CHANGE, Intent.AFFIRM, Intent.DENY, Intent.GREET, Intent.THANK}
)


def read(worlds: Sequence[World], dialogues: int) -> Iterator[Example]:
    """That many dialogues in each of these worlds, in the town, and on invented tables."""
    if not dialogues:
        return
    for world in [*worlds, open_world(None)]:
        yield from played(world, dialogues)
    for seed in range(2 * dialogues // DIALOGUES_A_TABLE):
        [example] = generate(1, seed)
        yield from played(_world_like(example.domains[0], Random(seed)), DIALOGUES_A_TABLE)


def _world_like(domain: DomainSchema, rng: Random) -> World:
    """A table with this schema's columns, whose rows are drawn from its values."""
    slots = [slot for slot in domain.slots if slot.values and not slot.is_detail]

    def cell(slot: SlotSchema, row: int) -> str:
        if slot.kind == "list":
            return ", ".join(rng.sample(slot.values, min(2, len(slot.values))))
        value = slot.values[row % len(slot.values)] if slot.is_key else rng.choice(slot.values)
        return (slot.unit or "{}").replace("{}", value)

    count = next((len(slot.values) for slot in slots if slot.is_key), ROWS)
    rows = [{slot.name: cell(slot, row) for slot in slots} for row in range(count)]
    book = rng.choice([(), ("quantity", "day"), ("people", "day", "time")])
    taken = {slot.words for slot in slots}
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"{domain.noun}.csv")
        write_table(path, [slot.name for slot in slots], rows)
        return open_tables([path], Choices(book=tuple(own for own in book if own not in taken)))


def played(world: World, dialogues: int) -> Iterator[Example]:
    """The turns of users with varied habits, who talk to the built-in policy."""
    agent = Agent(world)
    domains = schema_of(world)
    simulation = Simulation(
        world, UserConfig(users=COOPERATIVE, variety=0.7), seed=0, split="train"
    )

    def start(_: object) -> Respond:
        dialogue = agent.start(SIMULATED_NOW)
        return lambda turn: AgentTurn(None, dialogue.act(turn))

    for number in range(dialogues):
        focus = ""
        reply: list[Act] = []
        for place, turn in enumerate(Episode(simulation, number).play(start)["turns"]):
            acts = from_wire(world, turn["user"])
            asked = tuple(act.slot for act in reply if act.intent == Intent.REQUEST)
            voice = Voice(number * 100 + place)
            text = simulation.user_nlg(acts, UserContext(focus, asked), voice)
            if text and all(_is_plain(world, act) for act in acts):
                marked = [replace(act, words=words_in(text, act.value)) for act in acts]
                yield Example(domains, text, marked, "", reply, SIMULATED_NOW, focus, _UNLABELLED)
            focus = last_domain(acts, focus)
            reply = from_wire(world, turn["system"] or [], focus)


def _is_plain(world: World, act: Act) -> bool:
    """False for the simulator's own ways to decline a booking and to leave a choice."""
    if act.slot:
        return act.slot in world.spec.domains[act.domain].slots
    return act.intent != Intent.CANCEL
