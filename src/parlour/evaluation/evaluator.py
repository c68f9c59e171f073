"""Play the seeded goals against a whole agent, ours or another's, one dialogue at a time."""

from collections import Counter
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from parlour.agent.pipeline import Agent
from parlour.dialogue.acts import Act
from parlour.errors import InputError

from .episode import BROKE, AgentTurn, Episode, Respond, Simulation, StartDialogue
from .evaluate import require_sample_size
from .simulated_ledger import SimulatedLedger
from .speech import SIMULATED_NOW
from .tally import Tally
from .transcripts import Transcript

HOPELESS = 16  # if so many dialogues break first, before any reply, the agent is not there


@dataclass(frozen=True)
class OwnAgent:
    """Starts dialogues with our own agent, through the calls that `serve` makes."""

    agent: Agent
    careful: bool = True

    def __call__(self, ledger: SimulatedLedger) -> Respond:
        dialogue = self.agent.start(
            SIMULATED_NOW, ledger=ledger, careful=self.careful, seed=ledger.seed
        )

        def respond(turn: Any) -> AgentTurn:
            """Typed acts are a person's turn that has been understood, and not a program's."""
            if turn and isinstance(turn[0], Act):
                reply = dialogue.respond("", understood=turn)
            else:
                reply = dialogue.respond(turn)
            return AgentTurn(reply.text, reply.acts, reply.understood, dialogue.state.tracked)

        return respond


class Evaluator:
    def __init__(self, simulation: Simulation, start: StartDialogue, at_once: int = 1) -> None:
        """With `at_once` above one, that many dialogues are played on threads."""
        self.simulation = simulation
        self.start = start
        self.at_once = at_once

    def run(self, n: int, keep: Callable[[Transcript], object] | None = None) -> dict[str, Any]:
        """Score dialogues 0 to n - 1. `keep` gets each one's transcript, in that order."""
        require_sample_size(n)
        simulation = self.simulation
        tally = Tally(simulation.world)
        broken = Counter[str]()
        has_replied = False
        with closing(self._episodes(n)) as episodes:
            for episode, transcript in episodes:
                tally.add(episode.talk.batch, episode.reward)
                if keep:
                    keep(transcript)
                verdict = transcript["verdict"]
                has_replied |= transcript["turns"][0]["system"] is not None
                if "error" in verdict:
                    broken[verdict["reason"]] += 1
                if not has_replied and broken[BROKE] == min(n, HOPELESS):
                    raise InputError(f"the agent never replies: {verdict['error']}")
        return tally.scores(simulation.seed, simulation.split, simulation.users, broken)

    def _episodes(self, n: int) -> Generator[tuple[Episode, Transcript], None, None]:
        if self.at_once == 1:
            yield from map(self._play, range(n))
            return
        block = max(HOPELESS, 8 * self.at_once)  # so that few finished dialogues wait in memory
        with ThreadPoolExecutor(self.at_once) as pool:
            for first in range(0, n, block):
                yield from pool.map(self._play, range(first, min(n, first + block)))

    def _play(self, number: int) -> tuple[Episode, Transcript]:
        episode = Episode(self.simulation, number)
        typed = isinstance(self.start, OwnAgent) and self.simulation.users.are_realistic
        return episode, episode.play(self.start, typed)
