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
from parlour.dialogue.acts import Act, Intent, intents_of
from parlour.evaluation.episode import AgentTurn, Episode, Respond, Simulation
from parlour.evaluation.speech import SIMULATED_NOW, last_domain, worded
from parlour.nlg.user.turns import UserContext
from parlour.nlg.user.wordings import Voice
from parlour.nlu.example import DomainSchema, Example, SlotSchema
from parlour.nlu.schema import schema_of
from parlour.sim.users import COOPERATIVE, REALISTIC, UserConfig
from parlour.world.importers import Choices, open_tables
from parlour.world.tables import write_table
from parlour.world.world import World

from ..generated import generate
from .tables import words_in

ROWS = 40
DIALOGUES_A_TABLE = 20
VARIED_USERS = UserConfig(users=COOPERATIVE, variety=0.7)
REALISTIC_USERS = UserConfig(users=REALISTIC, mishearing=0)
_BOOKED = {Intent.BOOK, Intent.OFFER_BOOKED}
UNLABELLED = frozenset(
    {Intent.BOOK, Intent.CHANGE, Intent.AFFIRM, Intent.DENY, Intent.GREET, Intent.THANK}
)


def read(worlds: Sequence[World], dialogues: int) -> Iterator[Example]:
    """That many dialogues of realistic users in each world, and of others on invented tables."""
    if not dialogues:
        return
    for world in worlds:
        yield from played(world, dialogues, REALISTIC_USERS)
    for seed in range(dialogues // DIALOGUES_A_TABLE):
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


def played(world: World, dialogues: int, users: UserConfig = VARIED_USERS) -> Iterator[Example]:
    """The turns of users who talk to the built-in policy."""
    agent = Agent(world)
    domains = schema_of(world)
    simulation = Simulation(world, users, seed=0, split="train")

    def start(_: object) -> Respond:
        dialogue = agent.start(SIMULATED_NOW)
        return lambda turn: AgentTurn(None, dialogue.act(turn))

    for number in range(dialogues):
        focus = ""
        reply: list[Act] = []
        booked: set[str] = set()
        for place, turn in enumerate(Episode(simulation, number).play(start)["turns"]):
            acts = from_wire(world, turn["user"])
            asked = tuple(act.slot for act in reply if act.intent == Intent.REQUEST)
            context = UserContext(focus, asked, has_booking=last_domain(acts, focus) in booked)
            text = worded(simulation.user_nlg, acts, context, Voice(number * 100 + place))
            if text and all(_is_plain(world, act, context) for act in acts):
                said = [Act(Intent.BYE)] if Intent.GIVE_UP in intents_of(acts) else acts
                marked = with_words(said, text)
                yield Example(domains, text, marked, "", reply, SIMULATED_NOW, focus, UNLABELLED)
            focus = last_domain(acts, focus)
            reply = from_wire(world, turn["system"] or [], focus)
            booked |= {act.domain for act in reply if act.intent in _BOOKED}


def with_words(acts: Sequence[Act], text: str) -> list[Act]:
    """The acts, each with the words that spell its value, if any do."""
    return [replace(act, words=words_in(text, act.value)) for act in acts]


def _is_plain(world: World, act: Act, context: UserContext) -> bool:
    """False for the simulator's own ways to decline a booking and to leave a choice."""
    if act.slot:
        return act.slot in world.spec.domains[act.domain].slots
    return act.intent != Intent.CANCEL or context.has_booking
