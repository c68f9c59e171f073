"""Turns of the simulated users, for the habits of worlds with several domains and services.

They use the train split's goals, and never the wordings that are held out for tests.
"""

from collections.abc import Iterator
from dataclasses import replace

from parlour.agent.pipeline import Agent
from parlour.agent.wire import from_wire
from parlour.dialogue.acts import Act, Intent
from parlour.evaluation.episode import AgentTurn, Episode, Respond, Simulation
from parlour.evaluation.speech import SIMULATED_NOW, last_domain
from parlour.nlg.user.turns import UserContext
from parlour.nlg.user.wordings import Voice
from parlour.nlu.example import Example
from parlour.nlu.schema import schema_of
from parlour.sim.users import UserConfig
from parlour.world.world import World

from .tables import words_in

DIALOGUES = 500
_UNLABELLED = frozenset(
    {Intent.BOOK, Intent.CHANGE, Intent.AFFIRM, Intent.DENY, Intent.GREET, Intent.THANK}
)


def read(world: World) -> Iterator[Example]:
    """The turns of users with varied habits, who talk to the built-in policy."""
    agent = Agent(world)
    domains = schema_of(world)
    simulation = Simulation(world, UserConfig(variety=0.7), seed=0, split="train")

    def start(_: object) -> Respond:
        dialogue = agent.start(SIMULATED_NOW)
        return lambda turn: AgentTurn(None, dialogue.act(turn))

    for number in range(DIALOGUES):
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
