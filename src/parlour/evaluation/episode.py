"""One dialogue between the simulated user and an agent that is met only through its replies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from parlour.agent.encoding import encode_user
from parlour.agent.wire import WireAct, from_wire, to_wire
from parlour.dialogue.acts import Act, Intent
from parlour.errors import InputError
from parlour.nlg.user.turns import UserNLG
from parlour.sim.batch import Split
from parlour.sim.behaviour import CONFIDENCES
from parlour.sim.kernel import acts as kernel
from parlour.sim.users import UserConfig
from parlour.world.codec import Coded, as_strings, coded_acts
from parlour.world.conversation import Conversation, verdict
from parlour.world.world import World

from .claims.system_nlu import SystemNLU
from .python_users import PythonUserConversation
from .reactions import meant_by
from .simulated_ledger import SimulatedLedger
from .speech import context_of, last_domain, voice_of, worded
from .transcripts import Transcript, goal_of

TIMED_OUT = "agent timed out"
BROKE = "agent raised an error"


class AgentTurn(NamedTuple):
    text: str | None
    acts: list[WireAct] | None
    """None if they are to be read from the text."""
    understood: list[WireAct] | None = None
    """What the agent made of the user's words, if it tells."""
    tracked: list[Act] | None = None
    """What it took from them, where we can see that: a reading that it asks about is left out."""


Respond = Callable[[Any], AgentTurn]  # takes words, or wire acts, or with `typed` a list of Act
StartDialogue = Callable[[SimulatedLedger], Respond]  # an agent from outside keeps its own bookings
Read = Callable[[str, Conversation], list[WireAct]]

_user_nlg = lru_cache(maxsize=4)(UserNLG)
_system_nlu = lru_cache(maxsize=4)(SystemNLU)


@dataclass(frozen=True)
class Simulation:
    """The users that an agent meets. Agents that share one meet the same goals."""

    world: World
    users: UserConfig
    seed: int
    split: Split

    @property
    def user_nlg(self) -> UserNLG:
        return _user_nlg(self.world)

    @property
    def system_nlu(self) -> SystemNLU:
        return _system_nlu(self.world)


@dataclass(frozen=True)
class UserTurn:
    acts: list[Act]
    """As they were heard, each with its confidence."""
    text: str
    is_aside: bool = False
    """It answers a Clarify, and is no step of the kernel's user."""


class Episode:
    def __init__(self, simulation: Simulation, number: int, read: Read | None = None) -> None:
        """`read` gives the acts of a reply that has none. By default the reader does."""
        self.simulation = simulation
        self.world = simulation.world
        self.number = number
        kind = PythonUserConversation if simulation.users.are_in_python else Conversation
        self.talk = kind(self.world)
        self.reward = 0.0
        self._read = read
        self._turns: list[dict[str, Any]] = []
        self._turn = UserTurn([], "")  # the user's latest
        self._fault: dict[str, str] = {}
        self._domain = ""  # that the user last spoke of

    def play(self, start: StartDialogue, typed: bool = False) -> Transcript:
        """An agent that fails to reply loses the dialogue, with the error as its reason."""
        turn = self.open()
        respond = None
        while not self.over:
            acts = turn.acts if typed else self._turns[-1]["heard"]
            try:
                respond = respond or start(SimulatedLedger(self.talk))
                turn = self.step(respond(turn.text if self.simulation.users.text else acts))
            except Exception as error:  # whatever another's code raises
                self.abandon(*_fault(error))
        return self.transcript()

    def open(self) -> UserTurn:
        """Meet the user, and return its first turn."""
        simulation = self.simulation
        self.talk.meet_user(simulation.seed, self.number, simulation.users, simulation.split)
        self._turn = self._simulated_turn()
        return self._turn

    def step(self, reply: AgentTurn) -> UserTurn:
        """Give the agent's reply to the user and the judge, and return the user's next turn."""
        self._turn = self._next_turn(self._turn, self._deliver(reply, self._turn))
        return self._turn

    @property
    def over(self) -> bool:
        return self.talk.over

    def abandon(self, reason: str, error: str) -> None:
        """End the dialogue as a failure, for a reason that the judge cannot see."""
        self._fault = {"reason": reason, "error": error}
        self.talk.abandon()

    def transcript(self) -> Transcript:
        """Of a dialogue that is over."""
        return {
            "id": self.number,
            "goal": goal_of(self.talk.codec, self.talk.batch, 0),
            "turns": self._turns,
            "references": self.talk.codec.references,
            "verdict": verdict(self.world, self.talk.batch, 0) | self._fault,
        }

    def _deliver(self, reply: AgentTurn, turn: UserTurn) -> list[WireAct]:
        """Put the user's turn and its reply to the judge. Returns the reply's acts."""
        talk = self.talk
        record = self._turns[-1]
        if reply.text is not None:
            record["system_text"] = reply.text
        acts = None if reply.acts is None else as_strings(reply.acts)

        heard = coded_acts(talk.batch.dialogues.heard[0])
        if turn.is_aside:
            heard = talk.codec.encode_user(record["heard"])
        if self.simulation.users.text and acts is not None:
            heard = self._as_heard(heard, acts, reply)
            record["heard"] = talk.codec.spell(heard)
        if self.simulation.users.text and reply.understood is not None:
            record["understood"] = reply.understood
        talk.hear_coded(heard)

        if acts is None:
            acts = (self._read or self.simulation.system_nlu)(reply.text or "", talk)
        talk.reply(acts)
        self.reward += talk.batch.io.rewards[0]
        record["system"] = talk.codec.decode(talk.batch.dialogues.reply[0])
        return acts

    def _as_heard(self, said: list[Coded], acts: list[WireAct], reply: AgentTurn) -> list[Coded]:
        """The judge takes an order to be what the tracker heard, so that must be the agent's view.

        An agent that reads back or reports a cancellation is not taken to cancel when it is asked.
        """
        if reply.tracked is not None:
            said = encode_user(self.talk.codec, reply.tracked)
        elif reply.understood is not None:
            said = encode_user(self.talk.codec, from_wire(self.world, reply.understood))
        elif not any(act[0] in (Intent.READ_BACK, Intent.CANCEL) for act in acts):
            return said
        return [act for act in said if act.intent != kernel.CANCEL]

    def _next_turn(self, last: UserTurn, reply: list[WireAct]) -> UserTurn:
        if self.simulation.users.text and not last.is_aside:
            text = self._turns[-1].get("system_text", "")
            if doubted := meant_by(self.world, reply, text, last.acts):
                return self._clarification(doubted)
        self.talk.user_responds()
        self.reward += self.talk.batch.io.rewards[0]
        return self._simulated_turn()

    def _simulated_turn(self) -> UserTurn:
        """The turn that the kernel's user has just taken, worded after any noise."""
        dialogues = self.talk.batch.dialogues
        coded = coded_acts(dialogues.heard[0])
        heard = self.talk.codec.spell(coded)
        said = self.talk.codec.decode(dialogues.said[0])
        self._turns.append({"user": said, "heard": heard, "system": None})
        acts = [
            replace(act, confidence=CONFIDENCES[as_coded.doubt])
            for act, as_coded in zip(from_wire(self.world, heard), coded, strict=True)
        ]
        turn = UserTurn(acts, text="")
        return self._worded(turn) if self.simulation.users.text else turn

    def _clarification(self, acts: list[Act]) -> UserTurn:
        """To the judge, the user has said its last turn again."""
        said = self._turns[-1]["user"]
        spelt = to_wire(self.world, acts, is_user=True)
        self._turns.append({"user": said, "heard": spelt, "system": None})
        return self._worded(UserTurn(acts, text="", is_aside=True))

    def _worded(self, turn: UserTurn) -> UserTurn:
        nlg = self.simulation.user_nlg
        voice = voice_of(self.talk.batch, 0, self.simulation.split)
        context = context_of(self.world, self.talk.batch, 0, turn.acts, self._domain)
        if turn.is_aside:
            text = nlg.clarification(turn.acts, context, voice)
        else:
            text = worded(nlg, turn.acts, context, voice)
        self._domain = last_domain(turn.acts, self._domain)
        self._turns[-1]["user_text"] = text
        return replace(turn, text=text)


def _fault(error: Exception) -> tuple[str, str]:
    if isinstance(error, TimeoutError):
        return TIMED_OUT, str(error)
    words = str(error) if isinstance(error, InputError) else repr(error)
    return BROKE, words[:500]
