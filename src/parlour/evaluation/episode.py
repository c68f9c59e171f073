"""One dialogue between the simulated user and an agent that is met only through its replies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from parlour.agent.encoding import encode_user
from parlour.agent.wire import WireAct, from_wire, to_wire
from parlour.dialogue.acts import Act, Intent
from parlour.errors import InputError
from parlour.nlg.user.turns import UserNLG
from parlour.sim.batch import Split
from parlour.sim.kernel import acts as kernel
from parlour.sim.kernel.user import TURN_LIMIT
from parlour.sim.users import UserConfig
from parlour.world.codec import Coded, as_strings, coded_acts
from parlour.world.conversation import Conversation, verdict
from parlour.world.world import World

from . import reactions
from .simulated_ledger import SimulatedLedger
from .speech import context_of, last_domain, voice_of
from .system_nlu import SystemNLU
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


Respond = Callable[[str | list[WireAct]], AgentTurn]
StartDialogue = Callable[[SimulatedLedger], Respond]  # an agent from outside keeps its own bookings


@dataclass(frozen=True)
class Simulation:
    """The users that an agent meets. Agents that share one meet the same goals."""

    world: World
    users: UserConfig
    seed: int
    split: Split

    @cached_property
    def user_nlg(self) -> UserNLG:
        return UserNLG(self.world)

    @cached_property
    def system_nlu(self) -> SystemNLU:
        return SystemNLU(self.world)


@dataclass(frozen=True)
class UserTurn:
    acts: list[Act]
    text: str
    is_aside: bool = False
    """It answers a read-back or a Clarify, and is no step of the kernel's user."""


class Episode:
    def __init__(self, simulation: Simulation, number: int) -> None:
        self.simulation = simulation
        self.world = simulation.world
        self.number = number
        self.talk = Conversation(self.world)
        self.reward = 0.0
        self._turns: list[dict[str, Any]] = []
        self._turn = UserTurn([], "")  # the user's latest
        self._fault: dict[str, str] = {}
        self._domain = ""  # that the user last spoke of
        self._unheard: list[Coded] = []  # facts of a read-back, for the kernel's user to take in

    def play(self, start: StartDialogue) -> Transcript:
        """An agent that fails to reply loses the dialogue, with the error as its reason."""
        turn = self.open()
        respond = None
        while not self.over:
            try:
                respond = respond or start(SimulatedLedger(self.talk))
                in_words = self.simulation.users.text
                turn = self.step(respond(turn.text if in_words else self._turns[-1]["heard"]))
            except Exception as error:  # whatever another's code raises
                self.abandon(*_fault(error))
        return self.transcript()

    def open(self) -> UserTurn:
        """Meet the user, and return its first turn."""
        simulation = self.simulation
        self.talk.meet_user(simulation.seed, self.number, simulation.users, simulation.split)
        self._turn = self._agenda_turn()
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
        in_words = self.simulation.users.text
        if reply.text is not None:
            record["system_text"] = reply.text
        acts = None if reply.acts is None else as_strings(reply.acts)

        heard = coded_acts(talk.batch.dialogues.heard[0])
        if turn.is_aside:
            heard = talk.codec.encode_user(record["heard"])
        if in_words and acts is not None:
            heard = self._as_heard(heard, acts, reply)
            record["heard"] = talk.codec.spell(heard)
        if in_words and reply.understood is not None:
            record["understood"] = reply.understood
        if turn.is_aside:
            talk.hear(record["heard"], said=record["user"])
        else:
            talk.hear_coded(heard)

        if acts is None:
            acts = self.simulation.system_nlu(reply.text or "", talk)
        talk.reply(acts)
        self.reward += talk.batch.io.rewards[0]
        record["system"] = talk.codec.decode(talk.batch.dialogues.reply[0])
        return acts

    def _as_heard(self, said: list[Coded], acts: list[WireAct], reply: AgentTurn) -> list[Coded]:
        """The judge takes an order to be what the tracker heard, so that must be the agent's view.

        To the tracker a Cancel is a cancellation, so it hears one only when the agent reports one.
        """
        if reply.tracked is not None:
            said = encode_user(self.talk.codec, reply.tracked)
        elif reply.understood is not None:
            said = encode_user(self.talk.codec, from_wire(self.world, reply.understood))
        elif not any(act[0] in (Intent.READ_BACK, Intent.CANCEL) for act in acts):
            return said
        reports = from_wire(self.world, [act for act in acts if act[0] == Intent.CANCEL])
        kept = [act for act in said if act.intent != kernel.CANCEL]
        return kept + encode_user(self.talk.codec, reports)

    def _next_turn(self, last: UserTurn, reply: list[WireAct]) -> UserTurn:
        talk = self.talk
        answer: list[Act] = []
        if self.simulation.users.text and talk.batch.dialogues.now["turns"][0] < TURN_LIMIT:
            read_back = reactions.read_back_in(talk, reply)
            text = self._turns[-1].get("system_text", "")
            doubted = reactions.meant_by(self.world, reply, text, last.acts)
            if read_back:
                answer = reactions.answer_read_back(talk, read_back)
                if answer == [Act(Intent.AFFIRM)]:
                    self._unheard += reactions.statements_in(talk)
                    return self._aside(answer)
                if answer[1:] and not last.is_aside:
                    return self._aside(answer)
            elif doubted and not last.is_aside:
                return self._aside(doubted, is_clarification=True)
        talk.user_responds(self._unheard)
        self._unheard = []
        self.reward += talk.batch.io.rewards[0]
        return self._agenda_turn(after=answer[:1])

    def _agenda_turn(self, after: list[Act] | None = None) -> UserTurn:
        """The turn that the kernel's user has just taken, worded after any noise."""
        dialogues = self.talk.batch.dialogues
        said = self.talk.codec.decode(dialogues.said[0])
        heard = self.talk.codec.decode(dialogues.heard[0])
        opening = after or []
        turn = UserTurn([*opening, *from_wire(self.world, heard)], text="")
        record = {"user": to_wire(self.world, opening, is_user=True) + said, "heard": heard}
        self._turns.append(record | {"system": None})
        return self._worded(turn) if self.simulation.users.text else turn

    def _aside(self, acts: list[Act], is_clarification: bool = False) -> UserTurn:
        spelt = to_wire(self.world, acts, is_user=True)
        self._turns.append({"user": spelt, "heard": spelt, "system": None})
        return self._worded(UserTurn(acts, text="", is_aside=True), is_clarification)

    def _worded(self, turn: UserTurn, is_clarification: bool = False) -> UserTurn:
        nlg = self.simulation.user_nlg
        voice = voice_of(self.talk.batch, 0, self.simulation.split)
        context = context_of(self.world, self.talk.batch, 0, turn.acts, self._domain)
        if is_clarification:
            text = nlg.clarification(turn.acts, context, voice)
        else:
            text = nlg(turn.acts, context, voice)
        self._domain = last_domain(turn.acts, self._domain)
        self._turns[-1]["user_text"] = text
        return replace(turn, text=text)


def _fault(error: Exception) -> tuple[str, str]:
    if isinstance(error, TimeoutError):
        return TIMED_OUT, str(error)
    words = str(error) if isinstance(error, InputError) else repr(error)
    return BROKE, words[:500]
