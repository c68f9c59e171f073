"""The agent, and a dialogue with it. `talk`, `serve`, `eval` and Python all run this code."""

import os
import secrets
from collections.abc import Callable
from copy import copy
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from parlour.bookings.desk import Desk
from parlour.bookings.ledger import Ledger, TrialLedger
from parlour.dialogue.acts import Act, Intent, Notice, intents_of
from parlour.dialogue.state import DialogueState
from parlour.errors import InputError
from parlour.nlg.hints import suggestions
from parlour.nlg.system import SystemNLG
from parlour.nlu import MAX_CHARACTERS
from parlour.world.world import World

from . import queries, saving
from .availability import count_stock, searches_in
from .context.stock import is_only_searching, sold_out, wanted_rows
from .guardrails import GroundingGuardrails
from .kernel_policy import KernelPolicy
from .policies import RULE
from .search import TableSearch, searches_of
from .stages import NLG, NLU, DialoguePolicy, Guardrails, Tracker
from .tracker import RuleTracker
from .turns import caveat, courtesy, needs_policy, unused_words
from .wire import WireAct, WireTurn, from_wire, to_wire


class TooLong(InputError):
    """A message is too long to read. The dialogue can go on."""


class Agent:
    """A world, and the stages that talk about it. A stage that is left out is the built-in one."""

    def __init__(
        self,
        world: World,
        *,
        nlu: NLU | None = None,
        tracker: Tracker | None = None,
        policy: DialoguePolicy | None = None,
        guardrails: Guardrails | None = None,
        nlg: NLG | None = None,
        renewal: Callable[[], "Agent | None"] = lambda: None,
    ) -> None:
        self.world = world
        self._renewal = renewal
        self.searches = searches_of(world)
        if nlu:
            self.nlu = nlu
        self.tracker = tracker or RuleTracker(world)
        self.policy = policy or KernelPolicy(world, RULE)
        self.guardrails: Guardrails | None = guardrails or GroundingGuardrails(world)
        self.nlg = nlg or SystemNLG(world)
        self._unguarded: Agent | None = None

    @cached_property
    def nlu(self) -> NLU:
        """Made when text first arrives, so that acts need no encoder."""
        from parlour.nlu.neural import NeuralNLU

        return NeuralNLU(self.world)

    def understand(self, text: str, state: DialogueState) -> list[Act]:
        """The acts that a customer's words stand for. Threads may call it at once."""
        from .hearing import Hearing

        if len(text) > MAX_CHARACTERS:
            raise TooLong(f"a message has at most {MAX_CHARACTERS:,} characters")
        return Hearing(self.world, self.nlu)(text, state)

    def renewed(self) -> "Agent | None":
        """A new agent with the same stages, if the rows that this one was loaded from have changed.

        Move a dialogue over with `start(saved=...)`. Bad rows raise `InputError`, once.
        """
        from parlour.nlu.neural import NeuralNLU

        agent = self._renewal()
        if agent and isinstance(vars(self).get("nlu"), NeuralNLU):
            agent.understand("hello", DialogueState(datetime.now()))  # so that no customer waits
        return agent

    @property
    def name(self) -> str:
        """What the owner calls the agent, if anything."""
        return self.world.voice.name

    def start(
        self,
        now: datetime | None = None,
        *,
        store: str | os.PathLike[str] | None = None,
        customer: str = "",
        ledger: Ledger | None = None,
        saved: dict[str, Any] | None = None,
        careful: bool = True,
        seed: int | None = None,
    ) -> "Dialogue":
        """Begin a dialogue, or go on with one that was `saved`.

        `now` is the clock for "tomorrow". Bookings are a trial unless they go to a `ledger` of
        your own or to a `store`: a SQLite file or a PostgreSQL URL, which files them under your id
        for the `customer`. Without `careful`, the policy plays with no guardrails, as ConvLab-2's
        user needs. A `seed` fixes the references and what a service supplies.
        """
        if store is not None:
            from parlour.store.ledgers import open_ledger

            ledger = open_ledger(os.fspath(store), customer)
        if saved:
            state = saving.restore(self.world, self.searches, saved)
            state.now = now or state.now
        else:
            seed = secrets.randbits(63) if seed is None else seed
            state = DialogueState(now or datetime.now(), seed)
        agent = self if careful else self._without_guardrails()
        return Dialogue(agent, state, ledger or TrialLedger())

    def _without_guardrails(self) -> "Agent":
        if self._unguarded is None:
            agent = copy(self)
            agent.guardrails = None
            if isinstance(self.policy, KernelPolicy):
                agent.policy = KernelPolicy(self.world, self.policy.batch_policy, careful=False)
            self._unguarded = agent
        return self._unguarded

    def greeting(self) -> str:
        """What the agent says before the user has spoken."""
        return self.nlg([Act(Intent.GREET)], DialogueState(datetime.now()))

    def suggestions(self) -> list[str]:
        """A few things to say that suit this world."""
        return suggestions(self.world)


@dataclass(frozen=True)
class Reply:
    text: str
    acts: list[WireAct]
    understood: list[WireAct]
    """What the user's turn was taken to mean."""


class Dialogue:
    """One conversation, in words or in acts."""

    def __init__(self, agent: Agent, state: DialogueState, ledger: Ledger) -> None:
        self.agent = agent
        self.state = state
        self.ledger = ledger

    def say(self, text: str) -> str:
        """The agent's words in reply to the user's."""
        return self.respond(text).text

    def act(self, turn: WireTurn) -> list[WireAct]:
        """The agent's acts in reply to a program's, which book with no read-back."""
        return self.respond(turn).acts

    def respond(self, turn: str | WireTurn, understood: list[Act] | None = None) -> Reply:
        """Take a turn. Give `understood` if the NLU has already read it."""
        agent = self.agent
        state = self.state
        heard = self._understand(turn) if understood is None else understood
        state.turn += 1
        state.in_words = isinstance(turn, str)
        state.user_text = turn if isinstance(turn, str) else ""

        count_stock(agent.world, state, self.ledger, heard)
        agent.tracker.hear_user(state, heard)
        searches = searches_in(agent.world, state)
        desk = Desk(
            agent.world,
            self.ledger,
            is_strict=agent.guardrails is not None,
            wanted=lambda domain: wanted_rows(searches[domain], state),
        )
        about_bookings = desk.hear(state)
        answer = desk.carry_out(state, self._answer(searches.get(state.domain), about_bookings))
        reply = [*state.notices, *answer, *about_bookings, *desk.call_person(state)]
        if agent.guardrails:
            reply = (unused_words(state, reply) or caveat(state, answer)) + reply
        reply = reply or courtesy(state)
        state.system_text = agent.nlg(reply, state)
        agent.tracker.hear_system(state, reply)

        return Reply(
            state.system_text,
            to_wire(agent.world, reply),
            to_wire(agent.world, heard, is_user=True),
        )

    def _understand(self, turn: str | WireTurn) -> list[Act]:
        if not isinstance(turn, str):
            return from_wire(self.agent.world, turn)
        return self.agent.understand(turn, self.state)

    def _answer(self, search: TableSearch | None, about_bookings: list[Act]) -> list[Act]:
        """What the rows or the policy have to say to the turn."""
        agent = self.agent
        state = self.state
        if intents_of(state.notices) & {Intent.CLARIFY}:
            return []
        answer = queries.answer(search, state) if search else []
        if not answer and not needs_policy(agent.world, state, about_bookings):
            return []
        shortage = sold_out(search, state, self.ledger, about_bookings) if search else []
        if answer or (shortage and is_only_searching(state)):
            return answer + shortage
        acts = agent.policy.act(state)
        if agent.guardrails:
            acts = agent.guardrails.check(state, acts)
        if search and state.in_words and Intent.NO_OFFER in intents_of(acts) and not shortage:
            acts += queries.relax(search, state.topics[state.domain])
        return acts + shortage

    @property
    def done(self) -> bool:
        """Whether the user has just said goodbye."""
        return Intent.BYE in intents_of(self.state.user_acts)

    def matches(self) -> dict[str, Any]:
        """How many rows meet the constraints so far, and the first few, the one on offer first."""
        world = self.agent.world
        domain = self.state.domain
        if domain not in self.agent.searches:
            return {"count": 0, "rows": []}
        count_stock(world, self.state, self.ledger, [])
        search = searches_in(world, self.state)[domain]
        count, rows = search.shortlist(self.state.topics[domain])
        headers = {name: search.spec.slots[name].header or name for name in search.spec.columns}
        return {
            "domain": domain,
            "key": headers.get(search.spec.key, ""),
            "count": count,
            "rows": [{headers[name]: search.shown(row, name) for name in headers} for row in rows],
        }

    def bookings(self) -> list[dict[str, Any]]:
        """The live bookings, oldest first: each one's reference, domain, name, row and details."""
        records = [asdict(booking) for booking in self.ledger.standing()]
        return [{name: own[name] for name in own if name != "claims"} for own in records]

    def save(self) -> dict[str, Any]:
        """The state as JSON, for `Agent.start(saved=...)`. Bookings stay in the ledger."""
        return saving.save(self.agent.world, self.agent.searches, self.state)

    def replay(self, user_turn: WireTurn, system_turn: WireTurn) -> None:
        """Take a stored turn again, as it went then. Nothing is booked or cancelled."""
        agent = self.agent
        state = self.state
        state.turn += 1
        state.in_words = False
        agent.tracker.hear_user(state, from_wire(agent.world, user_turn))
        reply = from_wire(agent.world, system_turn, state.domain)
        reply = [act for act in reply if act.intent != Intent.UNKNOWN]
        reply = [saving.with_named_row(agent.searches, state, act) for act in reply]
        notices = [act for act in state.notices if act.value == Notice.ROW_GONE]
        agent.tracker.hear_system(state, reply)
        state.notices = notices
