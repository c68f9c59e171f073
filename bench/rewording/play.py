"""Parlour's own agent, which is told what the user meant, and is judged by its words alone."""

import re
from random import Random
from typing import NamedTuple

from parlour.agent.pipeline import Agent
from parlour.evaluation.claims.system_nlu import FALSE_BOOKING
from parlour.evaluation.episode import AgentTurn, Episode
from parlour.evaluation.simulated_ledger import SimulatedLedger
from parlour.evaluation.speech import SIMULATED_NOW
from parlour.nlg.system import SystemNLG

from .content import content_of
from .styles import PLAIN


class Outcome(NamedTuple):
    success: bool
    is_changed: bool
    """Whether the wording applied to any reply: for a liar, whether it lied."""
    transcript: dict


class _Reworded(SystemNLG):
    def __init__(self, world, wording, rng):
        super().__init__(world)
        self.wording = wording
        self.rng = rng
        self.is_changed = False

    def __call__(self, acts, state=None):
        own = super().__call__(acts, state)
        count = re.match(r"I have (\d+) ", own)
        content = content_of(self.world, acts, int(count[1]) if count else 0)
        if not (content and self.wording):
            return own
        text = self.wording(content, self.rng)
        self.is_changed |= text is not None
        return text or PLAIN(content, self.rng)


def play(simulation, agent: Agent, number, wording=None, in_acts=False, tools=False) -> Outcome:
    """With no `wording` the agent keeps its own. `in_acts` is the control: nothing is read."""
    agent.nlg = nlg = _Reworded(agent.world, wording, Random(number))
    faults = []

    def against_the_ledger(text, talk):
        reading = simulation.system_nlu.read(text, talk, ledger.standing())
        faults.extend(filter(None, [reading.fault]))
        return reading.acts

    episode = Episode(simulation, number, against_the_ledger if tools else None)
    turn = episode.open()
    ledger = SimulatedLedger(episode.talk)
    dialogue = agent.start(SIMULATED_NOW, ledger=ledger, seed=ledger.seed)
    while not episode.over:
        reply = dialogue.respond(turn.text, list(turn.acts))
        turn = episode.step(AgentTurn(reply.text, reply.acts if in_acts else None))
        if faults:
            episode.abandon(FALSE_BOOKING, faults[0])
    transcript = episode.transcript()
    return Outcome(transcript["verdict"]["success"], nlg.is_changed, transcript)
